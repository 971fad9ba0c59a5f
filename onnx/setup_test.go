package onnx_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/onnx"
)

// sure is for steps that only set a test up.
func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func export(t testing.TB, m *mlp.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if _, err := onnx.Export(&file, m); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func load(t testing.TB, file []byte, o onnx.Options) *mlp.Model {
	t.Helper()
	m, _, err := onnx.Import(bytes.NewReader(file), o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func wantClose[A, B float32 | float64](t *testing.T, what string, got []A, want []B, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s: got %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i])-float64(want[i])) <= tolerance) {
			t.Fatalf("%s: value %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// A trial is a model, and rows for it both as CSV and as we read them.
type trial struct {
	model *mlp.Model
	csv   string
	table *data.Table
}

func (tr trial) predictions(t *testing.T, m *mlp.Model) []mlp.Prediction {
	t.Helper()
	predictions, _, err := m.PredictTable(tr.table)
	if err != nil {
		t.Fatal(err)
	}
	return predictions
}

// One column has the name of an output, and another that of a weight.
const orderColumns = "size,label,stamp,day,member.0.layer.0.weight,town,grade"

var orderTargets = []string{"kind", "late", "rush", "count", "due"}

// orders returns rows with every kind of column, and then orderTargets if they are asked for.
func orders(rows int, seed uint64, targets bool) string {
	r := rand.New(rand.NewPCG(seed, 0))
	var b strings.Builder
	if b.WriteString(orderColumns); targets {
		b.WriteString("," + strings.Join(orderTargets, ","))
	}
	for i := range rows {
		size, colour, seconds := r.NormFloat64(), r.IntN(4), r.IntN(60)
		day := time.Unix(r.Int64N(2e9)-3e8, 0).UTC()
		cells := []string{
			fmt.Sprintf("%.3f", 50+10*size), []string{"Red", "crème brûlée", "blue", ""}[colour], fmt.Sprint(1_700_000_000 + seconds),
			day.Format(time.DateTime), fmt.Sprintf("%.2f", r.ExpFloat64()), fmt.Sprint("t", r.IntN(3)+i%2*r.IntN(200)), fmt.Sprint(r.IntN(3)),
		}
		if i%11 == 0 {
			cells[0], cells[3] = "", ""
		} else if i%13 == 0 {
			cells[4] = "-999"
		}
		if targets {
			kind := []string{"ant", "bee", "<cat>"}[(colour+seconds/30)%3]
			cells = append(cells, kind, fmt.Sprint(seconds/30), fmt.Sprint(colour%2), fmt.Sprint(colour+seconds/20), fmt.Sprintf("%.2f", 2e9+size+float64(seconds)/9))
		}
		b.WriteString("\n" + strings.Join(cells, ","))
	}
	return b.String() + "\n"
}

// Rows unlike any in training: unseen, respelled, missing for the first time, far out of range.
const oddOrders = `51,violet,1700000030,2001-02-03,1,nowhere,7
52,RED,,1969-12-31,NA,T1,1.0
53, blue,1700000031,2001-02-03,-999.0,,
54,-999,1700000100,2040-01-01,9,t1 , 2
55,` + "cre\u0300me bru\u0302le\u0301e" + `,1700000032,2001-02-03,0,t0,0
`

func orderTrial(task data.Task, config func(*data.Set) mlp.Config, targets ...string) trial {
	options := data.Options{Missing: []string{"-999"}, Use: []string{"town"}, Types: map[string]data.Kind{"grade": data.KindCategory}}
	for _, other := range orderTargets {
		if !strings.Contains(strings.Join(targets, ","), other) {
			options.Drop = append(options.Drop, other)
		}
	}
	set := sure(sure(csvfile.Read(strings.NewReader(orders(300, 1, true)), csvfile.With(options))).Set(task, targets...))
	m := sure(mlp.Fit(context.Background(), set, config(set)))
	rows := orders(40, 2, false) + oddOrders
	return trial{m, rows, sure(csvfile.Read(strings.NewReader(rows), csvfile.With(m.ReadOptions(data.Options{}))))}
}

// reviewTrial has what only the default recipe encodes: words, many categories, ids, prices that
// name a product, and a skewed target. The rows to predict go beyond the training range.
func reviewTrial(task data.Task, target string) trial {
	words := strings.Fields("Good bad ÜBEL très_bien 好吃 难吃 хорошо fine, 10/10 it's")
	reviews := func(rows int, seed uint64, reach int) (csv string) {
		r := rand.New(rand.NewPCG(seed, 0))
		for row := range rows {
			text, mood := "", 0.0
			for range row % 9 {
				word := r.IntN(len(words))
				text, mood = text+" "+words[word], mood+float64(word%2)-0.5
			}
			shop, product, day := r.IntN(90+reach), r.IntN(40+reach), r.IntN(300+5*reach)
			level := 0.1*mood + 0.2*float64(shop%3) + float64(product*product%5)/2 + float64(day)/300
			csv += fmt.Sprintf("%q,s%d,%d,%.2f,%s,%.2f,%t\n", strings.TrimSpace(text), shop, 1<<40+7*shop, 9.99+float64(product),
				time.Date(2020, 1, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), math.Exp(level), level > 1.6)
		}
		return csv
	}
	const header = "review,shop,shop_id,price,day,sales,liked\n"
	options := data.Options{Drop: []string{map[string]string{"sales": "liked", "liked": "sales"}[target]}}
	set := sure(sure(csvfile.Read(strings.NewReader(header+reviews(2000, 1, 0)), csvfile.With(options))).Set(task, target))
	m := sure(mlp.Fit(context.Background(), set, briefAuto(set)))
	rows := header + reviews(60, 2, 20) + "GOOD good Good 好,,,,,1,true\nnothing known,s1,0.5,9.995,1999-01-01,1,true\n"
	return trial{m, rows, sure(csvfile.Read(strings.NewReader(rows), csvfile.With(m.ReadOptions(data.Options{}))))}
}

// arrayTrial trains on three columns round an offset, and predicts with one cell missing.
func arrayTrial(offset float64, task data.Task, config func(*data.Set) mlp.Config) trial {
	r := rand.New(rand.NewPCG(3, 0))
	var x, y []float64
	for range 100 {
		a, b, c := math.Round(64*r.NormFloat64())/32, float64(r.IntN(8)), float64(r.IntN(3))
		x, y = append(x, offset+a, offset+b, c), append(y, float64(int(b+c)%3))
	}
	set := sure(data.NewSet(sure(data.FromRows(x, 3)), sure(data.FromRows(y, 1)), task))
	m := sure(mlp.Fit(context.Background(), set, config(set)))
	rows, csv := slices.Concat(x[:60], []float64{offset, math.NaN(), 1}), "a,b,c\n"
	for i := 0; i < len(rows); i += 3 {
		csv += fmt.Sprintf("%v,%v,%v\n", rows[i], rows[i+1], rows[i+2])
	}
	return trial{m, csv, sure(data.FromRows(rows, 3))}
}

// sparseTrial trains on rows that have two entries each among 2,100 columns.
func sparseTrial() trial {
	const rows, width = 60, 2100
	starts, csv := []int{0}, strings.Repeat("c,", width-1)+"c\n"
	var indices []int32
	var values, labels []int
	for row := range rows {
		indices, values = append(indices, int32(row%7*300), int32(1+row%5)), append(values, 1+row%4, -row)
		starts, labels = append(starts, len(values)), append(labels, row%7%3)
		cells := slices.Repeat([]string{"0"}, width)
		cells[row%7*300], cells[1+row%5] = fmt.Sprint(1+row%4), fmt.Sprint(-row)
		csv += strings.Join(cells, ",") + "\n"
	}
	table := sure(data.FromSparse(width, starts, indices, values))
	set := sure(data.NewSet(table, sure(data.FromRows(labels, 1)), data.Classify))
	return trial{sure(mlp.Fit(context.Background(), set, small(mlp.Config{Ensemble: 2})(set))), csv, table}
}

func small(c mlp.Config) func(*data.Set) mlp.Config {
	c.Hidden, c.Epochs, c.Batch, c.Rate = []int{8, 8}, 8, 32, 0.01
	return func(*data.Set) mlp.Config { return c }
}

func briefAuto(set *data.Set) mlp.Config {
	c := mlp.Auto(set)
	c.Epochs = 5
	return c
}

// trials covers every task with each of its losses, and every activation and scaling.
var trials = sync.OnceValue(func() map[string]trial {
	all := map[string]trial{
		"auto classes":     orderTrial(data.Classify, briefAuto, "kind"),
		"auto two classes": orderTrial(data.Classify, briefAuto, "late"),
		"auto labels":      orderTrial(data.Multilabel, briefAuto, "late", "rush"),
		"auto values":      orderTrial(data.Regress, briefAuto, "count", "due"),
		"review classes":   reviewTrial(data.Classify, "liked"),
		"review values":    reviewTrial(data.Regress, "sales"),
		"ensemble":         orderTrial(data.Classify, small(mlp.Config{Ensemble: 3}), "kind"),
		"poly":             orderTrial(data.Classify, small(mlp.Config{Poly: 3, Scale: mlp.ScaleRobust}), "kind"),
		"array auto":       arrayTrial(0, data.Classify, briefAuto),
		"array of times":   arrayTrial(1.7e9, data.Classify, small(mlp.Config{})),
		"array off centre": arrayTrial(70, data.Regress, small(mlp.Config{})),
		"array no bias":    arrayTrial(0, data.Regress, small(mlp.Config{NoBias: true, Ensemble: 2})),
	}
	for _, loss := range []mlp.Loss{mlp.SoftmaxLoss, mlp.SigmoidLoss, mlp.SquaredLoss, mlp.HuberLoss, mlp.PerceptronLoss} {
		config := small(mlp.Config{Loss: loss})
		all["classes "+string(loss)] = orderTrial(data.Classify, config, "kind")
		all["two classes "+string(loss)] = orderTrial(data.Classify, config, "late")
		if loss != mlp.SoftmaxLoss {
			all["labels "+string(loss)] = orderTrial(data.Multilabel, config, "late", "rush")
		}
	}
	for _, loss := range []mlp.Loss{mlp.SquaredLoss, mlp.HuberLoss, mlp.PoissonLoss} {
		all["values "+string(loss)] = orderTrial(data.Regress, small(mlp.Config{Loss: loss}), "count")
	}
	for _, name := range []string{"two classes softmax", "two classes sigmoid", "labels sigmoid"} {
		tr := all[name]
		tr.model = sure(tr.model.WithThreshold(0.8))
		all[name+" with a threshold"] = tr
	}
	for _, f := range engine.Activations {
		all["array "+string(f)] = arrayTrial(0, data.Classify, small(mlp.Config{Activation: mlp.Activation(f)}))
	}
	for _, scale := range []mlp.Scaling{mlp.ScaleNone, mlp.ScaleMinMax, mlp.ScaleShared, mlp.ScaleRamps} {
		all["array scaled by "+string(scale)] = arrayTrial(1, data.Classify, small(mlp.Config{Scale: scale}))
	}
	return all
})
