package serve

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/model"
)

// The bounds on one model's series.
const (
	mostNames   = 100 // of classes, and of columns
	mostTargets = 10
	longestName = 80 // characters
	otherName   = "(other)"
)

// A tally is the metrics of one model's answers. Its labels are the model's own names, never
// a request's. It passes to the next model of that name if it fits, and otherwise goes.
type tally struct {
	classes, surprises      *prometheus.CounterVec
	classNames, columnNames labelValues
	classCounters           sync.Map // by class

	scores prometheus.Histogram   // for classes and labels
	values []prometheus.Histogram // for a regression's first targets; nil where two would share a label
	target *encode.Target         // which their buckets suit
}

var scoreBuckets = []float64{0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999}

func newTally(m *served) *tally {
	labels := prometheus.Labels{"model": m.name}
	counters := func(name, help string, by ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}, by)
	}
	t := &tally{
		classes:   counters("mlp_predicted_classes_total", "Rows by the class, or each label, predicted.", "class"),
		surprises: counters("mlp_surprises_total", "Cells that were unlike any in training.", "column", "kind"),
		target:    m.Target,
	}
	if m.Target.Task == data.Regress {
		t.values = valueHistograms(m)
		return t
	}
	t.scores = prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "mlp_prediction_score", Help: "Each row's probability of the positive of two classes, or else its highest.",
		ConstLabels: labels, Buckets: scoreBuckets,
	})
	if len(m.classes) <= mostNames { // a series that starts at 0 has a rate from its first row
		for _, class := range m.classes {
			t.classCounter(class)
		}
	}
	return t
}

func valueHistograms(m *served) []prometheus.Histogram {
	histograms, taken := make([]prometheus.Histogram, min(m.units, mostTargets)), map[string]bool{}
	for i := range histograms {
		if label := shortened(m.targets[i]); !taken[label] {
			taken[label] = true
			histograms[i] = prometheus.NewHistogram(prometheus.HistogramOpts{
				Name: "mlp_prediction_value", Help: "A regression's predictions, in the target's units.",
				ConstLabels: prometheus.Labels{"model": m.name, "target": label},
				Buckets:     valueBuckets(m.Target.Mean[i], m.Target.Scale[i]),
			})
		}
	}
	return histograms
}

// valueBuckets are 25 round numbers over at least four standard deviations each side of the
// training mean. A model that was given its targets as they are knows neither, and gets
// the powers of ten.
func valueBuckets(mean, deviation float64) (bounds []float64) {
	if mean == 0 && deviation == 1 || !(deviation > 1e-100 && deviation < 1e100) {
		for power := -3; power <= 9; power++ {
			bounds = append(bounds, -math.Pow10(power), math.Pow10(power))
		}
		return slices.Sorted(slices.Values(append(bounds, 0)))
	}
	const steps = 12 // each side
	least := deviation / 3
	decade := math.Pow10(int(math.Floor(math.Log10(least))))
	step := 10 * decade
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*decade >= least {
			step = multiple * decade
		}
	}
	for i := -steps; i <= steps; i++ {
		bound := (math.Round(mean/step) + float64(i)) * step
		bound, _ = strconv.ParseFloat(strconv.FormatFloat(bound, 'g', 12, 64), 64) // 0.3, not 0.30000000000000004
		bounds = append(bounds, bound)
	}
	return slices.Compact(bounds)
}

// suits reports whether the buckets will do for a model of the same schema.
func (t *tally) suits(m *served) bool {
	for i := range t.values {
		mean, deviation := t.target.Mean[i], t.target.Scale[i]
		ratio := m.Target.Scale[i] / deviation
		if math.Abs(m.Target.Mean[i]-mean) > deviation || ratio < 0.5 || ratio > 2 {
			return false
		}
	}
	return true
}

// add counts a row's answer.
func (t *tally) add(m *served, p *model.Prediction) {
	switch m.Target.Task {
	case data.Regress:
		for i, histogram := range t.values {
			if x := p.Values[i]; histogram != nil && !math.IsInf(x, 0) { // it would stay in the sum
				histogram.Observe(x)
			}
		}
		return
	case data.Classify:
		t.classCounter(p.Class).Inc()
	case data.Multilabel:
		for _, label := range p.Labels {
			t.classCounter(label).Inc()
		}
	}
	t.scores.Observe(m.score(p))
}

// score is the probability of the positive of two classes, or else the highest. A model
// without probabilities gives its outputs instead.
func (m *served) score(p *model.Prediction) float64 {
	scores := p.Probabilities
	if scores == nil {
		scores = p.Values
	}
	switch {
	case !m.HasTwoClasses() || len(scores) == 1:
		return slices.Max(scores)
	case m.FirstIsPositive:
		return scores[0]
	}
	return scores[1]
}

func (t *tally) classCounter(class string) prometheus.Counter {
	counter, ok := t.classCounters.Load(class)
	if !ok {
		counter = t.classes.WithLabelValues(t.classNames.of(class))
		t.classCounters.Store(class, counter)
	}
	return counter.(prometheus.Counter)
}

func (t *tally) addSurprises(findings []encode.Finding) {
	for _, f := range findings {
		t.surprises.WithLabelValues(t.columnNames.of(f.Name), f.What.String()).Add(float64(f.Rows))
	}
}

func (t *tally) collect(into chan<- prometheus.Metric) {
	t.classes.Collect(into)
	t.surprises.Collect(into)
	for _, histogram := range append([]prometheus.Histogram{t.scores}, t.values...) {
		if histogram != nil {
			histogram.Collect(into)
		}
	}
}

// labelValues gives the first mostNames names that it meets a value each, and the rest one between them.
type labelValues struct {
	sync.Mutex
	given map[string]string
}

func (l *labelValues) of(name string) string {
	l.Lock()
	defer l.Unlock()
	if value, ok := l.given[name]; ok {
		return value
	}
	if len(l.given) == mostNames {
		return otherName
	}
	if l.given == nil {
		l.given = map[string]string{}
	}
	l.given[name] = shortened(name)
	return l.given[name]
}

// shortened returns a name as a label can hold it.
func shortened(name string) string {
	if letters := []rune(name); len(letters) > longestName {
		return string(letters[:longestName]) + "…"
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}
