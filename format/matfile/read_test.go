package matfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/signature"
	"github.com/mlp/mlp/internal/testfiles"
)

func contentOf(tb testing.TB, path string) []byte {
	tb.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return content
}

func variablesOf(t *testing.T, path string) []Variable {
	t.Helper()
	variables, err := Read(bytes.NewReader(contentOf(t, path)))
	if err != nil {
		t.Fatalf("%s: %v", filepath.Base(path), err)
	}
	return variables
}

// digestLine is testdata/digests.py's line for a variable.
func digestLine(v Variable) string {
	switch {
	case v.Array != nil:
		content, _ := binary.Append(nil, binary.LittleEndian, v.Array.Float64s())
		return fmt.Sprintf("%s %s %.8x", v.Name, strings.ReplaceAll(rawarray.ShapeText(v.Array.Shape()), "×", "x"), sha256.Sum256(content))
	case v.Kind == "char":
		return fmt.Sprintf("%s text %.8x", v.Name, sha256.Sum256([]byte(strings.Join(v.Text, "\n"))))
	}
	return v.Name + " - other"
}

func TestMATLABFilesEqualWhatSciPyReads(t *testing.T) {
	want := map[string][]string{}
	for line := range strings.Lines(string(contentOf(t, "testdata/digests.txt"))) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		want[name] = append(want[name], rest)
	}
	folder := testfiles.Path(t, "mat")
	if paths, _ := filepath.Glob(filepath.Join(folder, "*.mat")); len(paths) != len(want)+1 {
		t.Errorf("there are %d files, and digests for %d; only the HDF5 file should lack them", len(paths), len(want))
	}
	for name, lines := range want {
		var got []string
		for _, v := range variablesOf(t, filepath.Join(folder, name)) {
			got = append(got, digestLine(v))
		}
		if !slices.Equal(got, lines) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, lines)
		}
	}
}

func summary(v Variable) string {
	head := v.Kind + " " + rawarray.ShapeText(v.Shape)
	switch {
	case v.Array != nil:
		return fmt.Sprint(head, " ", v.Array.Float64s())
	case v.Text != nil:
		return fmt.Sprintf("%s %q", head, v.Text)
	case v.Unusable != "":
		return head + " unusable"
	}
	return head
}

func TestUnusableVariablesAreListedByNameKindAndShape(t *testing.T) {
	for name, want := range map[string]string{
		"testcomplex_4.2c_SOL2.mat":      "testcomplex complex double 1×9 unusable",
		"testsparsecomplex_6.1_SOL2.mat": "testsparsecomplex sparse complex double 3×5 unusable",
		"testcell_7.4_GLNX86.mat":        "testcell cell 1×4 unusable",
		"teststructarr_6.1_SOL2.mat":     "teststructarr struct 1×2 unusable",
		"testobject_7.4_GLNX86.mat":      "testobject inline 1×1 unusable",
		"testfunc_7.4_GLNX86.mat":        "testfunc function_handle 1×1 unusable",
	} {
		v := variablesOf(t, testfiles.Path(t, "mat/"+name))[0]
		if got := v.Name + " " + summary(v); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// saved is what testdata/variables.m assigns.
var saved = map[string]string{
	"X": "double 2×3 [1.5 -2 3 4 NaN +Inf]", "y": "double 1×3 [1 0 1]", "one": "double 1×1 [7]",
	"cube":  "double 2×3×4 [1 7 13 19 3 9 15 21 5 11 17 23 2 8 14 20 4 10 16 22 6 12 18 24]",
	"small": "int16 2×2 [1 -2 3 4]", "narrow": "single 1×2 [0.10000000149011612 0.20000000298023224]",
	"flags": "logical 2×2 [1 0 0 0]", "few": "sparse double 3×2 [0 5 0 0 6 0]", "picks": "sparse logical 3×2 [0 0 0 0 1 0]",
	"steps": "double 1×4 [1 3 5 7]", "unit": "double 2×3 [1 0 0 0 1 0]", "order": "double 3×3 [0 0 1 1 0 0 0 1 0]",
	"none": "double 0×0 []", "z": "complex double 1×2 unusable", "last": "double 1×1 [9]",
	"word": `char 1×17 ["two\n# name: lines"]`, "padded": `char 2×3 ["ab" "cde"]`, "names": `cell 3×1 ["cat" "" "Żubr"]`,
	"letters": `char 3×1 ["a" "b" "c"]`, "mixed": "cell 2×2 unusable", "many": "struct 1×2 unusable",
	"s": "struct 1×1 unusable", "s.X": "double 2×2 [1 2 3 4]", "s.inner": "struct 1×1 unusable", "s.inner.y": "double 2×1 [5 6]",
	"f": "function_handle 1×1 unusable", "everywhere": "double 1×2 [1 2]",
}

func TestEveryFormatOctaveSavesGivesTheSameValues(t *testing.T) {
	for name, count := range map[string]int{"text.mat": len(saved), "octave7.mat": len(saved) - 2, "octave6.mat": len(saved) - 2, "octave4.mat": 7} {
		variables := variablesOf(t, "testdata/"+name)
		if len(variables) != count {
			t.Errorf("%s has %d variables, want %d", name, len(variables), count)
		}
		for _, v := range variables {
			if got := summary(v); got != saved[v.Name] {
				t.Errorf("%s: %s is %s, want %s", name, v.Name, got, saved[v.Name])
			}
		}
	}
}

func TestOctaveTextWithWindowsLineEnds(t *testing.T) {
	variables, err := Read(strings.NewReader("# name: a\r\n# type: matrix\r\n# rows: 1\r\n# columns: 2\r\n NA 2\r\n\r\n# name: r\r\n# type: range\r\n# base, limit, increment\r\n0 0.3 0.1\r\n"))
	if err != nil || summary(variables[0]) != "double 1×2 [NaN 2]" || summary(variables[1]) != "double 1×4 [0 0.1 0.2 0.3]" {
		t.Errorf("got %v, %v", variables, err)
	}
}

func TestFormatsThatAreNotReadAreNamedWithTheWayOut(t *testing.T) {
	check := func(path, want string) {
		content := contentOf(t, path)
		_, err := Read(bytes.NewReader(content))
		if !signature.IsMAT(content) || err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "save -v7") {
			t.Errorf("%s: got %v, want %q and the way out", filepath.Base(path), err, want)
		}
	}
	check("testdata/binary.mat", "Octave's own binary")
	check(testfiles.Path(t, "mat/testhdf5_7.4_GLNX86.mat"), "version 7.3")
}
