package encode

import (
	"math"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// A summary holds a column's range and moments. The sums are of x − shift,
// shift being one of the values, so that large ones do not cancel.
type summary struct {
	min, max, shift, sum, squares float64
	count, missing                int
}

func (s *summary) add(x float64) {
	if !(x >= s.min && x <= s.max) || s.count == 0 {
		s.widen(x)
		return
	}
	x -= s.shift
	s.sum, s.squares, s.count = s.sum+x, s.squares+x*x, s.count+1
}

func (s *summary) widen(x float64) {
	switch {
	case math.IsNaN(x):
		s.missing++
	case s.count == 0:
		s.min, s.max, s.shift, s.count = x, x, x, 1
	default:
		s.min, s.max = min(s.min, x), max(s.max, x)
		s.add(x)
	}
}

func (s *summary) mean() float64 { return s.shift + s.sum/float64(max(1, s.count)) }

func (s *summary) deviation() float64 {
	n := float64(max(1, s.count))
	return math.Sqrt(max(0, s.squares/n-s.sum/n*s.sum/n))
}

// summarise fits the categories and periods, and sums up numbers and dates.
func (in *Inputs) summarise(t *data.Table) ([]summary, error) {
	summaries := make([]summary, len(in.Columns))
	if tabular.Of(t).IsArray() {
		values := make([]float64, t.Width())
		for row := range t.Rows() {
			tabular.Of(t).ReadRow(values, row)
			for i, x := range values[:len(summaries)] {
				if s := &summaries[i]; x >= s.min && x <= s.max && s.count > 0 { // add, which is too long to be inlined
					x -= s.shift
					s.sum, s.squares, s.count = s.sum+x, s.squares+x*x, s.count+1
				} else {
					s.widen(x)
				}
			}
		}
	} else if err := in.summariseColumns(t, summaries); err != nil {
		return nil, err
	}
	for i, s := range summaries {
		if c := &in.Columns[i]; max(-s.min, s.max) > largest {
			return nil, findTooLarge(t, c.Index, c.Format)
		}
	}
	return summaries, nil
}

func (in *Inputs) summariseColumns(t *data.Table, summaries []summary) error {
	values := make([]float64, t.Rows())
	for i := range in.Columns {
		c := &in.Columns[i]
		if c.Format.Kind == data.KindCategory {
			c.fitCategories(t, in.Auto)
			continue
		}
		read, err := tabular.Of(t).Reader(c.Index, c.Format)
		if err != nil {
			return err
		}
		read(values, 0)
		for _, x := range values {
			summaries[i].add(x)
		}
		if c.Format.Kind == data.KindDate {
			c.fitPeriods(values, in.Auto)
		}
	}
	return nil
}

// findTooLarge returns the error for a column's first value beyond float32.
func findTooLarge(t *data.Table, column int, format tabular.Format) error {
	values, err := tabular.Of(t).ReadColumn(column, format)
	for row, x := range values {
		if math.Abs(x) > largest {
			return tooLarge(t, row, t.Names()[column], x)
		}
	}
	return err
}

func tooLarge(t *data.Table, row int, name string, x float64) error {
	m := message.New("%s holds %g, which is too large for a float32 input", message.Column(name), x)
	return tabular.Of(t).Mend(m.At(tabular.Of(t).Place(row)), "name it in %v", message.Missing)
}
