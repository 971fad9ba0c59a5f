package report

import (
	"context"
	"errors"
	"html"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/format/csvfile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tableOf(text string) *data.Table { return must(csvfile.Read(strings.NewReader(text))) }

// linear returns the model whose sums are x·weights.
func linear(task data.Task, loss mlp.Loss, weights ...[]float32) *mlp.Model {
	return must(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: weights}}, Task: task, Loss: loss}))
}

// textOf returns a report's texts, with | between them.
func textOf(t *testing.T, m *mlp.Model, set *data.Set, o Options) string {
	var page strings.Builder
	must(0, Write(t.Context(), &page, m, set, o))
	return html.UnescapeString(regexp.MustCompile(`(\s*<[^>]*>\s*)+`).ReplaceAllString(page.String(), "|"))
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("the report lacks %q", part)
		}
	}
	if t.Failed() {
		_, body, _ := strings.Cut(text, "measured on")
		t.Log(body)
	}
}

func TestClassesAreScoredAndTheSurestMistakeComesFirst(t *testing.T) {
	// The model says 1 where x > 0. It is wrong on lines 5 and 6, with σ(0.5) and σ(3).
	set := must(tableOf("x,y\n-1.5,0\n1.5,1\n2.5,1\n0.5,0\n3,0\n").Classes("y"))
	text := textOf(t, linear(data.Classify, "", []float32{1}), set, Options{Notices: []string{"a notice"}, ClassNames: map[string]string{"1": "yes"}})
	holds(t, text, "|Accuracy|60.0%|3 of 5 rows right|Baseline|60.0%|", "no better than the baseline",
		"|0|1.000|0.333|0.500|3|yes|0.500|1.000|0.667|2|Macro average|0.750|0.667|0.583|5|",
		"|Confidence|x|6|0|yes|95.3%|3|5|0|yes|62.2%|0.5|", "|Confusion matrix|", "AUC 0.6667", "|Precision and recall|",
		"|Calibration|", "|Importance by column|", "no record of training", "|a notice|")
}

func TestARegressionShowsItsLargestErrors(t *testing.T) {
	set := must(tableOf("x,y\n1.5,3\n2.5,2\n3.5,11\n0.5,1\n").Values("y"))
	text := textOf(t, linear(data.Regress, "", []float32{2}), set, Options{})
	// The errors are 0, −3, 4 and 0; y has variance 15.6875.
	holds(t, text, "|RMSE|2.5|", "|Baseline|3.961|", "|MAE|1.75|", "|R²|0.6016|", "|x|4|11|7|4|3.5|3|2|5|-3|2.5|What", "|Residuals|")
}

func TestLabelsAreListedRowByRow(t *testing.T) {
	model := must(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: [][]float32{{1, -1}}}}, Task: data.Multilabel, Classes: []string{"p", "q"}}))
	set := must(tableOf("x,p,q\n1.5,1,0\n-2.5,0,1\n3.5,1,1\n-0.5,0,0\n").Labels("p", "q"))
	holds(t, textOf(t, model, set, Options{}), "|Accuracy|50.0%|2 of 4 rows right in every label|", "|Times true|", "|4|p, q|p|3.5|5|none|q|-0.5|", "|Average over rows|", "all labels")
}

func TestWhatCannotBeDrawnIsExplained(t *testing.T) {
	set := must(tableOf("x,y\n-1.5,0\n1.5,1\n").Classes("y"))
	holds(t, textOf(t, linear(data.Classify, mlp.PerceptronLoss, []float32{1}), set, Options{}),
		"Not drawn: a calibration curve needs probabilities", "There are none on these rows.")
}

func TestEveryColumnIsAccountedFor(t *testing.T) {
	const rows = "1,1.5,red,2024-01-05,a\n2,,blue,2024-02-07,b\n3,4.5,red,2024-03-09,a\n4,2.5,blue,2024-03-01,b\n"
	set := must(tableOf("id,size,colour,day,y\n" + rows).Classes("y"))
	model := must(mlp.Fit(t.Context(), set, mlp.Config{Hidden: []int{2}, Epochs: 3}))
	holds(t, textOf(t, model, set, Options{}), "|id|left out (an id", "|size|number; gaps filled in|1.5 to 4.5|1|",
		"|colour|category|blue, red|0|", "2024-01-05 to 2024-03-09", "|y|the target|a, b|", "flatters it", "|Loss during training|")
	holds(t, textOf(t, model, must(model.Set(tableOf(rows))), Options{}), "|column 1|left out", "|column 3|category|blue, red|")
}

func TestARangeKeepsItsDigits(t *testing.T) {
	set := must(tableOf("year,latitude,sales,y\n2009,51.5074,12345678,a\n2007,51.5012,0.5,b\n2009,51.503,3,a\n").Classes("y"))
	model := must(mlp.Fit(t.Context(), set, mlp.Config{Hidden: []int{2}, Epochs: 1}))
	holds(t, textOf(t, model, set, Options{}), "|2007 to 2009|", "|51.5012 to 51.5074|", "|0.5 to 12345678|")
}

func TestRowsThatAreImagesAreShownAsImages(t *testing.T) {
	digits := must(example.Load("digits", 0, 0))
	model := must(mlp.Fit(t.Context(), digits, mlp.Config{Hidden: []int{}, Epochs: 1}))
	few := digits.Subset(must(digits.HoldOut(0.03, 0)).Test)
	holds(t, textOf(t, model, few, Options{}), "true class → prediction", "when a pixel is shuffled")
}

func TestAnInterruptedReportIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m, set := linear(data.Classify, "", []float32{1}, []float32{1}), must(example.Load("or", 0, 0))
	if err := Write(ctx, io.Discard, m, set, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
