package source

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/matfile"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/testfiles"
	"github.com/mlp/mlp/internal/testtable"
)

// expectTheFourExamples compares a set with what testdata/arrays.py saves.
func expectTheFourExamples(t *testing.T, argument string, o Options) {
	t.Helper()
	set, err := Set(argument, o)
	if err != nil {
		t.Errorf("%s, %+v: %v", argument, o, err)
		return
	}
	got := fmt.Sprint(testtable.Lines(set.Inputs())[1:], set.Classes(), set.Labels())
	if want := "[0|1|2 3|4|5 6|7|8 9|10|11] [0 1] [0 1 1 0]"; got != want {
		t.Errorf("%s, %+v: got %s, want %s", argument, o, got, want)
	}
}

func expectError(t *testing.T, argument string, o Options, parts ...string) {
	t.Helper()
	_, err := Set(argument, o)
	for _, part := range parts {
		if err == nil || !strings.Contains(testtable.Told(err), part) {
			t.Errorf("%s: got %v, want %q in it", filepath.Base(argument), err, part)
		}
	}
}

func TestTargetsAsARowAColumnOneHotOrText(t *testing.T) {
	for _, y := range []string{"", "column", "onehot", "lying", "names"} {
		expectTheFourExamples(t, "testdata/shapes.mat", Options{Y: y})
		expectTheFourExamples(t, "testdata/shapes.npz", Options{Y: y})
	}
	expectTheFourExamples(t, "testdata/shapes.mat", Options{Y: "cells"})
}

func TestXAndYAreFoundInAStructInEitherCase(t *testing.T) {
	expectTheFourExamples(t, "testdata/struct.mat", Options{})
	expectTheFourExamples(t, "testdata/struct.mat", Options{X: "s.x", Y: "s.Y"})
}

func TestOctavesDefaultFormat(t *testing.T) {
	text := "# name: X\n# type: matrix\n# rows: 4\n# columns: 3\n0 1 2\n3 4 5\n6 7 8\n9 10 11\n\n# name: y\n# type: matrix\n# rows: 1\n# columns: 4\n0 1 1 0\n"
	expectTheFourExamples(t, write(t, "data.txt", text), Options{})
}

func TestTargetsFromASecondFileOrAColumn(t *testing.T) {
	for _, labels := range []string{"testdata/labels.npy", "testdata/shapes.mat", write(t, "y.csv", "y\n0\n1\n1\n0\n"), write(t, "y", "\x00\x00\x08\x01\x00\x00\x00\x04\x00\x01\x01\x00")} {
		expectTheFourExamples(t, "testdata/frame.npy", Options{Labels: labels}) // Fortran order
	}
	expectTheFourExamples(t, "testdata/frame.npy", Options{Labels: write(t, "y.csv", "y,id\n0,a\n1,b\n1,c\n0,d\n"), Targets: []string{"y"}})
	expectTheFourExamples(t, write(t, "x.csv", "a,b,c\n0,1,2\n3,4,5\n6,7,8\n9,10,11\n"), Options{Labels: "testdata/labels.npy"})
	expectTheFourExamples(t, "testdata/joined.npy", Options{})
	expectTheFourExamples(t, "testdata/joined.npy", Options{Targets: []string{"4"}})
}

func TestAModelsTargetNameYieldsToTheFilesOwnLabels(t *testing.T) {
	o := Options{Targets: []string{"column 1"}, Data: data.Options{Expect: &infer.Layout{Columns: 3, Inputs: 3}}}
	expectTheFourExamples(t, "testdata/shapes.npz", o)
	expectError(t, "testdata/frame.npy", o, "no targets", "--labels")
}

func TestShapesThatDoNotFitAreBothNamedWithTheFix(t *testing.T) {
	expectError(t, "testdata/shapes.mat", Options{X: "turned"}, "shapes.mat", `"turned" is 3×4`, `"y" is 1×4`, "X'")
	expectError(t, "testdata/shapes.mat", Options{X: "turned", Y: "lying"}, "3×4", "2×4", "transposed")
	expectError(t, "testdata/shapes.mat", Options{X: "line"}, `"line" is 1×4`, "transposed")
	expectError(t, "testdata/shapes.npz", Options{X: "turned", Y: "onehot"}, "3×4", "4×2", "X.T")
	expectError(t, "testdata/shapes.npz", Options{Y: "short"}, "4×3", "vector of 2", "one row for each")
	expectError(t, "testdata/labels.npy", Options{Labels: "testdata/frame.npy"}, "vector of 4", "frame.npy is 4×3", "swapped")
	expectError(t, "testdata/labels.npy", Options{}, "like labels")
	expectError(t, "testdata/frame.npy", Options{Labels: write(t, "y.csv", "0\n1\n")}, "4×3", "y.csv is 2×1")
	_, err := Set("testdata/shapes.npz", Options{X: "turned", Data: data.Options{Expect: &infer.Layout{Columns: 3}}})
	if err == nil || !strings.Contains(testtable.Told(err), "3×4, but the model takes rows of 3") {
		t.Errorf("predicting from a transposed X: got %v", err)
	}
}

func TestAVariableThatIsMissingOrUnusableIsNamed(t *testing.T) {
	expectError(t, "testdata/shapes.mat", Options{X: "images"}, `named "images"`, "--x", `"onehot" (double 4×2)`)
	expectError(t, "testdata/shapes.mat", Options{Y: "complex"}, `"complex" (complex double 4×3) cannot be used`)
	expectError(t, "testdata/shapes.npz", Options{X: "names"}, "holds text")
	expectError(t, "testdata/shapes.npz", Options{Data: data.Options{Drop: []string{"1"}}}, "--drop")
	d, err := Describe("testdata/unusable.mat", Options{})
	if err != nil || d.Problem == nil || fmt.Sprint(d.Variables) != `["z" (complex double 4×3) "c" (cell 1×2)]` {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestPicturesKeepTheirShapeAndOrder(t *testing.T) {
	images, labels := testfiles.Path(t, "mnist/t10k-images-idx3-ubyte.gz"), testfiles.Path(t, "mnist/t10k-labels-idx1-ubyte.gz")
	check := func(argument string, o Options, rows int, want data.Image) {
		set, err := Set(argument, o)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := set.Inputs().Image(); got != want || set.Rows() != rows || len(set.Classes()) != 10 {
			t.Errorf("%s: %d rows of %+v in %d classes", filepath.Base(argument), set.Rows(), got, len(set.Classes()))
		}
	}
	check(images, Options{Labels: labels}, 10000, data.Image{Height: 28, Width: 28})
	check(testfiles.Path(t, "course/ex3data1.mat"), Options{}, 5000, data.Image{Height: 20, Width: 20, ColumnMajor: true})
	check("example:digits", Options{}, 1797, data.Image{Height: 8, Width: 8})
	expectError(t, labels, Options{Labels: images}, "vector of 10000", "10000×28×28", "swapped")
	expectError(t, images, Options{}, "--labels")
	expectError(t, images, Options{Labels: testfiles.Path(t, "mnist/train-labels-idx1-ubyte.gz")}, "10000×28×28", "vector of 60000")
}

func TestASquareNumberOfMeasurementsIsNotAPicture(t *testing.T) {
	values := make([]float64, 10*64)
	for i := range values {
		values[i] = float64(i * i % 7 << (i % 64 / 2))
	}
	x, _ := data.NewArray(values, 10, 64)
	var file bytes.Buffer
	if err := matfile.Write(&file, []matfile.Variable{{Name: "X", Array: x}}); err != nil {
		t.Fatal(err)
	}
	d, err := Describe("-", Options{Stdin: &file})
	if err != nil {
		t.Fatal(err)
	}
	if image, ok := d.Table.Image(); ok {
		t.Errorf("got %+v", image)
	}
}

func TestALIBSVMFileWithFewerFeaturesFitsAModelOfNamesOrPositions(t *testing.T) {
	named, err := Set(write(t, "train", "0 1:1 2:2 3:3\n1 1:4 2:6 3:5\n1 1:2 3:7\n"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	fitted, err := encode.Fit(named, encode.Options{Scale: encode.ScaleNone})
	if err != nil {
		t.Fatal(err)
	}
	for _, encoding := range []*encode.Inputs{fitted, encode.Identity(3, 1)} {
		o := Options{Data: encoding.ReadOptions(data.Options{}), Targets: []string{"y"}}
		path := write(t, "test", "1 1:8 2:9\n")
		set, err := Set(path, o)
		if err != nil {
			t.Fatal(err)
		}
		for _, table := range []*data.Table{chunksOf(t, path, o)[0], set.Inputs()} {
			if got, _, err := encoding.Encode(table); !slices.Equal(got, []float32{8, 9, 0}) {
				t.Errorf("named %t: got %v, %v", encoding.Named, got, err)
			}
		}
	}
}
