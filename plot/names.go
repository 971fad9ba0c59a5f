package plot

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/model"
)

// inputNames names the columns that a model reads; x1, x2, … if they had no names.
func inputNames(in *encode.Inputs) []string {
	names := in.Names()
	if !in.Named {
		for i, c := range in.Columns {
			names[i] = fmt.Sprint("x", c.Index+1)
		}
	}
	return names
}

// encodedNames names the inputs of the first layer.
func encodedNames(in *encode.Inputs) (names []string) {
	columns := inputNames(in)
	for i, name := range columns {
		c := &in.Columns[i]
		if c.Format.Kind != data.KindCategory {
			names = append(names, numberNames(c, name)...)
		}
		names = append(names, levelNames(c, name)...)
		names = append(names, numbered(name+", text score ", c.Text.Width())...)
	}
	for _, term := range in.Terms() {
		names = append(names, names[term.A]+"·"+names[term.B])
	}
	for i := range in.Contrasts.Width() {
		names = append(names, columns[in.Contrasts.Columns[i]]+", contrast")
	}
	return names
}

func numberNames(c *encode.Column, name string) (names []string) {
	if !c.Nominal {
		names = append([]string{name}, numbered(name+", ramp ", len(c.RampMeans))...)
	}
	if c.Trend != nil {
		names = append(names, name+", trend")
	}
	for k := range c.Periods {
		names = append(names, fmt.Sprintf("%s, sine %d", name, k+1), fmt.Sprintf("%s, cosine %d", name, k+1))
	}
	if c.MarkMissing {
		names = append(names, name+" is missing")
	}
	return names
}

func levelNames(c *encode.Column, name string) (names []string) {
	e := c.Embedding
	if e == nil && c.Text == nil || e != nil && e.OneHot > 0 {
		for _, category := range c.Categories {
			names = append(names, name+" = "+cmp.Or(category, "(missing)"))
		}
	}
	if c.Pooled {
		names = append(names, name+" = (other)")
	}
	if e == nil {
		return names
	}
	for _, key := range e.Keys[:min(e.OneHot, len(e.Keys))] {
		names = append(names, name+" = "+strconv.FormatFloat(key, 'f', -1, 64))
	}
	if e.Statistics > 0 {
		names = append(append(names, numbered(name+", target mean ", e.Statistics-1)...), name+", frequency")
	}
	return names
}

// outputNames names the units of the last layer.
func (s *settings) outputNames(m *model.Model) ([]string, error) {
	outputs := m.Network().Outputs()
	names, err := s.shown(m.Target.Classes)
	if err != nil {
		return nil, err
	}
	if m.Target.Task != data.Regress {
		return names[len(names)-outputs:], nil // a single unit speaks for the second class
	}
	if len(m.Target.Columns) == outputs {
		return m.Target.Columns, nil
	}
	return numbered("y", outputs), nil
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i+1)
	}
	return names
}
