package mlp_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
)

// An order has a field of each sort.
type order struct {
	City     string
	Channel  []byte
	Coupon   sql.NullString
	Store    uint16 `mlp:"store,category"`
	Member   bool
	Placed   time.Time
	Shipped  sql.NullTime
	Items    int
	Weight   *float64
	Distance float32
}

func (o order) record() map[string]any {
	return map[string]any{
		"City": o.City, "Channel": o.Channel, "Coupon": o.Coupon, "store": o.Store, "Member": o.Member,
		"Placed": o.Placed, "Shipped": o.Shipped, "Items": o.Items, "Weight": o.Weight, "Distance": o.Distance,
	}
}

func orders(n int) []order {
	random, all := rand.New(rand.NewPCG(1, 2)), make([]order, n)
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	start := time.Date(2023, time.January, 1, 0, 0, 0, 0, time.FixedZone("CET", 3600))
	for i := range all {
		placed := start.Add(time.Duration(random.Int64N(int64(2 * 365 * 24 * time.Hour))))
		all[i] = order{
			City: pick("Oslo", "Rome", "Lima", "Pune"), Channel: []byte(pick("web", "shop")),
			Coupon: sql.NullString{String: pick("spring", "friend"), Valid: i%3 > 0},
			Store:  uint16(1000 + random.IntN(8)), Member: random.IntN(2) == 0,
			Placed: placed, Shipped: sql.NullTime{Time: placed.Truncate(24 * time.Hour), Valid: i%4 > 0},
			Items: 1 + random.IntN(9), Distance: 100 * random.Float32(),
		}
		if i%5 > 0 {
			all[i].Weight = new(random.ExpFloat64())
		}
	}
	return all
}

// orderSet has the targets Late, a bool, Dear, another, Size, one of three, and Price.
func orderSet(rows []order, task data.Task, targets ...string) *data.Set {
	type outcome struct {
		order
		Late, Dear bool
		Size       int
		Price      float64
	}
	outcomes := make([]outcome, len(rows))
	for i, o := range rows {
		outcomes[i] = outcome{o, o.Distance > 60 != o.Member, o.Items > 4, o.Items % 3, float64(o.Items) * float64(o.Distance)}
	}
	unused := slices.DeleteFunc([]string{"Late", "Dear", "Size", "Price"}, func(name string) bool { return slices.Contains(targets, name) })
	return sure(sure(data.FromStructs(outcomes, data.Options{Drop: unused})).Set(task, targets...))
}

// orderModels has one for each way of making an answer from logits.
var orderModels = sync.OnceValue(func() map[string]*mlp.Model {
	rows, models := orders(200), map[string]*mlp.Model{}
	add := func(name string, loss mlp.Loss, task data.Task, targets ...string) {
		set := orderSet(rows, task, targets...)
		config := mlp.Auto(set)
		if config.Epochs, config.Hidden = 4, []int{16}; loss != "" {
			config = mlp.Config{Epochs: 2, Hidden: []int{16}, Loss: loss, Poly: 2}
		}
		models[name] = sure(mlp.Fit(context.Background(), set, config))
	}
	add("two classes", "", data.Classify, "Late")
	add("three classes", "", data.Classify, "Size")
	add("labels", "", data.Multilabel, "Late", "Dear")
	add("values", "", data.Regress, "Price")
	add("one output", mlp.SigmoidLoss, data.Classify, "Late")
	add("one against all", mlp.SigmoidLoss, data.Classify, "Size")
	add("scores", mlp.SquaredLoss, data.Classify, "Size")
	models["threshold"] = sure(models["two classes"].WithThreshold(0.45))
	return models
})

func samePrediction(a, b mlp.Prediction) bool {
	near := func(x, y float64) bool { return math.Abs(x-y) <= 1e-6*max(1, math.Abs(y)) }
	return a.Class == b.Class && a.Index == b.Index && slices.Equal(a.Labels, b.Labels) &&
		(a.Probabilities == nil) == (b.Probabilities == nil) &&
		slices.EqualFunc(a.Probabilities, b.Probabilities, near) && slices.EqualFunc(a.Values, b.Values, near)
}

// A table is encoded by other code than a lone row is, so it is the reference.
func TestAPredictorAnswersAsATableAndARecordDo(t *testing.T) {
	rows := orders(40)
	rows[1].City, rows[2].City, rows[3].City = "Nowhere", " ROME ", ""
	rows[4].Store, rows[5].Items, rows[6].Distance = 7, 1e6, float32(math.NaN())
	rows[7].Placed, rows[8].Placed = time.Time{}, rows[8].Placed.AddDate(50, 0, 0)
	var answer mlp.Prediction // of every model in turn
	for name, model := range orderModels() {
		predictor, noticed := sure(mlp.NewPredictor[order](model)), 0
		fromTable, _, err := model.PredictTable(sure(data.FromStructs(rows, data.Options{})))
		if err != nil {
			t.Fatal(err)
		}
		for i, row := range rows {
			err, fromRecord := predictor.Predict(&answer, row), sure(model.PredictRecord(row.record()))
			if err != nil || !samePrediction(answer, fromTable[i]) || !samePrediction(answer, fromRecord) ||
				!slices.Equal(answer.Notices, fromRecord.Notices) {
				t.Errorf("%s, row %d: %+v, %v; a table gives %+v, a record %+v", name, i, answer, err, fromTable[i], fromRecord)
			}
			noticed += len(answer.Notices)
		}
		if noticed != 7 {
			t.Errorf("%s: there are %d notices, want 7", name, noticed)
		}
	}
}

func TestAPredictorDoesNotAllocate(t *testing.T) {
	var answer mlp.Prediction
	for name, model := range orderModels() {
		predictor, row := sure(mlp.NewPredictor[order](model)), orders(2)[1]
		if n := testing.AllocsPerRun(50, func() { _ = predictor.Predict(&answer, row) }); n > 0 && !underRaceDetector {
			t.Errorf("%s: a row takes %v allocations", name, n)
		}
	}
}

// BenchmarkPredictor sets the typed call beside the bare network, on a default model.
func BenchmarkPredictor(b *testing.B) {
	rows := orders(2000)
	set := orderSet(rows, data.Classify, "Late")
	fitted := sure(mlp.Fit(b.Context(), set, mlp.Auto(set)))
	predictor, parts := sure(mlp.NewPredictor[order](fitted)), model.Of(fitted)
	inputs, _, err := parts.Inputs.Encode(set.Inputs())
	inputs, logits := sure(inputs, err)[:parts.Inputs.Width()], make([]float32, fitted.Outputs())
	record := rows[1].record()
	var answer mlp.Prediction
	for _, way := range []struct {
		name string
		call func()
	}{
		{"network", func() { parts.Forward(logits, inputs) }},
		{"typed", func() { _ = predictor.Predict(&answer, rows[1]) }},
		{"record", func() { _, _ = fitted.PredictRecord(record) }},
	} {
		b.Run(way.name, func(b *testing.B) {
			for b.ReportAllocs(); b.Loop(); {
				way.call()
			}
		})
	}
}

func TestManyGoroutinesShareAPredictor(t *testing.T) {
	rows, model := orders(64), orderModels()["three classes"]
	predictor := sure(mlp.NewPredictor[*order](model))
	var group sync.WaitGroup
	for i := range rows {
		want := sure(model.PredictRecord(rows[i].record()))
		group.Go(func() {
			var answer mlp.Prediction
			for range 50 {
				if err := predictor.Predict(&answer, &rows[i]); err != nil || !samePrediction(answer, want) {
					t.Errorf("row %d gives %+v and %v, want %+v", i, answer, err, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func predictorError[T any](model *mlp.Model) error {
	_, err := mlp.NewPredictor[T](model)
	return err
}

func TestAStructIsCheckedAgainstTheModel(t *testing.T) {
	words, numbers := modelOfTexts(t, "Oslo", "Rome"), modelOfTexts(t, "1.5", "2")
	dates, flags := modelOfTexts(t, "2024-03-01", "2024-05-02"), modelOfTexts(t, "False", "True")
	for want, err := range map[string]error{
		`1 column that is missing: "x"`:                        predictorError[struct{ Y string }](words),
		`X is a int, but the model's column "x" holds categor`: predictorError[struct{ X int }](words),
		`X is a *bool, but`:                                    predictorError[struct{ X *bool }](words),
		`X is a time.Time, but`:                                predictorError[struct{ X time.Time }](words),
		"holds numbers":                                        predictorError[struct{ X sql.NullTime }](numbers),
		"holds dates":                                          predictorError[struct{ X bool }](dates),
		"X holds a []string":                                   predictorError[struct{ X []string }](words),
		"is not a struct":                                      predictorError[map[string]any](words),
		"the model is nil":                                     predictorError[order](nil),
	} {
		wantErrorSaying(t, err, want)
	}
	type extra struct {
		X     any
		Other chan int
	}
	for _, err := range []error{
		predictorError[extra](words), predictorError[struct{ X bool }](numbers), predictorError[struct{ X string }](dates),
		predictorError[struct{ X bool }](flags), predictorError[struct{ X int }](flags),
	} {
		if err != nil {
			t.Error(err)
		}
	}
}

func TestARowThatFailsLeavesNoAnswer(t *testing.T) {
	type row struct{ X any }
	predictor := sure(mlp.NewPredictor[*row](modelOfTexts(t, "1.5", "2")))
	for want, bad := range map[string]*row{"nil": nil, `"big"`: {"big"}, "[]int": {[]int{}}, "Inf": {math.Inf(1)}} {
		answer := mlp.Prediction{Class: "stale"}
		if wantErrorSaying(t, predictor.Predict(&answer, bad), want); answer.Class != "" || answer.Index != -1 {
			t.Errorf("%v leaves %+v", bad, answer)
		}
	}
	wantErrorSaying(t, predictor.Predict(nil, &row{2}), "answer")
	wantErrorSaying(t, new(mlp.Predictor[row]).Predict(new(mlp.Prediction), row{2}), "NewPredictor")
}

func ExamplePredictor() {
	type Parcel struct {
		Carrier string
		Km      float64
		Late    bool
	}
	var parcels []Parcel
	for km := range 200 {
		parcels = append(parcels, Parcel{"air", float64(km), false}, Parcel{"road", float64(km), km > 100})
	}
	table, err := data.FromStructs(parcels, data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	set, err := table.Classes("Late")
	if err != nil {
		log.Fatal(err)
	}
	model, err := mlp.Fit(context.Background(), set, mlp.Config{Hidden: []int{16}, Rate: 0.03, Epochs: 30})
	if err != nil {
		log.Fatal(err)
	}

	predictor, err := mlp.NewPredictor[Parcel](model)
	if err != nil {
		log.Fatal(err)
	}
	var answer mlp.Prediction
	for _, parcel := range []Parcel{{Carrier: "air", Km: 180}, {Carrier: "road", Km: 180}} {
		if err := predictor.Predict(&answer, parcel); err != nil {
			log.Fatal(err)
		}
		fmt.Println(parcel.Carrier, answer.Class)
	}
	// Output:
	// air false
	// road true
}
