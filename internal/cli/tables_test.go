package cli

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/testfiles"
)

func TestEveryRealTableTrainsWithAtMostATarget(t *testing.T) {
	targets := map[string]string{
		"covertype_kaggle_train.csv": "Cover_Type", "letter-recognition.data": "1", "california_housing.csv": "median_house_value",
		"penguins.csv": "species", "penguins_raw.csv": "Species",
	}
	files, err := os.ReadDir(testfiles.Path(t, "tables"))
	if err != nil || len(files) == 0 {
		t.Fatalf("there are no tables: %v", err)
	}
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			table, model := testfiles.Path(t, "tables/"+file.Name()), filepath.Join(t.TempDir(), "m.mlp")
			args := []string{"train", table, "-o", model, "--hidden", "32", "--epochs", "6"} // a short run
			if target, ok := targets[file.Name()]; ok {
				args = append(args, "--target", target)
			}
			mlpOK(t, args...)
			var score struct {
				Rows                     int
				Accuracy, RMSE, Baseline float64
			}
			if err := json.Unmarshal([]byte(mlpOK(t, "eval", model, table, "--json")), &score); err != nil {
				t.Fatal(err)
			}
			if beaten := score.Accuracy > score.Baseline || score.RMSE > 0 && score.RMSE < score.Baseline; !beaten {
				t.Errorf("the model is no better than the baseline: %+v", score)
			}
			if lines := strings.Count(mlpOK(t, "predict", model, table), "\n"); lines != score.Rows+1 {
				t.Errorf("%d rows gave %d lines of predictions", score.Rows, lines)
			}
		})
	}
}

func TestReorderedPenguinsGetTheSamePredictions(t *testing.T) {
	table, dir := testfiles.Path(t, "tables/penguins.csv"), t.TempDir()
	model, reversed := filepath.Join(dir, "m.mlp"), filepath.Join(dir, "reversed.csv")
	rows, err := csv.NewReader(strings.NewReader(readFile(t, table))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, row := range rows {
		slices.Reverse(row)
		text.WriteString(strings.Join(row, ",") + "\n")
	}
	writeFile(t, reversed, text.String())
	mlpOK(t, "train", table, "--target", "species", "--epochs", "5", "-o", model)
	if mlpOK(t, "predict", model, table, "--proba") != mlpOK(t, "predict", model, reversed, "--proba") {
		t.Error("the predictions differ")
	}
}
