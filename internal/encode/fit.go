package encode

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// The ways to scale numbers.
const (
	ScaleNone     = "none"
	ScaleStandard = "standard" // mean 0, standard deviation 1
	ScaleMinMax   = "minmax"   // 0 to 1
	ScaleShared   = "shared"   // 0 to 1 by one map for all columns, as suits pixels
	ScaleRobust   = "robust"   // median 0, interquartile range 1, softly clipped at ±3
	ScaleRamps    = "ramps"    // robust, and piecewise-linear ramps between quantiles
)

// Scales lists the values of Options.Scale.
var Scales = []string{ScaleNone, ScaleStandard, ScaleMinMax, ScaleShared, ScaleRobust, ScaleRamps}

// Options choose an encoding.
type Options struct {
	Scale string // "" is ScaleNone
	Poly  int    // the highest degree of the monomials; 0 or 1 for none
	// Auto adds what suits each column; see docs/accuracy.md. It needs ScaleRobust or ScaleRamps.
	Auto  bool
	Ramps int // for each column under ScaleRamps; 0 is 16. Wide tables get fewer.
	// Known has, by position in the file, the moments of all the rows that the set is a sample of.
	Known map[int]Moments
	// Magnitudes are likewise those of all the rows, if they are sparse.
	Magnitudes Magnitudes
	// Version1, if set, names the columns that a run of format version 1 read. That knew no units and no times.
	Version1 []string
	Dense    bool // even rows that are mostly zero get an input for each column
}

// MaxPoly is the highest Options.Poly.
const MaxPoly = 64

func (o Options) validate() error {
	switch {
	case !slices.Contains(Scales, o.Scale):
		return message.New("%v is one of %s, not %q", message.Scale, strings.Join(Scales, ", "), o.Scale)
	case o.Poly < 0 || o.Poly > MaxPoly:
		return message.New("%v is a degree from 1 to %d, not %d", message.Poly, MaxPoly, o.Poly)
	case o.Ramps < 0:
		return fmt.Errorf("there cannot be %d ramps", o.Ramps)
	}
	return nil
}

// Fit learns an encoding from the set's inputs. One that is Auto or that [Inputs.Learns] is
// for a [Learner] to complete.
func Fit(set *data.Set, options Options) (*Inputs, error) {
	options.Scale = cmp.Or(options.Scale, ScaleNone)
	if err := options.validate(); err != nil {
		return nil, err
	}
	t := set.Inputs()
	if StaysSparse(t, options) {
		return fitSparse(t, options)
	}
	in, err := chooseColumns(t, options)
	if err != nil {
		return nil, err
	}
	in.Scale, in.Poly = options.Scale, options.Poly
	summaries, err := in.summarise(t)
	if err != nil {
		return nil, err
	}
	in.preferKnown(summaries, options.Known)
	in.fitScales(summaries)
	in.fitLimits(options.Scale == ScaleShared || LooksLikePixels(t))
	if options.Scale == ScaleRobust || options.Scale == ScaleRamps {
		if err := in.fitQuantiles(t, options); err != nil {
			return nil, err
		}
	}
	if in.Auto && set.Task() != data.Regress { // where they brought no gain (bench/accuracy)
		if err := in.fitContrasts(t); err != nil {
			return nil, err
		}
	}
	if err := in.Validate(); err != nil {
		return nil, tabular.Of(t).Errorf("%v", err)
	}
	return in, nil
}

func chooseColumns(t *data.Table, options Options) (*Inputs, error) {
	auto := options.Auto
	switch {
	case t.Rows() == 0:
		return nil, tabular.Of(t).Errorf("there are no rows to train on")
	case t.Width() == 0:
		return nil, tabular.Of(t).Errorf("there is no usable column: the only one is the target").
			Advise("if the cells were not split, pass %v", message.Separator)
	case t.Width() > MaxWidth:
		return nil, tabular.Of(t).Errorf("%d columns are more than the limit of 1,000,000 inputs", t.Width())
	}
	in := &Inputs{Named: t.Named(), SetColumns: t.Width(), Auto: auto}
	var leftOut []*message.Message
	infos := tabular.Of(t).Columns()
	if options.Version1 != nil {
		infos = asInVersion1(infos, options.Version1)
	}
	needy := !slices.ContainsFunc(infos, func(info infer.Column) bool { return info.Used })
	for i, info := range infos {
		if isTaken := info.Used || info.Optional && (auto || needy && info.Words); !isTaken {
			leftOut = append(leftOut, message.New("%s (%v)", message.Column(info.Name), info.Why))
			continue
		}
		if info.Err != nil {
			return nil, info.Err
		}
		c := Column{Name: info.Name, Index: i, Format: info.Format, Optional: info.Optional, Nominal: auto && info.Nominal}
		if isNewSinceVersion1(info.Format) { // so its programs may not give the column
			c.Optional = true
		}
		if info.Words && (auto || needy || info.OnlyWords) {
			c.Text = &Text{Bias: []float32{0}}
		}
		c.Position, in.FileColumns = tabular.Of(t).Position(i)
		in.Columns = append(in.Columns, c)
	}
	if len(in.Columns) == 0 {
		return nil, tabular.Of(t).Errorf("there is no usable column, as all are left out: %v", leftOut).
			Advise("%v keeps one", message.Use.To(message.AnyColumn)).Advise("%v reads one as words", message.Type.To(message.AnyColumn, data.KindText))
	}
	if in.required() == 0 {
		for i := range in.Columns {
			in.Columns[i].Optional = false
		}
	}
	if image, ok := t.Image(); ok && len(leftOut) == 0 {
		in.Image = &image
	}
	return in, nil
}

// isNewSinceVersion1 reports whether format version 1 left out a column so written, or took it for categories.
func isNewSinceVersion1(f tabular.Format) bool { return f.Unit != "" || f.Clock != "" }

func asInVersion1(infos []infer.Column, read []string) []infer.Column {
	infos = slices.Clone(infos)
	for i := range infos {
		info := &infos[i]
		if info.Used, info.Optional = slices.Contains(read, info.Name), false; isNewSinceVersion1(info.Format) {
			info.Format = tabular.Format{Kind: data.KindCategory, Missing: info.Format.Missing}
		}
	}
	return infos
}

// fitScales sets the scaling that needs no quantiles.
func (in *Inputs) fitScales(summaries []summary) {
	for i, s := range summaries {
		if c := &in.Columns[i]; c.Format.Kind != data.KindCategory && s.count > 0 {
			c.Min, c.Max, c.Fill = s.min, s.max, s.mean()
		}
	}
	low, high := in.sharedRange()
	for i, s := range summaries {
		c := &in.Columns[i]
		if c.Format.Kind == data.KindCategory {
			continue
		}
		spread := 1.0
		switch {
		case in.Scale == ScaleMinMax:
			c.Center, spread = c.Min, c.Max-c.Min
		case in.Scale == ScaleStandard || c.Format.Kind == data.KindDate:
			c.Center, spread = c.Fill, s.deviation()
		case in.Scale == ScaleShared:
			c.Center, spread = low, high-low
		}
		if far := math.Abs(c.Fill - c.Center); far > 1<<24 && c.Max > c.Min && c.Max-c.Min < far/(1<<10) {
			// A float32 would round neighbours together, as it does Unix times.
			c.Center = math.Round(c.Fill)
		}
		c.Factor, c.MarkMissing = inverse(spread), s.missing > 0
	}
}

// inverse leaves a column without spread unscaled.
func inverse(spread float64) float64 {
	if spread < 1e-100 {
		return 1
	}
	return 1 / spread
}

func (in *Inputs) sharedRange() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for i := range in.Columns {
		if c := &in.Columns[i]; c.Format.Kind == data.KindNumber {
			low, high = min(low, c.Min), max(high, c.Max)
		}
	}
	return low, high
}

// fitLimits calls drift what lies three training ranges outside the training
// range: far enough that long tails seldom get there, near enough for a change of unit.
func (in *Inputs) fitLimits(shared bool) {
	sharedLow, sharedHigh := in.sharedRange()
	for i := range in.Columns {
		c := &in.Columns[i]
		if c.Format.Kind == data.KindCategory {
			continue
		}
		low, high := c.Min, c.Max
		if shared && c.Format.Kind == data.KindNumber {
			low, high = sharedLow, sharedHigh
		}
		margin := 3 * cmp.Or(high-low, math.Abs(high), 1)
		if c.Nominal {
			margin, c.Embedding = 0, toBeLearned()
		}
		c.Low, c.High = max(low-margin, -largest), min(high+margin, largest)
	}
}
