package mlp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
)

// A recordedAnswer is what Python made of a file, going by docs/model-format.md alone.
type recordedAnswer struct {
	Record                map[string]any
	Class                 string
	Probabilities, Values []float64
}

func version1Answers(t *testing.T) (byFile map[string][]recordedAnswer) {
	t.Helper()
	if err := json.Unmarshal(sure(os.ReadFile("testdata/version1.json")), &byFile); err != nil || len(byFile) == 0 {
		t.Fatalf("there are %d files: %v", len(byFile), err)
	}
	return byFile
}

func wantAnswers(t *testing.T, model *mlp.Model, answers []recordedAnswer, tolerance float64) {
	t.Helper()
	for _, want := range answers {
		got := sure(model.PredictRecord(want.Record))
		numbers := slices.Concat(got.Probabilities, got.Values)
		for i, x := range slices.Concat(want.Probabilities, want.Values) {
			wantNear(t, fmt.Sprint("an answer for ", want.Record), numbers[i], x, tolerance)
		}
		if got.Class != want.Class {
			t.Errorf("the class of %v is %q, want %q", want.Record, got.Class, want.Class)
		}
	}
}

func TestVersion1FilesPredictAsTheirDocumentationSays(t *testing.T) {
	var all []byte
	for name, answers := range version1Answers(t) {
		file := sure(os.ReadFile("testdata/" + name))
		model := sure(mlp.Load(bytes.NewReader(file)))
		wantAnswers(t, model, answers, 1e-5)
		if all = append(all, file...); !bytes.Equal(fileOf(model), file) {
			t.Errorf("saving %s no longer gives the bytes that Python's safetensors opened", name)
		}
	}
	for _, feature := range []string{"categories", "pooled", "periods", "ramp_means", "clip", "mark_missing", "poly", "threshold", "mean", "decimal", "dates"} {
		if !bytes.Contains(all, []byte(`\"`+feature+`\":`)) {
			t.Errorf("no file has %q", feature)
		}
	}
}

func TestAVersion1CheckpointEndsWithTheVersion1Model(t *testing.T) {
	const name = "version1-binary.mlp"
	want := sure(mlp.Load(bytes.NewReader(sure(os.ReadFile("testdata/" + name)))))
	table := sure(csvfile.Read(bytes.NewReader(sure(os.ReadFile("testdata/version1.csv"))), csvfile.With(data.Options{Drop: []string{"price", "visits"}})))
	trainer := resumed(t, sure(os.ReadFile("testdata/version1.checkpoint")), sure(table.Classes("sold")), want.Config())
	if done := len(sure(trainer.Model()).History().Loss); done != 3 {
		t.Errorf("it resumes after epoch %d", done)
	}
	wantAnswers(t, sure(finished(t, trainer).WithThreshold(0.3)), version1Answers(t)[name], 1e-4)
}
