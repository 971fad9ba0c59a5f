package source

import (
	"iter"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/libsvm"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/tabular"
)

func (v Variable) isSparse() bool { return v.Array != nil && (*tabular.Array)(v.Array).IsSparse() }

// checkSparseChunks is CheckChunks for a LIBSVM file.
func checkSparseChunks(name string, o Options) error {
	otherTarget := slices.ContainsFunc(o.Targets, func(target string) bool { return target != libsvm.Label })
	if len(o.Data.Types)+len(o.Data.Missing) == 0 && o.Weight == "" && !otherTarget {
		return nil
	}
	return message.New("LIBSVM is read from disk only with its label as the target, and without %v, %v and %v",
		message.Type, message.Missing, message.Weight).In(name).
		Advise("leave those out").Advise("train on one file, in one process")
}

// sciPyMembers are the names of the arrays that scipy.sparse.save_npz writes.
var sciPyMembers = []string{"format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets", "_is_array"}

// A sciPyFile has those arrays by name.
type sciPyFile map[string]Variable

// joinSciPy replaces the arrays of a SciPy sparse matrix, if there is one, by the variable X.
func joinSciPy(variables []Variable, memory limit.Limit) ([]Variable, error) {
	file, others := sciPyFile{}, []Variable{}
	for _, v := range variables {
		if slices.Contains(sciPyMembers, v.Name) {
			file[v.Name] = v
		} else {
			others = append(others, v)
		}
	}
	format, shape, values := file["format"].Text, file.numbers("shape"), file["data"]
	if len(format) != 1 || len(shape) == 0 || values.Name == "" {
		return variables, nil
	}
	x := Variable{Name: "X", Kind: "sparse " + values.Kind, Unusable: values.Unusable}
	for _, n := range shape {
		if x.Shape = append(x.Shape, wholeNumber(n)); wholeNumber(n) < 0 {
			return nil, rawarray.Damaged("a sparse matrix has the shape %v", shape)
		}
	}
	switch {
	case x.Unusable != "":
	case len(shape) != 2:
		x.Unusable = "it is not a matrix; save it with a row for each example"
	case !slices.Contains([]string{"csr", "csc", "coo"}, format[0]):
		x.Unusable = "only the formats csr, csc and coo are read; save matrix.tocsr()"
	default:
		matrix, err := file.matrix(format[0], x.Shape[0], x.Shape[1], memory)
		if err != nil {
			return nil, err
		}
		x.Array = (*data.Array)(matrix.Array())
	}
	return append([]Variable{x}, others...), nil
}

// wholeNumber returns an index or a length, or -1 if x cannot be one.
func wholeNumber(x float64) int {
	if x >= 0 && x <= math.MaxInt32 && x == math.Trunc(x) {
		return int(x)
	}
	return -1
}

func (f sciPyFile) numbers(name string) []float64 {
	if f[name].Array == nil {
		return nil
	}
	return f[name].Array.Float64s()
}

func (f sciPyFile) matrix(format string, rows, width int, memory limit.Limit) (*tabular.Sparse, error) {
	const rowBytes, entryBytes = 16, 48 // with the lists that it is made from
	budget, size := limit.Budget{Limit: memory}, 0
	for _, name := range []string{"data", "indices", "row", "col"} {
		size = max(size, slices.Max(append([]int{0}, f[name].Shape...)))
	}
	if _, err := budget.Take(rowBytes, rows); err != nil {
		return nil, err
	}
	if _, err := budget.Take(entryBytes, size); err != nil {
		return nil, err
	}
	values, down, across := f.numbers("data"), f.numbers("row"), f.numbers("col")
	switch coords := f.numbers("coords"); {
	case format == "csr":
		down, across = expand(f.numbers("indptr"), rows, len(values)), f.numbers("indices")
	case format == "csc":
		down, across = f.numbers("indices"), expand(f.numbers("indptr"), width, len(values))
	case coords != nil:
		down, across = coords[:len(coords)/2], coords[len(coords)/2:]
	}
	if len(down) != len(values) || len(across) != len(values) {
		return nil, rawarray.Damaged("a sparse matrix's indices do not fit its %d values", len(values))
	}
	return tabular.NewSparse(rows, width, entriesOf(down, across, values))
}

// expand returns the row of each of so many entries, given where each row starts, or nil if that is impossible.
func expand(starts []float64, rows, entries int) []float64 {
	if len(starts) != rows+1 || starts[0] != 0 || starts[rows] != float64(entries) || !slices.IsSorted(starts) {
		return nil
	}
	rowOf := make([]float64, entries)
	for row := range rows {
		for k := int(starts[row]); k < int(starts[row+1]); k++ {
			rowOf[k] = float64(row)
		}
	}
	return rowOf
}

func entriesOf(rows, columns, values []float64) iter.Seq[tabular.Entry] {
	return func(yield func(tabular.Entry) bool) {
		for k, value := range values {
			if !yield(tabular.Entry{Row: wholeNumber(rows[k]), Column: wholeNumber(columns[k]), Value: value}) {
				return
			}
		}
	}
}
