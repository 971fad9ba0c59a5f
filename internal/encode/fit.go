package encode

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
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
	Ramps int    // for each column under ScaleRamps; 0 is 16. Wide tables get fewer.
	// Known has, by position in the file, the moments of all the rows that the set is a sample of.
	Known map[int]Moments
	// Magnitudes are likewise those of all the rows, if they are sparse.
	Magnitudes Magnitudes
	Dense      bool // even rows that are mostly zero get an input for each column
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

// Fit learns an encoding from the set's rows.
func Fit(set *data.Set, options Options) (*Inputs, error) {
	options.Scale = cmp.Or(options.Scale, ScaleNone)
	if err := options.validate(); err != nil {
		return nil, err
	}
	t := set.Inputs()
	if StaysSparse(t, options) {
		return fitSparse(t, options)
	}
	in, err := chooseColumns(t)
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
	if err := in.Validate(); err != nil {
		return nil, tabular.Of(t).Errorf("%v", err)
	}
	return in, nil
}

func chooseColumns(t *data.Table) (*Inputs, error) {
	switch {
	case t.Rows() == 0:
		return nil, tabular.Of(t).Errorf("there are no rows to train on")
	case t.Width() == 0:
		return nil, tabular.Of(t).Errorf("there is no usable column: the only one is the target").
			Advise("if the cells were not split, pass %v", message.Separator)
	case t.Width() > MaxWidth:
		return nil, tabular.Of(t).Errorf("%d columns are more than the limit of 1,000,000 inputs", t.Width())
	}
	in := &Inputs{Named: t.Named(), SetColumns: t.Width()}
	var leftOut []*message.Message
	for i, info := range tabular.Of(t).Columns() {
		if !info.Used {
			leftOut = append(leftOut, message.New("%s (%v)", message.Column(info.Name), info.Why))
			continue
		}
		if info.Err != nil {
			return nil, info.Err
		}
		c := Column{Name: info.Name, Index: i, Format: info.Format}
		c.Position, in.FileColumns = tabular.Of(t).Position(i)
		in.Columns = append(in.Columns, c)
	}
	if len(in.Columns) == 0 {
		return nil, tabular.Of(t).Errorf("there is no usable column, as all are left out: %v", leftOut).
			Advise("%v keeps one", message.Use.To(message.AnyColumn))
	}
	if image, ok := t.Image(); ok && len(leftOut) == 0 {
		in.Image = &image
	}
	return in, nil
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
		c.Low, c.High = max(low-margin, -largest), min(high+margin, largest)
	}
}

// fitCategories keeps all of a few categories, and the commonest of many.
func (c *Column) fitCategories(t *data.Table) {
	const few, most, leastRows = 64, 255, 5
	names, codes := tabular.Of(t).Categories(c.Index, c.Format)
	if len(names) <= few {
		c.Categories = slices.Sorted(slices.Values(names))
		return
	}
	rows := make([]int, len(names))
	for _, code := range codes {
		rows[code]++
	}
	least := min(max(leastRows, len(codes)/2000), slices.Max(rows)) // an id that --use keeps has no common value
	var common []int
	for code, n := range rows {
		if n >= least || names[code] == "" {
			common = append(common, code)
		}
	}
	if missing := slices.Index(names, ""); missing >= 0 {
		rows[missing] = len(codes) // always its own category
	}
	slices.SortFunc(common, func(a, b int) int { return cmp.Or(rows[b]-rows[a], strings.Compare(names[a], names[b])) })
	for _, code := range common[:min(most, len(common))] {
		c.Categories = append(c.Categories, names[code])
	}
	slices.Sort(c.Categories)
	c.Pooled = len(c.Categories) < len(names)
}

// The periods of the calendar, in seconds. The year and month are Gregorian means.
const (
	day   = 24 * 60 * 60
	week  = 7 * day
	year  = 365.2425 * day
	month = year / 12
)

// fitPeriods keeps the cycles that the dates are fine enough to show.
func (c *Column) fitPeriods(seconds []float64) {
	seconds = slices.DeleteFunc(seconds, math.IsNaN)
	differ := func(period float64) bool {
		return slices.ContainsFunc(seconds, func(x float64) bool { return math.Mod(x-seconds[0], period) != 0 })
	}
	c.Periods = []float64{year, month}
	if differ(week) {
		c.Periods = append(c.Periods, week)
	}
	if differ(day) {
		c.Periods = append(c.Periods, day)
	}
}

// nearlyEqual groups the words that differ only in case, in width or in a final full stop.
func nearlyEqual(names []string) (groups [][]string) {
	seen := make(map[string]int, len(names))
	for _, name := range names {
		key := strings.ToLower(strings.TrimSuffix(strings.Map(narrow, name), "."))
		if at, ok := seen[key]; ok && len(key) > 1 {
			groups[at] = append(groups[at], name)
		} else {
			seen[key], groups = len(groups), append(groups, []string{name})
		}
	}
	return slices.DeleteFunc(groups, func(group []string) bool { return len(group) < 2 })
}

// Notices says what the encoding does that the user should know.
func (in *Inputs) Notices() (notices []*message.Message) {
	for i := range in.Columns {
		c, label := &in.Columns[i], message.Column(in.Columns[i].Name)
		if groups := nearlyEqual(c.Categories); len(groups) > 0 {
			notices = append(notices, message.New("%s has both %s and %s, which are taken as different categories",
				label, message.Quote(groups[0][0]), message.Quote(groups[0][1])))
		}
		switch {
		case c.Pooled:
			notices = append(notices, message.New("%s has many categories: the %d common ones are kept and the rest pooled", label, len(c.Categories)))
		case in.Scale == ScaleNone && c.Format.Kind == data.KindNumber && c.Center != 0:
			notices = append(notices, message.New("%s is shifted by %.0f, as float32 could not tell its values apart", label, -c.Center))
		}
	}
	return notices
}
