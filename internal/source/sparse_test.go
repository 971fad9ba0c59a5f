package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

// entriesIn lists a sparse table's entries as row:column=value.
func entriesIn(table *data.Table) (text string) {
	for row := range table.Rows() {
		for column, x := range tabular.Of(table).Entries(row) {
			text += fmt.Sprintf("%d:%d=%v ", row, column, x)
		}
	}
	return strings.TrimSpace(text)
}

func TestASparseMatrixStaysSparseInEveryFormat(t *testing.T) {
	labels := Options{Labels: write(t, "y.csv", "y\n0\n1\n1\n")}
	for path, o := range map[string]Options{
		"testdata/sparse_coo.npz": labels, "testdata/sparse_csr.npz": labels, "testdata/sparse_csc.npz": labels,
		"testdata/sparse.mat": {}, "testdata/sparse4.mat": {},
		write(t, "rows.svm", "0 2999:1.5 7:-3 9:0\n1\n1 0:2 41:0.5\n"):            {},
		write(t, "more.svm", "0 2999:1.5 7:-3 8:1\n1 8:2\n1 0:2 41:0.5 3000:0\n"): {Data: data.Options{Drop: []string{"x8", "x3000"}}},
	} {
		set, err := Set(path, o)
		if err != nil {
			t.Fatal(err)
		}
		inputs := set.Inputs()
		if !tabular.Of(inputs).IsMostlyZero() || inputs.Width() < 3000 || fmt.Sprint(set.Labels()) != "[0 1 1]" {
			t.Fatalf("%s: %d columns with the labels %v, or they are dense", path, inputs.Width(), set.Labels())
		}
		if got := entriesIn(inputs); got != "0:7=-3 0:2999=1.5 2:0=2 2:41=0.5" || inputs.Text(0, 7)+inputs.Text(1, 7) != "-30" {
			t.Errorf("%s: the entries are %s", path, got)
		}
	}
}

func TestAnotherSparseFormatIsNamed(t *testing.T) {
	if _, err := Set("testdata/sparse_dia.npz", Options{}); err == nil || !strings.Contains(err.Error(), "tocsr()") {
		t.Errorf("the error is %v", err)
	}
}

func TestADamagedSparseMatrixIsAnError(t *testing.T) {
	numbers := func(name string, values ...float64) Variable {
		array, _ := data.NewArray(values, len(values))
		return Variable{Name: name, Shape: array.Shape(), Array: array}
	}
	for _, c := range []struct {
		shape, starts, indices []float64
		want                   string
	}{
		{[]float64{2, 3}, []float64{0, 1, 2}, []float64{0, 3}, "lies outside"},
		{[]float64{2, 3}, []float64{0, 1, 2}, []float64{0, 0.5}, "lies outside"},
		{[]float64{2, 3}, []float64{0, 3, 2}, []float64{0, 1}, "do not fit"},
		{[]float64{2, 3}, []float64{0, 2}, []float64{0, 1}, "do not fit"},
		{[]float64{-1, 3}, []float64{0}, []float64{0, 1}, "shape"},
		{[]float64{2e9, 3}, []float64{0, 1, 2}, []float64{0, 1}, "memory limit"},
		{[]float64{2, 2e9}, []float64{0, 1, 2}, []float64{0, 1}, "100,000,000"},
	} {
		_, err := joinSciPy([]Variable{
			{Name: "format", Text: []string{"csr"}}, numbers("shape", c.shape...), numbers("data", 1, 2),
			numbers("indptr", c.starts...), numbers("indices", c.indices...),
		}, 1<<20)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: the error is %v", c, err)
		}
	}
}
