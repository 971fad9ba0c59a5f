package docs_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/datafile"
)

// bookings has a class that follows from its dates, and cells that pandas would take otherwise than mlp.
func bookings() string {
	text := "booked,stay,region,nights,cancelled\n"
	for i := range 200 {
		booked, stay := time.Unix(1.7e9+int64(i)*200_000, 0).UTC(), time.Unix(1.7e9+int64(i*37%200)*86400, 0).UTC()
		cells := []string{
			booked.Format(time.DateTime), stay.Format("02/01/2006"), []string{"NA", "EU", ""}[i%3], fmt.Sprint(1 + i%5),
			fmt.Sprint((i < 100) != (stay.Month() < 4)),
		}
		if i%17 == 16 {
			cells[i%2], cells[3] = "", "NA"
		}
		text += strings.Join(cells, ",") + "\n"
	}
	return text
}

func TestThePythonForONNXPredictsAsMlpDoes(t *testing.T) {
	python := os.Getenv("MLP_TEST_PANDAS_PYTHON")
	if python == "" {
		t.Skip("MLP_TEST_PANDAS_PYTHON names no Python that has pandas and onnxruntime")
	}
	folder := t.TempDir()
	rows := filepath.Join(folder, "sales.csv")
	must(0, os.WriteFile(rows, []byte(bookings()), 0o600))
	for _, command := range []string{"mlp train sales.csv -o churn.mlp --epochs 20", "mlp export churn.mlp -o churn.onnx"} {
		if output, err := run(t.Context(), folder, strings.Fields(command)); err != nil {
			t.Fatal(output)
		}
	}
	script := exec.CommandContext(t.Context(), python, "-c", blocks("onnx.md", "python")[0].code+"\nprint(probabilities[:, 1].tolist())")
	script.Dir, script.Stderr = folder, t.Output()
	var got []float64
	must(0, json.Unmarshal(must(script.Output()), &got))

	file := must(os.Open(filepath.Join(folder, "churn.mlp")))
	defer func() { _ = file.Close() }()
	m := must(mlp.Load(file))
	want, _, err := m.PredictTable(must(datafile.ReadSet(rows, datafile.Options{})).Inputs())
	if err != nil || len(got) != len(want) || len(m.Columns()) != 4 {
		t.Fatalf("%d answers for %d rows, from the columns %q: %v", len(got), len(want), m.Columns(), err)
	}
	for row, p := range want {
		if !(math.Abs(got[row]-p.Probabilities[1]) < 1e-4) {
			t.Fatalf("row %d has the probability %v, want %v", row, got[row], p.Probabilities[1])
		}
	}
}
