package exchange_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/exchange"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/tabular"
)

var formats = []exchange.Format{exchange.MAT, exchange.NPZ, exchange.JSON, exchange.Safetensors}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A trained model comes with raw rows to try it on.
type trained struct {
	name  string
	model *mlp.Model
	rows  []float32
}

func fit(t *testing.T, set *data.Set, c mlp.Config) *mlp.Model {
	t.Helper()
	c.Epochs = 20
	m, err := mlp.Fit(t.Context(), set, c)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// sales has inputs and targets far from zero and from each other's scale.
func sales() *data.Table {
	var text strings.Builder
	text.WriteString("units,year,price,margin,large,early\n")
	for i := range 60 {
		fmt.Fprintf(&text, "%d,%d,%g,%g,%d,%d\n", i*7%11, 1990+i%23, 250+float64(i*i%37)*12.5, -3+float64(i%5)/100, i%3/2, i%2)
	}
	return must(csvfile.Read(strings.NewReader(text.String())))
}

func everyKindOfModel(t *testing.T) (all []trained) {
	iris, moons := must(example.Load("iris", 0, 0)), must(example.Load("moons", 60, 0))
	for _, c := range []struct {
		name   string
		set    *data.Set
		config mlp.Config
	}{
		{"softmax", iris, mlp.Config{Hidden: []int{7, 5}, Rate: 0.05}},
		{"course", iris, mlp.Config{Hidden: []int{5}, Activation: mlp.Sigmoid, Loss: mlp.SigmoidLoss, Rate: 0.05}},
		{"no-bias", iris, mlp.Config{Hidden: []int{6}, NoBias: true, Loss: mlp.SquaredLoss, Scale: mlp.ScaleMinMax}},
		{"ensemble", iris, mlp.Config{Hidden: []int{6, 5, 3}, Activation: mlp.Tanh, Ensemble: 3, LearnScale: true}},
		{"linear-ensemble", moons, mlp.Config{Hidden: []int{}, Ensemble: 2}},
		{"values", must(sales().Values("price", "margin")), mlp.Config{Hidden: []int{8}, Ensemble: 2}},
		{"values-no-bias", must(sales().Values("price")), mlp.Config{Hidden: []int{8}, NoBias: true}},
		{"counts", must(sales().Values("units")), mlp.Config{Hidden: []int{4}, Loss: mlp.PoissonLoss}},
		{"labels", must(sales().Labels("large", "early")), mlp.Config{Hidden: []int{4}}},
	} {
		m, table := fit(t, c.set, c.config), c.set.Inputs()
		var rows []float32
		for row := 0; row < table.Rows(); row += 7 {
			for _, column := range tabular.Of(table).Match(m.Columns()) {
				var x float32
				must(fmt.Sscan(table.Text(row, column), &x))
				rows = append(rows, x)
			}
		}
		all = append(all, trained{c.name, m, rows})
	}
	return all
}

func predict(t *testing.T, m *mlp.Model, rows []float32) []float32 {
	t.Helper()
	out := make([]float32, len(rows)/len(m.Columns())*m.Outputs())
	if err := m.Predict(out, rows); err != nil {
		t.Fatal(err)
	}
	return out
}

// agree allows for float32 sums over columns some hundreds of spreads from zero.
func agree(t *testing.T, name string, got, want []float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-4*max(1, math.Abs(float64(b))) }) {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func exported(t testing.TB, m *mlp.Model, format exchange.Format) *bytes.Buffer {
	t.Helper()
	var file bytes.Buffer
	if _, err := exchange.Export(&file, format, m); err != nil {
		t.Fatal(err)
	}
	return &file
}

func roundTrip(t *testing.T, m *mlp.Model, format exchange.Format) *mlp.Model {
	t.Helper()
	back, notices, err := exchange.Import(exported(t, m, format), format, exchange.Options{})
	if err != nil || len(notices) > 0 {
		t.Fatalf("%s: %v, notices %q", format, err, notices)
	}
	return back
}

func TestAnExportImportsWithNoOptionsAndPredictsTheSame(t *testing.T) {
	for _, c := range everyKindOfModel(t) {
		c.rows[0] = float32(math.NaN()) // a missing number keeps its stand-in
		for _, format := range formats {
			back := roundTrip(t, c.model, format)
			agree(t, c.name+string(format), predict(t, back, c.rows), predict(t, c.model, c.rows))
			about := func(m *mlp.Model) string {
				return fmt.Sprint(m.Task(), m.Loss(), m.Classes(), m.Columns(), m.Targets())
			}
			if about(back) != about(c.model) {
				t.Errorf("%s%s: got %s, want %s", c.name, format, about(back), about(c.model))
			}
		}
	}
}

func TestAnExportKeepsItsThresholdAndFindsColumnsWithNoHeader(t *testing.T) {
	var text strings.Builder
	for i := range 40 { // a label, a constant that is left out, and two inputs
		fmt.Fprintf(&text, "%d,5,%g,%d\n", i%2, float64(i%2)+float64(i%7)/4, i*i%13)
	}
	table := must(csvfile.Read(strings.NewReader(text.String())))
	plain := fit(t, must(table.Classes("1")), mlp.Config{Hidden: []int{}, Rate: 0.1})
	answers := func(m *mlp.Model) string {
		e := must(m.Evaluate(must(m.Set(table))))
		return fmt.Sprint(e.Truth, e.Report)
	}
	strict := must(plain.WithThreshold(0.9))
	if answers(strict) == answers(plain) {
		t.Fatal("the threshold changes nothing")
	}
	for _, format := range formats {
		if got := answers(roundTrip(t, strict, format)); got != answers(strict) {
			t.Errorf("%s: got %s, want %s", format, got, answers(strict))
		}
	}
}

func TestLayersKeepActivationsOfTheirOwn(t *testing.T) {
	layer := func(a mlp.Activation) mlp.Layer { return mlp.Layer{Weights: [][]float32{{-2}}, Activation: a} }
	m := must(mlp.NewModel(mlp.Weights{Task: data.Regress, Layers: []mlp.Layer{layer(mlp.Tanh), layer(mlp.ReLU), layer(mlp.Sigmoid)}}))
	for _, format := range formats {
		want := 1 / (1 + math.Exp(4*math.Tanh(1)))
		agree(t, string(format), predict(t, roundTrip(t, m, format), []float32{0.5, -1}), []float32{float32(want), 0.5})
	}
}

func TestWhatCannotBeFoldedIsRefusedByName(t *testing.T) {
	iris := must(example.Load("iris", 0, 0))
	table := func(cells ...string) *data.Set {
		text := "x,y\n" + strings.Repeat(strings.Join(cells, ",a\n")+",b\n", 5)
		return must(must(csvfile.Read(strings.NewReader(text))).Classes("y"))
	}
	for want, m := range map[string]*mlp.Model{
		"the soft clipping of column":    fit(t, iris, mlp.Config{Scale: mlp.ScaleRobust}),
		"the ramps of column":            fit(t, iris, mlp.Config{Scale: mlp.ScaleRamps}),
		"Config.Poly = 2":                fit(t, iris, mlp.Config{Poly: 2}),
		`one-hot encoding of column "x"`: fit(t, table("red", "green"), mlp.Config{}),
		`was-missing input of column`:    fit(t, table("1", "", "3"), mlp.Config{}),
		`the centring of "x"`:            fit(t, table("1700000000", "1700000060"), mlp.Config{}),
		"the ensemble of 70":             fit(t, table("1", "2"), mlp.Config{Hidden: []int{64, 64}, Ensemble: 70}),
	} {
		for _, format := range formats {
			var file bytes.Buffer
			_, err := exchange.Export(&file, format, m)
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), ".onnx") || file.Len() > 0 {
				t.Errorf("%s: wrote %d bytes with the error %v, want %q", format, file.Len(), err, want)
			}
		}
	}
}

// predictsTheSame runs a command on exported files. It prints a JSON list for each.
func predictsTheSame(t *testing.T, command []string, formats ...exchange.Format) {
	var want [][]float32
	folder, first := t.TempDir(), len(command)
	for _, c := range everyKindOfModel(t) {
		var rows []byte
		for row := range slices.Chunk(c.rows, len(c.model.Columns())) {
			rows = fmt.Appendln(rows, strings.Trim(fmt.Sprint(row), "[]"))
		}
		for _, format := range formats {
			path := filepath.Join(folder, c.name+string(format))
			must(0, os.WriteFile(path, exported(t, c.model, format).Bytes(), 0o600))
			must(0, os.WriteFile(path+".rows", rows, 0o600))
			command, want = append(command, path), append(want, predict(t, c.model, c.rows))
		}
	}
	var complaints bytes.Buffer
	program := exec.CommandContext(t.Context(), command[0], command[1:]...)
	program.Stderr = &complaints
	output, err := program.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	lines := json.NewDecoder(bytes.NewReader(output))
	for i := range want {
		var got []float32
		must(0, lines.Decode(&got))
		agree(t, command[first+i], got, want[i])
	}
}

// python returns the command that runs a script, which needs the given package.
func python(t *testing.T, needed, script string) []string {
	const find = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
	for _, program := range filepath.SplitList(os.Getenv("MLP_TEST_PYTHON")) {
		if exec.CommandContext(t.Context(), program, "-c", find, needed).Run() == nil {
			return []string{program, filepath.Join("testdata", script)}
		}
	}
	t.Skipf("MLP_TEST_PYTHON names no Python that has %s", needed)
	return nil
}

func TestSciPyPredictsTheSame(t *testing.T) {
	predictsTheSame(t, python(t, "scipy", "predict_numpy.py"), exchange.MAT, exchange.NPZ)
}

func TestPyTorchPredictsTheSame(t *testing.T) {
	predictsTheSame(t, python(t, "torch", "predict_torch.py"), exchange.Safetensors)
}

func TestOctavePredictsTheSame(t *testing.T) {
	if _, err := exec.LookPath("octave"); err != nil {
		t.Skip("octave is not on the PATH")
	}
	predictsTheSame(t, []string{"octave", "--no-gui", "--norc", "--no-history", filepath.Join("testdata", "predict.m")}, exchange.MAT)
}
