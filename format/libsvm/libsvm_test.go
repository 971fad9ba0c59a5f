package libsvm

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/signature"
	"github.com/mlp/mlp/internal/testalloc"
	"github.com/mlp/mlp/internal/testtable"
)

var files = map[string][]string{
	"+1 1:0.5 3:-1e2 \n-1 2:1.234\n":                  {"x1|x2|x3|label", "0.5|0|-100|1", "0|1.234|0|-1"},
	"\uFEFF# made\r\n\r\n2\n1.5 qid:7 1:3\t0:4 # a:b": {"x0|x1|label", "0|0|2", "4|3|1.5"},
	"1:5 2:6\n": {"x1|x2|label", "5|6|"},
}

func TestAbsentFeaturesAreZeroAndIndicesAreKept(t *testing.T) {
	for text, want := range files {
		table, err := Read(strings.NewReader(text), "f", data.Options{})
		if err != nil || !signature.IsLIBSVM([]byte(text)) {
			t.Fatalf("%q: detected %t, %v", text, signature.IsLIBSVM([]byte(text)), err)
		}
		if got := testtable.Lines(table); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOtherTextIsNotDetected(t *testing.T) {
	for _, text := range []string{"1 2 3\n", "12:30\n", "1,12:30\n", "2024-01-31 12:30:05,4\n", "2024-01-31 12:30\n", "1 12:30 4.5\n", "a b:1\n"} {
		if signature.IsLIBSVM([]byte(text)) {
			t.Errorf("%q was detected", text)
		}
	}
}

func TestAFileForAModelHasTheModelsFeatures(t *testing.T) {
	trained := data.Options{Expect: &infer.Layout{Names: []string{"x1", "x2", "x3"}, Columns: 4}}
	for text, want := range map[string][2]string{
		"1 1:5":          {"5|0|0|1", ""},
		"1":              {"0|0|0|1", ""},
		"1 3:5 9:1 70:1": {"0|0|5|1", "2 in all, starting with 9"},
		"1 0:5 1:6":      {"6|0|0|1", "counts from 0"},
	} {
		table, err := Read(strings.NewReader(text), "f", trained)
		if err != nil {
			t.Fatal(err)
		}
		notice := strings.Join(table.Notices(), "")
		if got := testtable.Lines(table)[1]; got != want[0] || !strings.Contains(notice, want[1]) || (notice == "") != (want[1] == "") {
			t.Errorf("%q: got %q and %q, want %q", text, got, notice, want)
		}
	}
}

func TestAFileThatMayCountFromOneIsNamedToAModelThatCountsFromZero(t *testing.T) {
	trained := data.Options{Expect: &infer.Layout{Names: []string{"x0", "x1", "x2"}, Columns: 4}}
	for text, want := range map[string]bool{"1 1:5 3:6": true, "1 1:5 2:6": true, "1 1:5\n1 0:6": false, "1": false} {
		table, err := Read(strings.NewReader(text), "f", trained)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(strings.Join(table.Notices(), ""), "counts from 1") != want {
			t.Errorf("%q: got %q", text, table.Notices())
		}
	}
}

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"1 1:2\n1 1:":       `f:2: "1:" is not index:value`,
		"1 1:0x1p4":         `f:1: "1:0x1p4" is not`,
		"1 -1:2":            `f:1: "-1:2" is not`,
		"1 2:1 1:1 2:3":     "f:1: feature 2 is given twice",
		"1 1000000000000:1": "limit of 100,000,000",
		"1,2 1:1":           "several labels",
		"1\n2\n":            "no row has a feature",
	} {
		testalloc.Refuses(t, want, func() error { _, err := Read(limited(text, 1<<20), "f", data.Options{}); return err })
	}
}

func limited(text string, bytes limit.Limit) limit.File {
	return limit.File{Reader: strings.NewReader(text), Limit: bytes}
}

func FuzzRead(f *testing.F) {
	for text := range files {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Read(limited(text, 1<<16), "f", data.Options{})
		if err == nil && (table.Rows() > strings.Count(text, "\n")+1 || table.Names()[table.Width()-1] != Label) {
			t.Errorf("got %q", testtable.Lines(table))
		}
	})
}

func ExampleRead() {
	table, err := Read(strings.NewReader("+1 1:0.7 3:-1\n-1 2:4\n"), "tiny.svm", data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	set, err := table.Classes(Label)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Inputs().Names(), set.Classes())
	// Output: [x1 x2 x3] [-1 1]
}
