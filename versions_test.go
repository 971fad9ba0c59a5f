package mlp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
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

func recordedAnswers(t *testing.T) (byFile map[string][]recordedAnswer) {
	t.Helper()
	if err := json.Unmarshal(sure(os.ReadFile("testdata/versions.json")), &byFile); err != nil || len(byFile) == 0 {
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

func TestStoredFilesPredictAsTheirDocumentationSays(t *testing.T) {
	var all []byte
	for name, answers := range recordedAnswers(t) {
		file := sure(os.ReadFile("testdata/" + name))
		model := sure(mlp.Load(bytes.NewReader(file)))
		wantAnswers(t, model, answers, 1e-5)
		if all = append(all, file...); !bytes.Equal(fileOf(model), file) {
			t.Errorf("saving %s no longer gives the bytes that Python's safetensors opened", name)
		}
	}
	for _, feature := range strings.Fields(`categories pooled periods ramp_means clip mark_missing poly threshold mean decimal dates
		embedding text nominal later trend contrasts log summary intervals`) {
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
	wantAnswers(t, sure(finished(t, trainer).WithThreshold(0.3)), recordedAnswers(t)[name], 1e-4)
}

// The default recipe has changed since, and the run must go on with its own.
func TestAVersion1CheckpointResumesUnderTodaysAuto(t *testing.T) {
	table := sure(csvfile.Read(bytes.NewReader(sure(os.ReadFile("testdata/version1.csv"))), csvfile.With(data.Options{Drop: []string{"price", "visits"}})))
	set := sure(table.Classes("sold"))
	c := sure(mlp.Auto(set).Override(mlp.Config{Hidden: []int{4}}))
	got := finished(t, resumed(t, sure(os.ReadFile("testdata/version1-auto.checkpoint")), set, c))
	wantSameWeights(t, got, sure(mlp.Load(bytes.NewReader(sure(os.ReadFile("testdata/version1-auto.mlp"))))))
}

func TestAVersion2CheckpointEndsWithTheVersion2Model(t *testing.T) {
	want := sure(mlp.Load(bytes.NewReader(sure(os.ReadFile("testdata/version2.mlp")))))
	table := sure(csvfile.Read(bytes.NewReader(sure(os.ReadFile("testdata/version2.csv"))), csvfile.With(data.Options{Drop: []string{"sales"}})))
	trainer := resumed(t, sure(os.ReadFile("testdata/version2.checkpoint")), sure(table.Classes("liked")), want.Config())
	wantAnswers(t, finished(t, trainer), recordedAnswers(t)["version2.mlp"], 1e-4)
}
