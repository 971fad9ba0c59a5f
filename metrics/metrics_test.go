package metrics_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/metrics"
)

func failure[T any](_ T, err error) error { return err }

func TestBadInputIsAnErrorThatNamesTheCause(t *testing.T) {
	two, names, p := []int{0, 1}, []string{"a", "b"}, []float64{0.2, 0.8}
	nan := []float64{0.5, math.NaN()}
	many := make([]int, 5000)
	for i := range many {
		many[i] = i
	}
	for _, c := range []struct {
		err  error
		want string
	}{
		{failure(metrics.Accuracy(two, []int{0})), "2 true values but 1 predictions"},
		{failure(metrics.BalancedAccuracy(nil, nil)), "no rows"},
		{failure(metrics.NewReport(two, []int{0, 2}, names)), "prediction at index 1 is class 2"},
		{failure(metrics.NewConfusion([]int{-1, 0}, two, names)), "truth at index 0 is class -1"},
		{failure(metrics.NewConfusion(many, many, make([]string, len(many)))), "5000 classes"},
		{failure(metrics.NewMultiLabelReport(make([]bool, 3), make([]bool, 3), names)), "rows of 2 columns"},
		{failure(metrics.NewMultiLabelReport(make([]bool, 3), make([]bool, 3), nil)), "rows of 0 columns"},
		{failure(metrics.TopKAccuracy(two, p, 1, 0)), "k of 1 or more"},
		{failure(metrics.TopKAccuracy(two, p, 2, 1)), "2 scores do not make 2 rows of 2"},
		{failure(metrics.LogLoss(two, []float32{0, 1.5}, 1)), "1.5, outside 0 to 1"},
		{failure(metrics.LogLoss([]int{0, 2}, p, 1)), "class 2"},
		{failure(metrics.BinaryCrossEntropy([]float64{-1, 1}, p)), "target at index 0"},
		{failure(metrics.BinaryCrossEntropy(p, nan)), "NaN"},
		{failure(metrics.NewCalibration(two, p, 1, 0)), "bins, not 0"},
		{failure(metrics.ROCAUC(two, nan, 1)), "NaN"},
		{failure(metrics.AveragePrecision(two, p, 0)), "0 columns"},
		{failure(metrics.NewROC([]bool{true}, p)), "1 true values but 2"},
		{failure(metrics.NewPrecisionRecall([]bool{true, false}, nan)), "NaN"},
		{failure(metrics.RMSE(p, []float64{0, math.Inf(1)}, 1)), "+Inf"},
		{failure(metrics.MAE(nan, p, 1)), "true value at index 1"},
		{failure(metrics.R2(p, p, -1)), "-1 columns"},
		{failure(metrics.ResidualNorm(p, nil)), "0 predictions"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", c.err, c.want)
		}
	}
}

func TestControlCodesInNamesAreEscaped(t *testing.T) {
	classes, names := []int{0, 1}, []string{"\x1b[2J", "two\nlines"}
	report := must(metrics.NewReport(classes, classes, names))
	for _, text := range []string{report.String(), must(metrics.NewConfusion(classes, classes, names)).String()} {
		if strings.Contains(text, "\x1b") || !strings.Contains(text, `\x1b[2J`) || !strings.Contains(text, `two\nlines`) {
			t.Errorf("names are not escaped in %q", text)
		}
	}
	if report.Classes[0].Name != names[0] {
		t.Errorf("the report itself holds %q, want the name as given", report.Classes[0].Name)
	}
}

func TestNeverPredictedNamesOnlyClassesThatOccur(t *testing.T) {
	report := must(metrics.NewReport([]int{0, 1, 1}, []int{0, 0, 2}, []string{"found", "missed", "invented", "absent"}))
	if got := report.NeverPredicted(); !slices.Equal(got, []string{"missed"}) {
		t.Errorf("got %q", got)
	}
}

// The mean of three times 0.1 is not 0.1 in float64.
func TestRoundingGivesAConstantTargetNoSpread(t *testing.T) {
	if got := must(metrics.R2([]float64{0.1, 0.1, 0.1}, []float64{0.2, 0.1, 0.1}, 1)); got != 0 {
		t.Errorf("R² = %v, want 0", got)
	}
}

func TestTheConfusionMatrixAlignsWideAndCombiningCharacters(t *testing.T) {
	c, err := metrics.NewConfusion([]int{0, 1}, []int{0, 1}, []string{"猫", "e\u0301"})
	if err != nil {
		t.Fatal(err)
	}
	want := "true \\ predicted  猫  e\u0301\n" +
		"              猫   1  0\n" +
		"               e\u0301   0  1\n"
	if c.String() != want {
		t.Errorf("got\n%s\nwant\n%s", c, want)
	}
}
