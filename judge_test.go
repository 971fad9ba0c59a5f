package mlp_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/metrics"
)

// A judgedCase is what testdata/judge.py recorded.
type judgedCase struct {
	Rows    []float64 // a, b and y of each
	Metrics map[mlp.Metric]struct {
		Scores        [2]float64
		StandardError float64 // of their difference, by the bootstrap
	}
	Paired          map[mlp.Metric][2]float64
	Lucky, Constant float64
	Cuts            map[string][2]int
}

func judged(t *testing.T, name string) judgedCase {
	var cases map[string]judgedCase
	if err := json.Unmarshal(sure(os.ReadFile("testdata/judge.json")), &cases); err != nil {
		t.Fatal(err)
	}
	return cases[name]
}

// set has a case's rows. With classes, those are the names of y = 0 and y = 1.
func (c judgedCase) set(classes ...string) *data.Set {
	var inputs, values []float32
	var labels []string
	for row := range slices.Chunk(c.Rows, 3) {
		if inputs, values = append(inputs, float32(row[0]), float32(row[1])), append(values, float32(row[2])); classes != nil {
			labels = append(labels, classes[int(row[2])])
		}
	}
	if classes != nil {
		return sure(data.NewClassSet(inputs, 2, labels))
	}
	return sure(data.NewValueSet(inputs, 2, values))
}

// unitOf returns the model whose one logit is wa·a + wb·b.
func unitOf(wa, wb float32, w mlp.Weights) *mlp.Model {
	w.Layers = []mlp.Layer{{Weights: [][]float32{{wa}, {wb}}}}
	return sure(mlp.NewModel(w))
}

func TestComparisonsAgreeWithScikitLearnAndSciPy(t *testing.T) {
	classes, values := judged(t, "classes"), judged(t, "values")
	for name, c := range map[string]struct {
		judgedCase
		set     *data.Set
		weights mlp.Weights
		sign    float32
		leader  mlp.Metric
	}{
		"the rare class second": {classes, classes.set("no", "yes"), mlp.Weights{Classes: []string{"no", "yes"}}, 1, mlp.MetricROCAUC},
		"the rare class first":  {classes, classes.set("ok", "fraud"), mlp.Weights{Classes: []string{"fraud", "ok"}}, -1, mlp.MetricROCAUC},
		"values":                {values, values.set(), mlp.Weights{Task: data.Regress, Loss: mlp.QuantileLoss}, 1, mlp.MetricQuantileLoss},
	} {
		t.Run(name, func(t *testing.T) {
			// A logit of exactly 0 goes to the first class, so the mirrored models lean a hair the other way.
			score := func(wa, wb float32) *mlp.Evaluation {
				w := c.weights
				w.Layers = []mlp.Layer{{Weights: [][]float32{{c.sign * wa}, {c.sign * wb}}, Biases: []float32{(1 - c.sign) * 1e-20}}}
				return sure(sure(mlp.NewModel(w)).Score(c.set))
			}
			first, second := score(1, 0), score(0, 1)
			comparisons := sure(mlp.Compare(first, second))
			if len(comparisons) != len(c.Metrics) || comparisons[0].Metric != c.leader {
				t.Fatalf("the comparisons are %+v", comparisons)
			}
			for _, got := range comparisons {
				what, want, d := string(got.Metric), c.Metrics[got.Metric], got.Differences[0]
				wantNear(t, what, got.Scores[0], want.Scores[0], 1e-9)
				wantNear(t, what, got.Scores[1], want.Scores[1], 1e-9)
				wantNear(t, what+" by name", second.Metric(got.Metric), want.Scores[1], 1e-9)
				wantNear(t, what+"'s difference", (d.Low+d.High)/2, want.Scores[1]-want.Scores[0], 1e-9)
				wantNear(t, what+"'s width over the bootstrap's", (d.High-d.Low)/(2*1.96*want.StandardError), 1, 0.07)
				if paired, ok := c.Paired[got.Metric]; ok {
					wantNear(t, what+"'s low end", d.Low, paired[0], 1e-9)
					wantNear(t, what+"'s high end", d.High, paired[1], 1e-9)
				}
			}
		})
	}
}

func TestOnlyEvaluationsOfTheSameRowsAreCompared(t *testing.T) {
	c := judged(t, "classes")
	m, set := unitOf(1, 0, mlp.Weights{}), c.set("0", "1")
	e := sure(m.Score(set))
	for want, other := range map[string]*mlp.Evaluation{
		"its task is regress":     sure(unitOf(1, 0, mlp.Weights{Task: data.Regress}).Score(c.set())),
		"on 2 rows, not 1000":     sure(m.Score(set.Subset([]int{0, 1}))),
		"the true answers differ": sure(m.Score(c.set("1", "0"))),
		"an evaluation is empty":  nil,
	} {
		_, err := mlp.Compare(e, other)
		wantErrorSaying(t, err, want)
	}
	if d := sure(mlp.Compare(e, e))[0].Differences[0]; d != (mlp.Difference{}) {
		t.Errorf("a model differs from itself by %+v", d)
	}
}

func TestRareClassesAreJudgedByTheOrderOfTheRows(t *testing.T) {
	c := judged(t, "classes")
	for _, class := range [][2]string{{"no", "yes"}, {"ok", "fraud"}} {
		sign, w := float32(1), mlp.Weights{Classes: slices.Sorted(slices.Values(class[:]))}
		if class[1] < class[0] {
			sign = -1
		}
		// It never names the rare class, so its accuracy is the baseline.
		w.Layers = []mlp.Layer{{Weights: [][]float32{{sign}, {0}}, Biases: []float32{-4 * sign}}}
		v := sure(sure(mlp.NewModel(w)).Score(c.set(class[:]...))).Verdict()
		if !v.Imbalanced || v.Poor() || v.Score != v.Baseline || v.Order.Class != class[1] {
			t.Fatalf("the verdict is %+v, %+v", v, v.Order)
		}
		wantNear(t, "the AUC", v.Order.ROCAUC, c.Metrics[mlp.MetricROCAUC].Scores[0], 1e-9)
		wantNear(t, "the average precision", v.Order.AveragePrecision, c.Metrics[mlp.MetricAveragePrecision].Scores[0], 1e-9)
		wantNear(t, "the AUC of luck", v.Order.LuckyROCAUC, c.Lucky, 1e-9)
		wantNear(t, "the prevalence", v.Order.Prevalence, 1-v.Baseline, 1e-9)
	}
}

func TestNoiseIsJudgedPoorNineteenTimesInTwenty(t *testing.T) {
	const rows, draws = 500, 400
	labels, passed := make([]int, rows), 0
	copy(labels, slices.Repeat([]int{1}, rows/20))
	m := sure(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: [][]float32{{1}}, Biases: []float32{-9}}}}))
	for seed := range uint64(draws) {
		if !sure(m.Score(sure(data.NewClassSet(normalValues(seed, rows), 1, labels)))).Verdict().Poor() {
			passed++
		}
	}
	if passed < 10 || passed > 32 { // the binomial's middle 99%
		t.Errorf("noise passed %d times in %d", passed, draws)
	}
}

func TestAQuantileIsJudgedByItsOwnLoss(t *testing.T) {
	c := judged(t, "values")
	v := sure(unitOf(1, 0, mlp.Weights{Task: data.Regress, Loss: mlp.QuantileLoss}).Score(c.set())).Verdict()
	wantNear(t, "the loss", v.Score, c.Metrics[mlp.MetricQuantileLoss].Scores[0], 1e-9)
	wantNear(t, "the baseline", v.Baseline, c.Constant, 1e-9)
	wantNear(t, "the share below", v.Below, 0.5, 0.08)
	if v.Poor() || !sure(unitOf(-1, 0, mlp.Weights{Task: data.Regress, Loss: mlp.QuantileLoss}).Score(c.set())).Verdict().Poor() {
		t.Error("a good model is poor, or a bad one is not")
	}
}

func TestEachGoalPicksScikitLearnsBestCutAndTheModelThenMakesIt(t *testing.T) {
	c := judged(t, "classes")
	for rare, s := range map[string]struct {
		model *mlp.Model
		set   *data.Set
	}{
		"yes":   {unitOf(1, 0, mlp.Weights{Classes: []string{"no", "yes"}}), c.set("no", "yes")},
		"fraud": {sure(unitOf(-1, 0, mlp.Weights{Classes: []string{"fraud", "ok"}}).WithPositive("fraud")), c.set("ok", "fraud")},
	} {
		cuts := sure(sure(s.model.Score(s.set)).Cuts())
		byRecall, _ := cuts.WithRecall(0.8)
		byPrecision, _ := cuts.WithPrecision(0.25)
		for goal, cut := range map[string]metrics.Cut{"cost": cuts.Cheapest(1, 20), "f1": cuts.BestF1(), "recall": byRecall, "precision": byPrecision} {
			if got := [2]int{cut.TruePositives, cut.FalsePositives}; got != c.Cuts[goal] {
				t.Errorf("for %s, the goal %s finds %v, not %v", rare, goal, got, c.Cuts[goal])
			}
		}
		for _, cut := range cuts {
			called := 0
			for _, p := range sure(sure(s.model.WithThreshold(cut.Threshold)).Score(s.set)).Predictions {
				if p.Class == rare {
					called++
				}
			}
			if called != cut.TruePositives+cut.FalsePositives {
				t.Fatalf("at %+v the model calls %d rows %s", cut, called, rare)
			}
		}
	}
}

func TestAMetricOfAnotherTaskIsUndefined(t *testing.T) {
	e := sure(unitOf(1, 0, mlp.Weights{Task: data.Regress}).Score(judged(t, "values").set()))
	_, err := e.Cuts()
	if wantErrorSaying(t, err, "a threshold needs the probabilities"); !math.IsNaN(e.Metric(mlp.MetricROCAUC)) || !math.IsNaN(e.Metric("none")) {
		t.Error("a regression has a ROC AUC")
	}
}
