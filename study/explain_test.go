package study_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/study"
)

// recordedCase is a network, with what testdata/explain.py found of it.
type recordedCase struct {
	mlp.Weights
	Base, Deviation         float64
	Shapley, FlagDependence [][]float64
}

func recordedCases() (*data.Table, []recordedCase) {
	var record struct {
		Rows  []float64
		Cases []recordedCase
	}
	must(0, json.Unmarshal(must(os.ReadFile("testdata/explain.json")), &record))
	return must(data.FromRows(record.Rows, 6)), record.Cases
}

func explain(m *mlp.Model, table *data.Table, o study.ExplainOptions) []study.Explanation {
	explanations, _, err := must(study.NewExplainer(m, o)).Explain(context.Background(), table)
	return must(explanations, err)
}

func firstRows(table *data.Table, n int) *data.Table {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return table.Subset(rows)
}

// wantShapley takes its tolerances, for the mean error and the worst, in standard deviations of the output.
func wantShapley(t *testing.T, got []study.Explanation, want [][]float64, deviation, meanTolerance, worstTolerance float64) {
	t.Helper()
	var mean, worst float64
	for row, e := range got {
		total := e.Base
		for column, contribution := range e.Contributions {
			miss := math.Abs(contribution-want[row][column]) / deviation
			total, mean, worst = total+contribution, mean+miss/float64(len(got)*len(want[0])), max(worst, miss)
		}
		if !(math.Abs(total-e.Output) < 1e-9*deviation) {
			t.Errorf("row %d adds up to %v, not to its output %v", row, total, e.Output)
		}
	}
	if t.Logf("the mean error is %.4f, and the worst %.4f", mean, worst); !(mean < meanTolerance && worst < worstTolerance) {
		t.Fail()
	}
}

func TestExplanationsAgreeWithShapsExactValues(t *testing.T) {
	table, cases := recordedCases()
	for _, c := range cases {
		m := must(must(mlp.NewModel(c.Weights)).WithReference(table))
		got := explain(m, firstRows(table, len(c.Shapley)), study.ExplainOptions{Of: map[data.Task]string{data.Classify: "2"}[c.Task]})
		wantShapley(t, got, c.Shapley, c.Deviation, 0.02, 0.1)
		if math.Abs(got[0].Base-c.Base) > 0.1*c.Deviation {
			t.Errorf("%s: the base is %v, want %v", c.Task, got[0].Base, c.Base)
		}
	}
}

func TestPartialDependenceAgreesWithScikitLearn(t *testing.T) {
	table, cases := recordedCases()
	for _, c := range cases {
		d := must(study.PartialDependence(t.Context(), must(mlp.NewModel(c.Weights)), table, "column 4"))
		if !reflect.DeepEqual(d.Numbers, []float64{0, 1}) || len(d.Means) != len(c.FlagDependence) {
			t.Fatalf("%s: got %+v", c.Task, d)
		}
		for j, want := range c.FlagDependence {
			if math.Abs(d.Means[j][0]-want[0])+math.Abs(d.Means[j][1]-want[1]) > 1e-5 {
				t.Errorf("%s: output %d has the means %v, want %v", c.Task, j, d.Means[j], want)
			}
		}
	}
}

var saleColumns = []string{"area", "rooms", "town", "sold", "remarks"}

// sales has the cells of saleColumns and of a skewed price, by column.
func sales(seed uint64, rows int) (cells [6][]string) {
	random := rand.New(rand.NewPCG(seed, 0))
	text := func(x float64) string { return string(must(json.Marshal(math.Round(100*x) / 100))) }
	words := strings.Fields("bright quiet damp small roomy old new garden near station school park busy road corner view")
	for range rows {
		area, town, day := 80*math.Exp(0.3*random.NormFloat64()), random.IntN(3), random.IntN(700)
		rooms, remarks := text(area/25+random.NormFloat64()), ""
		if random.IntN(8) == 0 {
			rooms = ""
		}
		for range 6 {
			remarks += words[random.IntN(len(words))] + " "
		}
		price := area * math.Exp(0.4*float64(town)+float64(day)/1000-0.3*float64(strings.Count(remarks, "damp"))+0.05*random.NormFloat64())
		sold := time.Date(2022, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		for i, cell := range []string{text(area), rooms, []string{"Ayr", "Bath", "Cork"}[town], sold, remarks, text(price)} {
			cells[i] = append(cells[i], cell)
		}
	}
	return cells
}

func saleTable(cells [6][]string) *data.Table {
	columns := []data.Column{data.Texts("price", cells[5])}
	for i, name := range saleColumns {
		columns = append(columns, data.Texts(name, cells[i]))
	}
	return must(data.NewTable(columns...))
}

// saleModel has the default encoding, and has been through its file.
var saleModel = sync.OnceValue(func() *mlp.Model {
	set := must(saleTable(sales(1, 600)).Values("price"))
	c := mlp.Auto(set)
	c.Hidden, c.Ensemble, c.Epochs = []int{24, 24}, 2, 30
	var file bytes.Buffer
	must(0, must(mlp.Fit(context.Background(), set, c)).Save(&file))
	return must(mlp.Load(&file))
})

func predicted(m *mlp.Model, cells [6][]string) (values []float64) {
	predictions, _, err := m.PredictTable(saleTable(cells))
	for _, p := range must(predictions, err) {
		values = append(values, p.Values[0])
	}
	return values
}

func meanAndDeviation(values []float64) (mean, deviation float64) {
	for _, v := range values {
		mean, deviation = mean+v/float64(len(values)), deviation+v*v/float64(len(values))
	}
	return mean, math.Sqrt(deviation - mean*mean)
}

// The oracle is Shapley's formula, over every set of columns and whole predictions from cells.
func TestEveryKindOfColumnGetsItsShapleyValue(t *testing.T) {
	const rows = 4
	m, background, explained := saleModel(), sales(1, 600), sales(2, rows)
	explained[0][0], explained[1][1], explained[3][2] = "260", "", "2024-06-01" // beyond the training range, and missing
	background[4] = slices.Repeat([]string{"()"}, 600)                          // a model keeps no texts, so the base is a text with no known term
	n := len(m.Columns())
	var want [][]float64
	for row := range rows {
		worth := make([]float64, 1<<n)
		for known := range worth {
			mixed := background
			for column := range n {
				if known>>column&1 == 1 {
					mixed[column] = strings.Split(strings.Repeat("|"+explained[column][row], 600), "|")[1:]
				}
			}
			worth[known], _ = meanAndDeviation(predicted(m, mixed))
		}
		values := make([]float64, n)
		for known := range worth {
			for column := range n {
				if size := float64(bits.OnesCount(uint(known))); known>>column&1 == 0 {
					weight := math.Gamma(size+1) * math.Gamma(float64(n)-size) / math.Gamma(float64(n)+1)
					values[column] += weight * (worth[known|1<<column] - worth[known])
				}
			}
		}
		want = append(want, values)
	}
	got := explain(m, saleTable(explained), study.ExplainOptions{})
	_, deviation := meanAndDeviation(predicted(m, background))
	wantShapley(t, got, want, deviation, 0.02, 0.1)
	for row, value := range predicted(m, explained) {
		if got[row].Output != value || got[row].Of != "price" {
			t.Errorf("row %d explains %v of %q, but is predicted as %v", row, got[row].Output, got[row].Of, value)
		}
	}
	if alone := explain(m, saleTable(explained).Subset([]int{2}), study.ExplainOptions{}); !reflect.DeepEqual(alone[0], got[2]) {
		t.Errorf("alone, a row is explained as %v, and among others as %v", alone[0], got[2])
	}
}

// wideModel is linear, with the weight j for column j, by way of two layers that make a row dear.
func wideModel(columns, units int) *mlp.Model {
	layers := []mlp.Layer{{}, {}, {}}
	for l, shape := range [][2]int{{columns, units}, {units, units}, {units, 1}} {
		for range shape[0] {
			layers[l].Weights = append(layers[l].Weights, make([]float32, shape[1]))
		}
		layers[l].Weights[0][0] = 1
	}
	for j := range columns {
		layers[0].Weights[j][0] = float32(j)
	}
	return must(mlp.NewModel(mlp.Weights{Layers: layers, Task: data.Regress}))
}

func TestALargeModelStartsFromFewRowsButKeepsTheWholeBackground(t *testing.T) {
	const rows, columns, flagged = 640, 16, 0.05 // so rare that 8 rows have no flag
	values := make([]float64, rows*columns)
	for i := range values {
		if (i/columns+i)%20 == 0 {
			values[i] = 1
		}
	}
	table := must(data.FromRows(values, columns))
	e := explain(must(wideModel(columns, 600).WithReference(table)), firstRows(table, 1), study.ExplainOptions{})[0]
	for j, got := range e.Contributions {
		if want := float64(j) * (values[j] - flagged); math.Abs(got-want) > float64(j)/128 {
			t.Errorf("column %d adds %v, want %v", j, got, want)
		}
	}
}

func TestTheOutputIsTheLogOddsOfWhatIsExplained(t *testing.T) {
	table := must(data.FromRows([]float64{1, 2, -1, 0.5, 3, -2}, 2))
	of := func(loss mlp.Loss, task data.Task, weights ...[]float32) *mlp.Model {
		return must(must(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: weights}}, Loss: loss, Task: task})).WithReference(table))
	}
	three := [][]float32{{1, -1, 0.5}, {0, 2, -1}}
	oneUnit := of(mlp.SigmoidLoss, data.Classify, []float32{1}, []float32{-2})
	for name, c := range map[string]struct {
		model    *mlp.Model
		ask, out string
	}{
		"one unit":        {oneUnit, "", "111"},
		"first positive":  {must(oneUnit.WithPositive("0")), "", "000"},
		"two units":       {of(mlp.SoftmaxLoss, data.Classify, []float32{1, 0}, []float32{1, 3}), "", "111"},
		"softmax":         {of(mlp.SoftmaxLoss, data.Classify, three...), "", "112"},
		"one against all": {of(mlp.SigmoidLoss, data.Classify, three...), "0", "000"},
		"labels":          {of(mlp.SigmoidLoss, data.Multilabel, three...), "", "112"},
	} {
		for row, e := range explain(c.model, table, study.ExplainOptions{Of: c.ask}) {
			p := e.Prediction.Probabilities[c.out[row]-'0']
			if e.Of != c.out[row:row+1] || math.Abs(e.Output-math.Log(p/(1-p))) > 1e-9 {
				t.Errorf("%s, row %d: %v of %q, with the probabilities %v", name, row, e.Output, e.Of, e.Prediction.Probabilities)
			}
		}
	}
}

func TestWhatCannotBeExplainedSaysWhy(t *testing.T) {
	for want, c := range map[string]struct {
		model   *mlp.Model
		options study.ExplainOptions
	}{
		"nil or zero":         {nil, study.ExplainOptions{}},
		"Model.WithReference": {wideModel(2, 2), study.ExplainOptions{}},
		`predicts "price"`:    {saleModel(), study.ExplainOptions{Of: "cost"}},
		"from 1 to 256":       {saleModel(), study.ExplainOptions{Effort: -1}},
	} {
		if _, err := study.NewExplainer(c.model, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := must(study.NewExplainer(saleModel(), study.ExplainOptions{})).Explain(ctx, saleTable(sales(2, 9))); !errors.Is(err, ctx.Err()) {
		t.Errorf("after the context ended, got %v", err)
	}
}

// BenchmarkExplain explains 1,000 rows with the default network for 5,000 rows of 30 columns.
func BenchmarkExplain(b *testing.B) {
	const rows, columns = 5000, 30
	random, values, targets := rand.New(rand.NewPCG(7, 8)), make([]float32, rows*columns), make([]float32, rows)
	for i := range values {
		values[i] = float32(random.NormFloat64())
		targets[i/columns] += values[i]
	}
	set := must(data.NewValueSet(values, columns, targets))
	c := mlp.Auto(set)
	c.Epochs = 1
	m := must(mlp.Fit(b.Context(), set, c))
	for b.Loop() {
		explain(m, firstRows(set.Inputs(), 1000), study.ExplainOptions{})
	}
}
