package mlp_test

import (
	"bytes"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/metrics"
)

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// linearModel has a unit for each class, and random weights.
func linearModel(inputs, classes int) *mlp.Model {
	weights := slices.Collect(slices.Chunk(normalValues(7, inputs*classes), classes))
	return sure(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: weights}}}))
}

func TestScoringManyClassesDoesNotHoldRowsTimesClasses(t *testing.T) {
	const rows, classes = 3000, 3000 // more logits than are kept
	set, model := noiseSet(1, rows, 4, classes), linearModel(4, classes)
	before := liveBytes()
	e := sure(model.Score(set))
	most, loss := liveBytes(), 0.0
	for row, p := range e.All() {
		if loss -= math.Log(p.Probabilities[e.Truth[row]]) / rows; row == rows-1 {
			most = max(most, liveBytes())
		}
	}
	if held := most - before; held > rows*classes*2 {
		t.Errorf("scoring holds %d bytes", held)
	}
	wantNear(t, "the loss", e.Loss, loss, 1e-9)
}

func TestARankingIsThatOfTheWholeMatrixOfProbabilities(t *testing.T) {
	for _, classes := range []int{2, 5} {
		e := sure(linearModel(4, classes).Evaluate(noiseSet(2, 300, 4, classes)))
		var probabilities []float64
		for _, p := range e.Predictions {
			probabilities = append(probabilities, p.Probabilities...)
		}
		got := e.Ranking(2)
		wantNear(t, "log loss", got.LogLoss, sure(metrics.LogLoss(e.Truth, probabilities, classes)), 1e-12)
		wantNear(t, "ROC AUC", got.ROCAUC, sure(metrics.ROCAUC(e.Truth, probabilities, classes)), 1e-12)
		wantNear(t, "average precision", got.AveragePrecision, sure(metrics.AveragePrecision(e.Truth, probabilities, classes)), 1e-12)
		wantNear(t, "top 2", got.TopKAccuracy, sure(metrics.TopKAccuracy(e.Truth, probabilities, classes, 2)), 1e-12)
	}
}

func TestAMemberOfAnEnsembleIsOneNetwork(t *testing.T) {
	ensemble := fitted(t, irisSet(), mlp.Config{Ensemble: 2, Epochs: 1})
	for _, member := range sure(ensemble.Members()) {
		if got := sure(mlp.Load(bytes.NewReader(fileOf(member)))).Config().Ensemble; got != 1 || member.Config().Ensemble != 1 {
			t.Errorf("a member's Ensemble is %d, and %d from its file", member.Config().Ensemble, got)
		}
	}
	if got := ensemble.Config().Ensemble; got != 2 {
		t.Errorf("the ensemble's own is %d", got)
	}
}

func TestClassesAreRenamedInACopy(t *testing.T) {
	model := linearModel(1, 2)
	renamed := sure(model.WithClasses("no", "yes"))
	if got := sure(renamed.PredictRecord(map[string]any{"column 1": 1})); got.Class != []string{"no", "yes"}[got.Index] || model.Classes()[0] != "0" {
		t.Errorf("got %+v, and the original has %q", got, model.Classes())
	}
	_, err := model.WithClasses("only")
	wantErrorSaying(t, err, "1 names for the model's 2 classes")
	_, err = model.WithClasses("same", "same")
	wantErrorSaying(t, err, "the same name")
}

func TestAThresholdIsReadBackForThePositiveClass(t *testing.T) {
	model := linearModel(1, 2)
	first := sure(sure(model.WithPositive("0")).WithThreshold(0.1))
	got := []float64{model.Threshold(), sure(model.WithThreshold(0.3)).Threshold(), first.Threshold(), linearModel(1, 3).Threshold()}
	if want := []float64{0.5, 0.3, 0.1, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
