package encode

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/tabular"
)

// largest bounds the numbers that are encoded, so that they fit a float32.
const largest = math.MaxFloat32

// A Column is the encoding of one column of the table.
//
// A category gives one input for each of Categories, then one for all others
// if Pooled. One of them is 1, or none for an unseen category.
//
// A number, or a date as seconds since 1970, gives these, in float64 and in
// this order, with x = Fill where it is missing:
//
//	z = (x − Center)·Factor, or z/√(1+(z/3)²) if Clip
//	(clamp((x − Knots[i])/(Knots[i+1] − Knots[i]), 0, 1) − RampMeans[i])/2 for each ramp
//	sin and cos of 2π·x/period for each of Periods, or 0 and 0 where x is missing
//	1 where x is missing and else 0, if MarkMissing
type Column struct {
	Name     string         `json:"name"`
	Position int            `json:"position"` // in the training file, from 0
	Index    int            `json:"index"`    // the same, not counting targets and weights
	Format   tabular.Format `json:"format"`

	Categories []string `json:"categories,omitempty"` // "" is missing
	Pooled     bool     `json:"pooled,omitempty"`

	Fill        float64   `json:"fill,omitempty"`
	Center      float64   `json:"center,omitempty"`
	Factor      float64   `json:"factor,omitempty"`
	Clip        bool      `json:"clip,omitempty"`
	Knots       []float64 `json:"knots,omitempty"`
	RampMeans   []float64 `json:"ramp_means,omitempty"`
	Periods     []float64 `json:"periods,omitempty"`
	MarkMissing bool      `json:"mark_missing,omitempty"`

	// The training range, and the wider one outside which a value is drift.
	Min  float64 `json:"min,omitempty"`
	Max  float64 `json:"max,omitempty"`
	Low  float64 `json:"low,omitempty"`
	High float64 `json:"high,omitempty"`
}

// Width returns how many inputs the column gives.
func (c *Column) Width() int {
	if c.Format.Kind == data.KindCategory {
		return len(c.Categories) + count(c.Pooled)
	}
	return 1 + len(c.RampMeans) + 2*len(c.Periods) + count(c.MarkMissing)
}

func count(present bool) int {
	if present {
		return 1
	}
	return 0
}

// encode writes the inputs for a number or a date, NaN if missing, and returns
// how many they are.
func (c *Column) encode(dst []float32, x float64) int {
	missing := math.IsNaN(x)
	if missing {
		x = c.Fill
	}
	z := (x - c.Center) * c.Factor
	if c.Clip {
		z /= math.Sqrt(1 + z*z*(1.0/9))
	}
	dst[0] = float32(z)
	n := 1
	for i, mean := range c.RampMeans {
		ramp := 0.0
		if from, to := c.Knots[i], c.Knots[i+1]; x >= to {
			ramp = 1
		} else if x > from {
			ramp = (x - from) / (to - from)
		}
		dst[n] = float32((ramp - mean) / 2)
		n++
	}
	for _, period := range c.Periods {
		var sin, cos float64
		if !missing {
			sin, cos = math.Sincos(2 * math.Pi * math.Mod(x, period) / period)
		}
		dst[n], dst[n+1] = float32(sin), float32(cos)
		n += 2
	}
	if c.MarkMissing {
		dst[n] = float32(count(missing))
		n++
	}
	return n
}

// index maps each category to its input. A category's loose spelling is there
// too, unless that could mean two, so that TRUE from a spreadsheet is still True.
func (c *Column) index() map[string]int32 {
	if c.Format.Kind != data.KindCategory {
		return nil
	}
	index := make(map[string]int32, 2*len(c.Categories))
	for i, name := range c.Categories {
		key := loosely(name)
		if _, twice := index[key]; twice {
			i = -1
		}
		index[key] = int32(i)
	}
	no, hasNo := index["false"]
	yes, hasYes := index["true"]
	if _, hasMissing := index[""]; hasNo && hasYes && len(c.Categories) == 2+count(hasMissing) {
		index["0"], index["1"] = no, yes
	}
	for i, name := range c.Categories {
		index[name] = int32(i)
	}
	return index
}

// loosely returns a category without what programs and keyboards change
// unasked: its case, the width of its letters, the zeros that lead a code.
func loosely(name string) string {
	name = strings.ToLower(strings.Map(narrow, name))
	if len(name) > 1 && name[0] == '0' && strings.Trim(name, "0123456789") == "" {
		return cmp.Or(strings.TrimLeft(name, "0"), "0")
	}
	return name
}

// narrow turns a full-width form into its ASCII character.
func narrow(r rune) rune {
	switch {
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	case r == '\u3000':
		return ' '
	}
	return r
}

// lookUp returns a category's input, or -1.
func (c *Column) lookUp(index map[string]int32, name string) int32 {
	input, ok := index[name]
	if ok && input >= 0 && (!c.Pooled || strings.TrimLeft(c.Categories[input], "0") == strings.TrimLeft(name, "0")) {
		return input
	}
	if c.Pooled { // another case may be a rare category of its own
		return int32(len(c.Categories))
	}
	if input, ok = index[loosely(name)]; ok {
		return input
	}
	return -1
}

// unfoldable names the first step that is not affine, if there is one.
func (c *Column) unfoldable() string {
	switch {
	case c.Format.Kind == data.KindCategory:
		return "the one-hot encoding"
	case c.Format.Kind == data.KindDate || len(c.Periods) > 0:
		return "the calendar features"
	case c.MarkMissing:
		return "the was-missing input"
	case len(c.RampMeans) > 0:
		return "the ramps"
	case c.Clip:
		return "the soft clipping"
	}
	return ""
}

func (c *Column) validate() error {
	if err := c.Format.Validate(); err != nil {
		return err
	}
	switch {
	case c.Format.Kind == notation.KindFlag || c.Width() == 0:
		return errors.New("it gives no input")
	case !allFinite(c.Fill, c.Center, c.Factor, c.Min, c.Max, c.Low, c.High) || !allFinite(c.Knots...) || !allFinite(c.RampMeans...):
		return errors.New("a number is not finite")
	case len(c.Knots) != len(c.RampMeans)+1 && len(c.Knots)+len(c.RampMeans) > 0:
		return errors.New("its knots do not fit its ramps")
	}
	for i := 1; i < len(c.Knots); i++ {
		if c.Knots[i] <= c.Knots[i-1] {
			return errors.New("its knots do not rise")
		}
	}
	for _, period := range c.Periods {
		if !allFinite(period) || period <= 0 {
			return errors.New("a period is not positive")
		}
	}
	return nil
}
