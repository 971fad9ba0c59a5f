// Package encode turns tables into the float32 rows that a network takes, and
// targets into what it is trained against. What Fit and FitTarget return is
// stored in the model file as JSON.
package encode

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// MaxWidth is the limit on inputs after encoding.
const MaxWidth = 1_000_000

// Inputs is a fitted encoding. An encoded row is the inputs of each column in
// turn, then the polynomial terms, then the contrasts. Once used it must not be changed or copied;
// it is then safe for many goroutines.
type Inputs struct {
	Columns []Column    `json:"columns"`
	Scale   string      `json:"scale"`
	Poly    int         `json:"poly,omitempty"`
	Image   *data.Image `json:"image,omitempty"`  // set if the columns are all the pixels of one
	Sparse  *Sparse     `json:"sparse,omitempty"` // if set, there are no Columns

	Auto        bool       `json:"auto,omitempty"` // as in Options
	Contrasts   *Contrasts `json:"contrasts,omitempty"`
	LearnedRows int        `json:"learned_rows,omitempty"` // in the sample that a Learner had

	// The outline of the training file, for files that have no header.
	Named       bool `json:"named,omitempty"`
	FileColumns int  `json:"file_columns"` // with the targets
	SetColumns  int  `json:"set_columns"`  // without them

	once sync.Once
	plan plan
}

// A plan is what Inputs implies, laid out for speed.
type plan struct {
	starts   []int // each column's first input, then the first term's
	terms    []Term
	width    int
	numeric  bool // every column is a number
	numbers  int  // the columns that are not optional, if those are all numbers
	trends   []int
	absent   map[int][]float32 // the inputs of each optional column where it is missing
	affine   []affine          // set if each column is also one input, scaled and shifted
	identity bool
	indexes  []map[string]int32 // each category's input, by column
}

type affine struct{ center, factor, fill, low, high float64 }

func (in *Inputs) planned() *plan {
	in.once.Do(func() {
		p := &in.plan
		p.numeric, p.identity = true, in.Poly < 2 && in.Sparse == nil
		p.indexes = make([]map[string]int32, len(in.Columns))
		simple, onlyNumbers := in.Contrasts == nil, true
		p.absent = map[int][]float32{}
		for i := range in.Columns {
			c := &in.Columns[i]
			p.starts, p.width = append(p.starts, p.width), p.width+c.Width()
			p.numeric = p.numeric && c.Format.Kind == data.KindNumber
			simple = simple && c.unfoldable() == ""
			p.identity = p.identity && simple && c.Center == 0 && c.Factor == 1
			p.affine = append(p.affine, affine{c.Center, c.Factor, c.Fill, c.Low, c.High})
			p.indexes[i] = c.index()
			onlyNumbers = onlyNumbers && (c.Optional || c.Format.Kind == data.KindNumber)
			if c.Trend != nil {
				p.trends = append(p.trends, p.starts[i]+1+len(c.RampMeans))
			}
			if c.Optional {
				p.absent[i] = c.whereMissing(p.indexes[i])
			}
		}
		p.numbers = count(onlyNumbers) * (len(in.Columns) - len(p.absent))
		if !simple {
			p.affine = nil
		}
		p.starts = append(p.starts, p.width)
		p.terms = in.polyTerms(p.starts)
		p.width += len(p.terms) + in.Contrasts.Width()
	})
	return &in.plan
}

// Identity returns the encoding that multiplies width numbers, matched by
// position, by scale. A missing number is taken as 0.
func Identity(width int, scale float64) *Inputs {
	in := &Inputs{Columns: make([]Column, max(width, 0)), Scale: ScaleNone, FileColumns: width, SetColumns: width}
	if scale != 1 {
		in.Scale = ScaleShared
	}
	for i := range in.Columns {
		in.Columns[i] = Column{
			Name: infer.PositionalName(i), Position: i, Index: i, Format: tabular.Format{Kind: data.KindNumber},
			Factor: scale, Low: -largest, High: largest,
		}
	}
	return in
}

// Clone returns a copy that has not been used, so that its columns can be changed.
func (in *Inputs) Clone() *Inputs {
	return &Inputs{
		Columns: slices.Clone(in.Columns), Scale: in.Scale, Poly: in.Poly, Image: in.Image, Sparse: in.Sparse,
		Auto: in.Auto, Contrasts: in.Contrasts, LearnedRows: in.LearnedRows,
		Named: in.Named, FileColumns: in.FileColumns, SetColumns: in.SetColumns,
	}
}

// Width returns the length of an encoded row.
func (in *Inputs) Width() int { return in.planned().width + in.SparseWidth() }

// Names returns the names of the columns that the model reads.
func (in *Inputs) Names() []string {
	names := make([]string, len(in.Columns))
	for i := range names {
		names[i] = in.Columns[i].Name
	}
	return names
}

// Numbers returns how many columns are not optional, if those are all numbers, as
// EncodeNumbers needs. Otherwise it returns 0.
func (in *Inputs) Numbers() int { return in.planned().numbers }

// required returns how many columns are not optional.
func (in *Inputs) required() (n int) {
	for i := range in.Columns {
		n += count(!in.Columns[i].Optional)
	}
	return n
}

// IsNumeric reports whether every column is a number.
func (in *Inputs) IsNumeric() bool { return in.planned().numeric }

// TakesArrays reports whether an array is read as the same cells in a file would be.
func (in *Inputs) TakesArrays() bool {
	return in.Sparse != nil || in.IsNumeric() && len(in.Columns[0].Format.Missing) == 0
}

// IsIdentity reports whether a row with no missing value is its own encoding.
func (in *Inputs) IsIdentity() bool { return in.planned().identity }

// Span returns where a column's own inputs lie in an encoded row: from ≤ i < to.
func (in *Inputs) Span(column int) (from, to int) {
	starts := in.planned().starts
	return starts[column], starts[column+1]
}

// Affine returns the encoding as scale·x + offset for each column, so that it
// can be folded into a first layer, or an error naming the step that cannot.
func (in *Inputs) Affine() (scale, offset []float64, err error) {
	if in.Sparse != nil {
		return nil, nil, ErrSparse
	}
	for i := range in.Columns {
		c := &in.Columns[i]
		if step := c.unfoldable(); step != "" {
			return nil, nil, fmt.Errorf("%s of %s cannot be folded into weights", step, message.Column(c.Name))
		}
		scale, offset = append(scale, c.Factor), append(offset, -c.Center*c.Factor)
	}
	if in.Contrasts != nil {
		return nil, nil, errors.New("the contrasts between columns cannot be folded into weights")
	}
	if in.Poly > 1 {
		return nil, nil, message.New("the terms of %v cannot be folded into weights", message.Poly.To(in.Poly))
	}
	return scale, offset, nil
}

// A Table is a part of an encoding that a file holds as a tensor.
type Table struct {
	Shape  [2]int
	Values *[]float32
}

// EmbeddingName names the table of a column's Embedding.
func EmbeddingName(column int) string { return fmt.Sprintf("column.%d.embedding", column) }

// TextName names the table of a column's Text.
func TextName(column int) string { return fmt.Sprintf("column.%d.text", column) }

// Tables yields them by their names in the file.
func (in *Inputs) Tables() iter.Seq2[string, Table] {
	return func(yield func(string, Table) bool) {
		for i := 0; in != nil && i < len(in.Columns); i++ {
			c := &in.Columns[i]
			if e := c.Embedding; e != nil && !yield(EmbeddingName(i), Table{[2]int{1 + c.Levels(), e.Width()}, &e.Table}) {
				return
			}
			if t := c.Text; t != nil && !yield(TextName(i), Table{[2]int{len(t.Terms), 1 + t.Width()}, &t.Table}) {
				return
			}
		}
	}
}

// ReadOptions returns the user's options, completed for reading a file that
// this encoding will be applied to.
func (in *Inputs) ReadOptions(user data.Options) data.Options {
	if in.Sparse != nil {
		user.Expect = in.sparseLayout()
		return user
	}
	user.Expect = &data.Layout{Columns: in.FileColumns, Inputs: in.required()}
	if in.Named {
		user.Expect.Names = in.Names()
	}
	user.Missing = slices.Concat(user.Missing, in.Columns[0].Format.Missing)
	return user
}

// Validate reports whether an encoding that was loaded is safe to use.
func (in *Inputs) Validate() error {
	if in != nil && in.Sparse != nil {
		return in.validateSparse()
	}
	if in == nil || len(in.Columns) == 0 {
		return errors.New("the encoding has no columns")
	}
	if err := (Options{Scale: in.Scale, Poly: in.Poly}).validate(); err != nil {
		return err
	}
	names := make(map[string]bool, len(in.Columns))
	for i := range in.Columns {
		c := &in.Columns[i]
		if err := c.validate(); err != nil {
			return fmt.Errorf("the encoding of %s: %w", message.Column(c.Name), err)
		}
		if c.Index < 0 || c.Index >= in.SetColumns || c.Position < 0 || c.Position >= in.FileColumns || names[c.Name] {
			return fmt.Errorf("the encoding of %s: its name or position is impossible", message.Column(c.Name))
		}
		names[c.Name] = true
	}
	if m, n := in.Image, len(in.Columns); m != nil && (m.Height < 1 || n%m.Height != 0 || n/m.Height != m.Width) {
		return fmt.Errorf("%d columns are not an image of %d×%d", n, m.Height, m.Width)
	}
	return cmp.Or(in.Contrasts.validate(in.Columns), in.checkWidth())
}

// checkWidth counts the inputs without making them.
func (in *Inputs) checkWidth() error {
	width, numbers := 0.0, 0
	for i := range in.Columns {
		if width += float64(in.Columns[i].Width()); in.Columns[i].Kind() == data.KindNumber {
			numbers++
		}
	}
	if width += countTerms(numbers, in.Poly); width > MaxWidth {
		m := message.New("the encoding would have %.6g inputs, more than the limit of 1,000,000", width)
		if m.Advise("%v some columns", message.Drop); in.Poly > 1 {
			m.Advise("pass a lower %v", message.Poly)
		}
		return m
	}
	return nil
}

func allFinite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}
