package mlp_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
)

// dailySales has two rows for each of 100 days, and their sales count the days.
func dailySales(arrange func([]string), options data.Options) *data.Set {
	var lines []string
	for row := range 200 {
		day := time.Date(2022, 1, 1+row/2, 0, 0, 0, 0, time.UTC)
		lines = append(lines, fmt.Sprintf("%s,%d.5,%d.5", day.Format(time.DateOnly), row*7%13, row/2))
	}
	arrange(lines)
	text := "day,price,sales\n" + strings.Join(lines, "\n")
	return sure(sure(csvfile.Read(strings.NewReader(text), csvfile.With(options))).Values("sales"))
}

func shuffleLines(lines []string) {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
}

func TestTimeValidatesOnTheLatestRows(t *testing.T) {
	for name, c := range map[string]struct {
		config    mlp.Config
		options   data.Options
		trainRows int
	}{
		"and then trains on them": {mlp.Config{}, data.Options{}, 200},
		"of a hold-out":           {mlp.Config{Holdout: 0.1}, data.Options{}, 180},
		"by a dropped column":     {mlp.Config{}, data.Options{Drop: []string{"day"}}, 200},
	} {
		t.Run(name, func(t *testing.T) {
			c.config.Time, c.config.Epochs, c.config.Hidden = "day", 5, []int{4}
			trainer, err := mlp.NewTrainer(dailySales(shuffleLines, c.options), c.config)
			if err != nil {
				t.Fatal(err)
			}
			defer trainer.Close()
			for _, err := range trainer.Epochs(t.Context()) {
				if err != nil {
					t.Fatal(err)
				}
			}
			m, valid, err := trainer.Validated()
			if err != nil {
				t.Fatal(err)
			}
			e, err := m.Score(valid)
			if err != nil || e.Rows != 20 || slices.Min(e.Targets) != 90.5 {
				t.Errorf("validated on the sales %v, not on the last ten days: %v", e.Targets, err)
			}
			if m, _ := trainer.Model(); m.History().TrainRows != c.trainRows {
				t.Errorf("trained on %d rows, not %d", m.History().TrainRows, c.trainRows)
			}
		})
	}
}

func TestShuffledRowsOfAnOrderedFileGetANotice(t *testing.T) {
	asIs := func([]string) {}
	for name, c := range map[string]struct {
		arrange func([]string)
		config  mlp.Config
		want    bool
	}{
		"earliest first":    {asIs, mlp.Config{Holdout: 0.2}, true},
		"latest first":      {slices.Reverse[[]string], mlp.Config{Reserve: 0.2}, true},
		"one row astray":    {func(l []string) { l[5], l[50] = l[50], l[5] }, mlp.Config{Reserve: 0.2}, true},
		"in no order":       {shuffleLines, mlp.Config{Holdout: 0.2}, false},
		"validated by time": {asIs, mlp.Config{Time: "day"}, false},
		"not validated":     {asIs, mlp.Config{}, false},
	} {
		trainer, err := mlp.NewTrainer(dailySales(c.arrange, data.Options{}), c.config)
		if err != nil {
			t.Fatal(err)
		}
		if text := strings.Join(trainer.Notices(), "\n"); strings.Contains(text, `Config.Time = "day"`) != c.want {
			t.Errorf("%s: the notices are %q", name, text)
		}
		trainer.Close()
	}
}

// The targets are 10x + u·x for uniform u, so their τ quantile at x is (10 + τ)x.
func TestTheQuantileLossLearnsAQuantile(t *testing.T) {
	random, text := rand.New(rand.NewPCG(3, 4)), "x,y\n"
	for range 2000 {
		x := 1 + random.Float64()
		text += fmt.Sprintf("%.4f,%.4f\n", x, (10+random.Float64())*x)
	}
	table, err := csvfile.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	set, _ := table.Set(data.Regress, "y")
	for _, level := range []float64{0.1, 0.9} {
		m, err := mlp.Fit(t.Context(), set, mlp.Config{Hidden: []int{}, Quantile: level, Rate: 0.03, Schedule: mlp.ScheduleCosine, Epochs: 60})
		if err != nil {
			t.Fatal(err)
		}
		var file strings.Builder
		if err := m.Save(&file); err != nil {
			t.Fatal(err)
		}
		if m, err = mlp.Load(strings.NewReader(file.String())); err != nil {
			t.Fatal(err)
		}
		e, err := m.Score(set)
		if err != nil {
			t.Fatal(err)
		}
		if diff := e.Loss/m.History().Objective - 1; diff*diff > 1e-6 {
			t.Errorf("the saved model's loss is %v, but training's was %v", e.Loss, m.History().Objective)
		}
		for row, p := range e.Predictions {
			var x float64
			_, _ = fmt.Sscan(table.Text(row, 0), &x)
			if diff := p.Values[0] - (10+level)*x; diff*diff > 0.06*0.06 {
				t.Fatalf("the %v quantile at %v is %v, not %v", level, x, p.Values[0], (10+level)*x)
			}
		}
	}
}
