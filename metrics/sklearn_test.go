package metrics_test

import (
	"encoding/json"
	"math"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp/metrics"
)

// A number is a recorded value: a JSON number, "NaN" or "Inf".
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	x, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	*n = number(x)
	return err
}

// recorded reads one group of the cases that testdata/record.py wrote.
func recorded[Case any](t *testing.T, group string) []Case {
	t.Helper()
	var groups map[string]json.RawMessage
	var cases []Case
	if err := json.Unmarshal(must(os.ReadFile("testdata/sklearn.json")), &groups); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(groups[group], &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no cases for %s: %v", group, err)
	}
	return cases
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func within(t *testing.T, tolerance float64, what string, got float64, recorded number) {
	t.Helper()
	want := float64(recorded)
	if got != want && (math.IsNaN(got) != math.IsNaN(want) || math.IsInf(want, 0) || math.Abs(got-want) > tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func near(t *testing.T, what string, got float64, want number) {
	t.Helper()
	within(t, 1e-12, what, got, want)
}

func allNear(t *testing.T, what string, got []float64, want []number) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
	for i := range got {
		near(t, what, got[i], want[i])
	}
}

type labelsCase struct {
	Name               string
	Truth, Predicted   []int
	Names              []string
	Reports            map[int]string
	Confusion          [][]int
	Accuracy, Balanced number
}

func (c labelsCase) checkReport(t *testing.T, report *metrics.Report) {
	t.Helper()
	for digits, want := range c.Reports {
		if got := report.Text(digits); got != want {
			t.Errorf("with %d digits:\n%s\nwant:\n%s", digits, got, want)
		}
	}
	near(t, "the report's accuracy", report.Accuracy, c.Accuracy)
}

func isOne(classes []int) []bool {
	out := make([]bool, len(classes))
	for i, class := range classes {
		out[i] = class == 1
	}
	return out
}

func TestClassScoresEqualScikitLearns(t *testing.T) {
	for _, c := range recorded[labelsCase](t, "labels") {
		t.Run(c.Name, func(t *testing.T) {
			c.checkReport(t, must(metrics.NewReport(c.Truth, c.Predicted, c.Names)))
			near(t, "accuracy", must(metrics.Accuracy(c.Truth, c.Predicted)), c.Accuracy)
			near(t, "balanced accuracy", must(metrics.BalancedAccuracy(c.Truth, c.Predicted)), c.Balanced)
			if got := must(metrics.NewConfusion(c.Truth, c.Predicted, c.Names)).Counts; !reflect.DeepEqual(got, c.Confusion) {
				t.Errorf("confusion = %v, want %v", got, c.Confusion)
			}
		})
	}
}

func TestMultiLabelReportEqualsScikitLearns(t *testing.T) {
	for _, c := range recorded[labelsCase](t, "multilabel") {
		t.Run(c.Name, func(t *testing.T) {
			c.checkReport(t, must(metrics.NewMultiLabelReport(isOne(c.Truth), isOne(c.Predicted), c.Names)))
		})
	}
}

type probabilitiesCase struct {
	Name                                    string
	Truth                                   []int
	Probabilities                           []float64
	Columns                                 int
	LogLoss, LogLoss32, CrossEntropy        number
	AUC, AveragePrecision, CalibrationError number
	TopK, Observed, Stated                  []number
	ROC, PrecisionRecall                    [3][]number
}

func (c probabilitiesCase) checkScores(t *testing.T, p []float64, columns int) {
	t.Helper()
	near(t, "log loss", must(metrics.LogLoss(c.Truth, p, columns)), c.LogLoss)
	near(t, "AUC", must(metrics.ROCAUC(c.Truth, p, columns)), c.AUC)
	near(t, "average precision", must(metrics.AveragePrecision(c.Truth, p, columns)), c.AveragePrecision)
	calibration := must(metrics.NewCalibration(c.Truth, p, columns, 10))
	var observed, stated []float64
	for _, bin := range calibration.Bins {
		observed, stated = append(observed, bin.Observed), append(stated, bin.Predicted)
	}
	allNear(t, "observed shares", observed, c.Observed)
	allNear(t, "mean probabilities", stated, c.Stated)
	near(t, "calibration error", calibration.ExpectedError, c.CalibrationError)
}

func TestProbabilityScoresEqualScikitLearns(t *testing.T) {
	for _, c := range recorded[probabilitiesCase](t, "probabilities") {
		t.Run(c.Name, func(t *testing.T) {
			c.checkScores(t, c.Probabilities, c.Columns)
			for i, want := range c.TopK {
				near(t, "top-k", must(metrics.TopKAccuracy(c.Truth, c.Probabilities, c.Columns, i+1)), want)
			}
			var targets []float64
			var narrow []float32
			for i, p := range c.Probabilities {
				target := 0.0
				if class := c.Truth[i/c.Columns]; c.Columns == 1 && class == 1 || c.Columns > 1 && class == i%c.Columns {
					target = 1
				}
				targets, narrow = append(targets, target), append(narrow, float32(p))
			}
			near(t, "cross-entropy", must(metrics.BinaryCrossEntropy(targets, c.Probabilities)), c.CrossEntropy)
			within(t, 1e-6, "float32 log loss", must(metrics.LogLoss(c.Truth, narrow, c.Columns)), c.LogLoss32)
		})
	}
}

func TestTwoClassCurvesEqualScikitLearns(t *testing.T) {
	for _, c := range recorded[probabilitiesCase](t, "probabilities") {
		if c.Columns > 1 {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			roc := must(metrics.NewROC(isOne(c.Truth), c.Probabilities))
			allNear(t, "false positive rate", roc.FalsePositiveRate, c.ROC[0])
			allNear(t, "true positive rate", roc.TruePositiveRate, c.ROC[1])
			allNear(t, "ROC thresholds", roc.Thresholds, c.ROC[2])
			curve := must(metrics.NewPrecisionRecall(isOne(c.Truth), c.Probabilities))
			allNear(t, "precision", curve.Precision, c.PrecisionRecall[0])
			allNear(t, "recall", curve.Recall, c.PrecisionRecall[1])
			allNear(t, "thresholds", curve.Thresholds, c.PrecisionRecall[2])

			var both []float64 // a column for each class gives the same scores
			for _, p := range c.Probabilities {
				both = append(both, 1-p, p)
			}
			c.checkScores(t, both, 2)
		})
	}
}

func TestRegressionScoresEqualScikitLearns(t *testing.T) {
	type regressionCase struct {
		Name                string
		Truth, Predicted    []float64
		Columns             int
		RMSE, MAE, R2, Norm number
	}
	for _, c := range recorded[regressionCase](t, "regression") {
		t.Run(c.Name, func(t *testing.T) {
			near(t, "RMSE", must(metrics.RMSE(c.Truth, c.Predicted, c.Columns)), c.RMSE)
			near(t, "MAE", must(metrics.MAE(c.Truth, c.Predicted, c.Columns)), c.MAE)
			near(t, "R²", must(metrics.R2(c.Truth, c.Predicted, c.Columns)), c.R2)
			near(t, "norm", must(metrics.ResidualNorm(c.Truth, c.Predicted)), c.Norm)
		})
	}
}
