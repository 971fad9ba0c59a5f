package encode

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// SparseRows are encoded rows, and convert to engine.SparseRows, which describes them.
type SparseRows struct {
	Starts  []int
	Indices []int32
	Values  []float32
}

// add appends a cell to the last row, and reports whether it is small enough.
func (s *Sparse) add(rows *SparseRows, position int, x float64) bool {
	input, ok := s.input(position)
	if !ok || math.IsNaN(x) {
		return true
	}
	scaled := x / float64(s.Divisors[input])
	rows.Indices, rows.Values = append(rows.Indices, input), append(rows.Values, float32(scaled))
	return math.Abs(x) <= largest && math.Abs(scaled) <= largest
}

// EncodeSparse is Encode for a Sparse encoding.
func (in *Inputs) EncodeSparse(t *data.Table) (SparseRows, Report, error) {
	report := Report{Rows: t.Rows(), ByPosition: in.Named != t.Named() && !tabular.Of(t).IsArray()}
	cells, shift, err := in.sparseCells(t)
	if err != nil {
		return SparseRows{}, report, err
	}
	entries := cells.EntryCount()
	rows := SparseRows{make([]int, 1, t.Rows()+1), make([]int32, 0, entries), make([]float32, 0, entries)}
	for row := range t.Rows() {
		for position, x := range cells.Entries(row) {
			if position += shift; !in.Sparse.add(&rows, position, x) {
				return rows, report, tooLarge(t, row, in.SparseName(position), x)
			}
			if input, used := in.Sparse.input(position); used && math.IsNaN(x) {
				finding := report.find(Missing, int(input))
				if finding.Rows++; finding.Rows == 1 {
					finding.Name, finding.Place = in.SparseName(position), tabular.Of(t).Place(row)
				}
			}
		}
		rows.Starts = append(rows.Starts, len(rows.Indices))
	}
	return rows, report, nil
}

// sparseCells returns a table's rows as a sparse table, and what to add to that one's positions
// to get the encoding's.
func (in *Inputs) sparseCells(t *data.Table) (cells *tabular.Table, shift int, _ error) {
	features, numbered := tabular.Of(t).Features()
	_, width := tabular.Of(t).Position(0)
	switch {
	case numbered && in.Named:
		return tabular.Of(t), features.First - in.Sparse.First, nil
	case numbered: // such a file does not say how wide it is
		return tabular.Of(t), 0, nil
	case tabular.Of(t).IsSparse():
		return tabular.Of(t), 0, in.checkSparseWidth(t, width)
	}
	cells, err := in.nonZeros(t)
	return cells, 0, err
}

// nonZeros returns the cells of a dense table that a sparse encoding reads.
func (in *Inputs) nonZeros(t *data.Table) (*tabular.Table, error) {
	found, err := in.matchDense(t)
	if err != nil {
		return nil, err
	}
	var entries []tabular.Entry
	values := make([]float64, t.Rows())
	for i, position := range in.Sparse.Positions {
		read, err := tabular.Of(t).Reader(found[i], tabular.Format{Kind: data.KindNumber})
		if err != nil {
			return nil, err
		}
		read(values, 0)
		for row, x := range values {
			if x != 0 {
				entries = append(entries, tabular.Entry{Row: row, Column: int(position), Value: x})
			}
		}
	}
	matrix, err := tabular.NewSparse(t.Rows(), in.Sparse.Width, slices.Values(entries))
	if err != nil {
		return nil, err
	}
	return tabular.FromArray(matrix.Array()), nil
}

// matchDense returns a dense table's column for each input of a sparse encoding.
func (in *Inputs) matchDense(t *data.Table) (found []int, _ error) {
	if !in.Named || !t.Named() {
		present := slices.DeleteFunc(tabular.EvenRows(t.Width(), t.Width()), tabular.Of(t).Dropped)
		if err := in.checkSparseWidth(t, len(present)); err != nil {
			return nil, err
		}
		for _, position := range in.Sparse.Positions {
			found = append(found, present[position])
		}
		return found, nil
	}
	var names []string
	for _, position := range in.Sparse.Positions {
		names = append(names, in.SparseName(int(position)))
	}
	found = tabular.Of(t).Match(names)
	if i := slices.Index(found, -1); i >= 0 {
		return nil, tabular.Of(t).Errorf("the model needs %s, which is missing", message.Column(names[i])).
			Advise("give a table with all its features").Advise("a LIBSVM file, which may leave out the zeros")
	}
	return found, nil
}

func (in *Inputs) checkSparseWidth(t *data.Table, width int) error {
	if width == in.Sparse.Width || width == in.FileColumns {
		return nil
	}
	return tabular.Of(t).Errorf("there are %d columns, but the model takes %d, matched by position", width, in.Sparse.Width).
		Advise("save the rows as wide as those it was trained on")
}

// EncodeSparseNumbers is EncodeNumbers for a Sparse encoding. It reuses the memory of dst.
func (in *Inputs) EncodeSparseNumbers(dst *SparseRows, rows []float32) {
	*dst = SparseRows{append(dst.Starts[:0], 0), dst.Indices[:0], dst.Values[:0]}
	for row := range slices.Chunk(rows, in.Sparse.Width) {
		for _, position := range in.Sparse.Positions {
			if x := row[position]; x != 0 {
				in.Sparse.add(dst, int(position), float64(x)) // the answer to a value that is too large overflows
			}
		}
		dst.Starts = append(dst.Starts, len(dst.Indices))
	}
}

// sparseRecords is Records for a Sparse encoding. A column that a record lacks is 0.
func (in *Inputs) sparseRecords(records []map[string]any) (*data.Table, error) {
	var entries []tabular.Entry
	for row, record := range records {
		for _, name := range slices.Sorted(maps.Keys(record)) {
			position, ok := in.sparsePosition(name)
			if !ok {
				continue
			}
			x, err := numberOf(name, record[name])
			if err != nil {
				return nil, fmt.Errorf("record:%d: %w", row+1, err)
			}
			entries = append(entries, tabular.Entry{Row: row, Column: position, Value: x})
		}
		if len(record) > 0 && (len(entries) == 0 || entries[len(entries)-1].Row != row) {
			return nil, fmt.Errorf("record:%d: it has none of the model's columns, which are %q to %q; for a row of zeros give an empty record",
				row+1, in.SparseName(0), in.SparseName(in.Sparse.Width-1))
		}
	}
	matrix, err := tabular.NewSparse(len(records), in.Sparse.Width, slices.Values(entries))
	if err != nil {
		return nil, err
	}
	return (*data.Table)(tabular.FromArray(matrix.Array()).WithName("record")), nil
}

// sparsePosition is the inverse of SparseName.
func (in *Inputs) sparsePosition(name string) (position int, ok bool) {
	number, ok := tabular.FeatureNumber(name)
	position = number - in.Sparse.First
	if !in.Named {
		_, err := fmt.Sscanf(name, "column %d", &number)
		position, ok = number-1, err == nil
	}
	return position, ok && position >= 0 && position < in.Sparse.Width
}

// numberOf reads a record's value as that of any column of numbers is read.
func numberOf(name string, value any) (float64, error) {
	if x, ok := value.(float64); ok {
		return x, nil
	}
	alone := Identity(1, 1)
	alone.Columns[0].Name = name
	table, err := alone.Records(map[string]any{name: value})
	if err != nil {
		return 0, err
	}
	values, err := tabular.Of(table).ReadColumn(0, alone.Columns[0].Format)
	if err != nil {
		return 0, err
	}
	return values[0], nil
}

// AddSparse appends the cells of a table that a Sparse encoding reads.
func (d *Digest) AddSparse(in *Inputs, t *data.Table) error {
	cells, shift, err := in.sparseCells(t)
	for row := 0; err == nil && row < t.Rows(); row++ {
		for position, x := range cells.Entries(row) {
			d.Add(float64(position + shift))
			d.Add(x)
		}
		d.Add(-1) // the row's end
	}
	return err
}
