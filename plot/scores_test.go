package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/metrics"
	"github.com/mlp/mlp/study"
)

// stating returns rows for which unit(0, 1) gives these probabilities.
func stating(probabilities []float64, labels ...int) *data.Set {
	var logits []float32
	for _, p := range probabilities {
		logits = append(logits, float32(math.Log(p/(1-p))))
	}
	return must(data.NewClassSet(logits, 1, labels))
}

func TestThePrecisionRecallCurveEnclosesTheAveragePrecision(t *testing.T) {
	// From the top the rows are right, wrong, right, wrong: AP = ½·1 + ½·⅔.
	scores := []float64{0.1, 0.4, 0.35, 0.8}
	recordOf(must(PrecisionRecall(unit(0, 1), stating(scores, 0, 0, 1, 1)))).says(t, "1|AP 0.8333")
	steps, area := staircase(must(metrics.NewPrecisionRecall([]bool{false, false, true, true}, scores))), 0.0
	for i, q := range steps[1:] {
		area += (steps[i].x - q.x) * (steps[i].y + q.y) / 2
	}
	if math.Abs(area-5.0/6) > 1e-12 {
		t.Errorf("the area under the line is %v", area)
	}
}

func TestCalibrationPutsEachBinAtTheShareThatCameTrue(t *testing.T) {
	// 0.25 comes true once in four, as it should; 0.75 never does.
	f := must(Calibration(unit(0, 1), stating([]float64{0.25, 0.25, 0.25, 0.25, 0.75}, 1, 0, 0, 0, 0)))
	if !strings.Contains(f.note, "expected error 0.150") {
		t.Errorf("the note is %q", f.note)
	}
	discs := recordOf(f).marks[blue]
	if len(discs) != 2 || math.Abs((discs[1].y-discs[0].y)/(discs[1].x-discs[0].x)-0.25/0.5) > 1e-4 {
		t.Errorf("the discs are at %v", discs)
	}
}

func TestAResidualIsTheTruthLessThePrediction(t *testing.T) {
	double := must(mlp.NewModel(mlp.Weights{Layers: unit(0, 2).Layers(), Task: data.Regress}))
	f := must(Residuals(double, must(data.NewValueSet([]float32{1, 2, 3}, 1, []float32{2, 4, 9}))))
	r := recordOf(f)
	zero, above := r.lines[red][1][0].y, 0
	for _, p := range r.marks[blue][3:] {
		if p.y < zero-1 {
			above++
		} else if math.Abs(p.y-zero) > 1e-6 {
			t.Errorf("an exact prediction is at %v, off the line at %v", p.y, zero)
		}
	}
	if above != 1 || !strings.Contains(f.note, "RMSE 1.732") || r.extent != [2]span{{0, f.width, true}, {0, f.height, true}} {
		t.Errorf("%d above the line; the note is %q; it covers %v", above, f.note, r.extent)
	}
}

func TestImportanceBarsAreToScaleOnBothSidesOfZero(t *testing.T) {
	rise := func(name string, mean float64) study.ColumnImportance {
		return study.ColumnImportance{Column: name, Loss: study.Summary{Mean: mean, Deviation: 0.1}}
	}
	f := must(Importance(unit(0, 1, 1), []study.ColumnImportance{rise("<b>", 3), rise("b", -1)}))
	r := recordOf(f)
	r.says(t, "<b>|3|b|−1")
	zero, bars := r.lines[framePen.colour][0][0].x, r.marks[blue]
	if ratio := (bars[0].x - zero) / (bars[1].x - zero); math.Abs(ratio+3) > 1e-9 {
		t.Errorf("the bars are as %v to 1", ratio)
	}
	textsOf(t, svgOf(f))
}

func TestThePixelThatMattersIsDarkInItsPlace(t *testing.T) {
	columns := []study.ColumnImportance{{Column: "column 2", Loss: study.Summary{Mean: 0.5}}}
	img := recordOf(must(Importance(unit(0, 1, 1, 1, 1), columns, ImageSize(2, 2), ColumnMajor(true)))).images[0]
	if want := []uint8{0, 0, rampSteps, 0}; !slices.Equal(img.Pix, want) {
		t.Errorf("the shades are %v, not %v", img.Pix, want)
	}
}

func TestScoresThatCannotBeDrawnAreErrorsThatSayWhy(t *testing.T) {
	failure := func(_ *Figure, err error) error { return err }
	set := stating([]float64{0.2, 0.7}, 0, 1)
	perceptron := must(mlp.NewModel(mlp.Weights{Layers: unit(0, 1).Layers(), Loss: mlp.PerceptronLoss}))
	for want, err := range map[string]error{
		"needs probabilities":        failure(Calibration(perceptron, set)),
		"rows of the positive class": failure(PrecisionRecall(perceptron, set.Subset([]int{0}))),
		"predicts numbers":           failure(Residuals(perceptron, set)),
		"no columns":                 failure(Importance(perceptron, nil)),
		"not a finite number":        failure(Importance(unit(0, 1, 1), []study.ColumnImportance{{Loss: study.Summary{Mean: math.NaN()}}})),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
