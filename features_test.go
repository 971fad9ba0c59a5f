package mlp_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/datafile"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/testfiles"
	"github.com/mlp/mlp/study"
)

// These test what the default recipe makes of ids, words and targets.

func linesOf(seed uint64, rows int, line func(r *rand.Rand) string) (lines []string) {
	r := rand.New(rand.NewPCG(seed, 0))
	for range rows {
		lines = append(lines, line(r)+"\n")
	}
	return lines
}

func csvTable(header string, lines []string) *data.Table {
	return sure(csvfile.Read(strings.NewReader(header + "\n" + strings.Join(lines, ""))))
}

func csvSet(header string, lines []string) *data.Set { return sure(csvTable(header, lines).Set("")) }

// smallAuto is the default recipe with little to compute.
func smallAuto(set *data.Set) mlp.Config {
	c := mlp.Auto(set)
	c.Hidden, c.Epochs, c.Batch, c.Threads = []int{24, 24}, 60, min(c.Batch, 64), 1
	return c
}

// A shop's effect is the same in every sample, and the noise is a tenth of its spread.
func shopLine(r *rand.Rand) string {
	shop := r.IntN(400)
	effect := rand.New(rand.NewPCG(uint64(shop), 9)).NormFloat64()
	return fmt.Sprintf("%d,%.3f,%.3f", 70_000+13*shop, r.NormFloat64(), effect+0.1*r.NormFloat64())
}

const shopHeader = "shop_id,noise,y"

func TestRepeatedIdsAreCategoriesInMemoryOnDiskAndOnRanks(t *testing.T) {
	lines, fresh := linesOf(1, 4000, shopLine), csvSet(shopHeader, linesOf(2, 500, shopLine))
	set := csvSet(shopHeader, lines)
	check := func(how string, m *mlp.Model) {
		if rmse := sure(m.Evaluate(fresh)).Score; rmse > 0.2 {
			t.Errorf("%s, the RMSE is %.3f, where the noise is 0.1 and the shops' spread 1", how, rmse)
		}
	}
	trainer := trainerOf(t, set, smallAuto(set))
	if notices := strings.Join(trainer.Notices(), "\n"); !strings.Contains(notices, `"shop_id" is read as categories`) {
		t.Errorf("the notices are %q", notices)
	}
	check("in memory", finished(t, trainer))
	files := filesOf(shopHeader+"\n", lines[:2000], lines[2000:])
	check("on disk", sure(fitFiles(t, files, smallAuto(set))))
	var models [2][]byte
	inRanks(2, files, func(rank int, f mlp.Files) {
		m := sure(fitFiles(t, f, smallAuto(set)))
		check("on ranks", m)
		models[rank] = fileOf(m)
	})
	if !bytes.Equal(models[0], models[1]) {
		t.Error("the ranks' models differ")
	}
}

// With a row's own target in its statistics, four rows an id would give an accuracy near 0.7.
func TestRandomIdsAndWordsEarnNothing(t *testing.T) {
	line := func(r *rand.Rand) string {
		return fmt.Sprintf("u%d,%d,w%d w%d w%d w%d,%c", r.IntN(750), r.IntN(750), r.IntN(3000), r.IntN(3000), r.IntN(3000), r.IntN(3000), 'a'+r.IntN(2))
	}
	const header = "user,item_id,remark,y"
	set := csvSet(header, linesOf(1, 3000, line))
	m := fitted(t, set, smallAuto(set))
	if len(m.Columns()) != 3 {
		t.Fatalf("the model reads %q", m.Columns())
	}
	wantNear(t, "the validation accuracy", m.History().ValidScore, 0.5, 0.06)
	wantNear(t, "the training loss", m.History().Objective, math.Ln2, 0.02)
	wantNear(t, "the loss on new rows", sure(m.Evaluate(csvSet(header, linesOf(2, 2000, line)))).Loss, math.Ln2, 0.02)
	folds := sure(set.Folds(3, 0))
	wantNear(t, "the cross-validated accuracy", sure(study.CrossValidate(t.Context(), set, folds, smallAuto)).Score.Mean, 0.5, 0.03)
}

func TestWordsAreLearnedInAnyScriptAsTheOnlyInput(t *testing.T) {
	for space, words := range map[string][]string{
		" ":  strings.Fields("хорошо плохо день дом кот лес мир сад сон час"),
		"":   strings.Fields("好吃 难吃 今天 我们 这个 东西 朋友 时候 一起 地方"),
		", ": strings.Fields("جيد سيء يوم بيت قط شمس قمر باب نهر جبل"),
	} {
		line := func(r *rand.Rand) string {
			class, text := r.IntN(2), []string{}
			for range 6 {
				text = append(text, words[2+r.IntN(8)])
			}
			text[r.IntN(6)] = words[class]
			return fmt.Sprintf("%q,c%d", strings.Join(text, space), class)
		}
		set, fresh := csvSet("review,y", linesOf(1, 400, line)), csvSet("review,y", linesOf(2, 200, line))
		for name, c := range map[string]mlp.Config{"auto": smallAuto(set), "plain": {Hidden: []int{4}, Epochs: 40, Rate: 0.02}} {
			m := sure(mlp.Load(bytes.NewReader(fileOf(fitted(t, set, c)))))
			if accuracy := sure(m.Evaluate(fresh)).Score; accuracy < 0.98 {
				t.Errorf("%s on %q: the accuracy is %v", name, words[0], accuracy)
			}
		}
	}
}

func TestAColumnThatVersion1LeftOutMayBeAbsent(t *testing.T) {
	set := csvSet("a,remark,mass,b,y", linesOf(1, 200, func(r *rand.Rand) string {
		a := r.NormFloat64()
		return fmt.Sprintf("%.3f,order %d came in week %d,%.2f kg,%.3f,%.3f", a, r.IntN(999), r.IntN(52), 99*r.Float64(), r.NormFloat64(), 2*a)
	}))
	m := fitted(t, set, smallAuto(set))
	want := sure(m.PredictRecord(map[string]any{"a": 1, "b": 0.5, "remark": nil, "mass": nil})).Values[0]
	wantNear(t, "the answer", want, 2, 0.3)
	got := sure(m.PredictRecord(map[string]any{"a": 1, "b": 0.5}))
	if got.Values[0] != want || len(got.Notices) != 2 || !strings.Contains(got.Notices[0], `"remark" is absent`) {
		t.Errorf("without the columns, the answer is %+v, not %v", got, want)
	}
	fromTable, _, err := m.PredictTable(csvTable("b,a", []string{"0.5,1"}))
	wantNear(t, "the answer from a table", sure(fromTable, err)[0].Values[0], want, 1e-6)
	out := make([]float32, 1)
	wantNear(t, "the answer from numbers", float64(sure(out, m.Predict(out, []float32{1, 0.5}))[0]), want, 1e-5)
}

func TestASkewedTargetIsLearnedAsItsLogarithmIs(t *testing.T) {
	line := func(r *rand.Rand) string {
		a, b := r.NormFloat64(), r.NormFloat64()
		return fmt.Sprintf("%.3f,%.3f,%.4f", a, b, math.Exp(a+b/2+0.1*r.NormFloat64()))
	}
	set, fresh := csvSet("a,b,price", linesOf(1, 1500, line)), csvTable("a,b,price", linesOf(2, 1000, line))
	predictions, _, err := fitted(t, set, smallAuto(set)).PredictTable(fresh)
	squares := 0.0
	for row, p := range sure(predictions, err) {
		var price float64
		_, _ = fmt.Sscan(fresh.Text(row, 2), &price)
		squares += math.Pow(math.Log(p.Values[0]/price), 2) // NaN for a negative one
	}
	wantNear(t, "the RMSE of the logarithm, whose noise is 0.1", math.Sqrt(squares/1000), 0.1, 0.03)
}

func TestAPositiveTargetIsNeverPredictedNegative(t *testing.T) {
	set := csvSet("x,y", linesOf(1, 300, func(r *rand.Rand) string { x := 10 * r.Float64(); return fmt.Sprintf("%.3f,%.3f", x, x) }))
	if answers := outputsOf(fitted(t, set, smallAuto(set)), -1, -5, -100); slices.Min(answers) < 0 {
		t.Errorf("the answers are %v", answers)
	}
}

func TestALaterDateHasTheRecentRowsProbability(t *testing.T) {
	lines := linesOf(1, 6000, func(r *rand.Rand) string {
		return fmt.Sprintf("2024-%02d-%02d,%.3f,%t", 1+r.IntN(12), 1+r.IntN(27), r.NormFloat64(), r.Float64() < 0.05)
	})
	lines = append(lines, slices.Repeat([]string{"2024-12-28,0,true\n"}, 12)...) // a bad last day
	set := csvSet("day,x,fraud", lines)
	p := sure(fitted(t, set, smallAuto(set)).PredictRecord(map[string]any{"day": "2025-06-15", "x": 0}))
	wantNear(t, "the probability", p.Probabilities[1], 0.05, 0.02)
}

func TestMoreEffortTrainsMore(t *testing.T) {
	set := csvSet(shopHeader, linesOf(1, 300, shopLine))
	c := smallAuto(set)
	usual := len(sure(fitted(t, set, c).Members()))
	if c.Effort = 3; len(sure(fitted(t, set, c).Members())) <= usual {
		t.Errorf("three times the effort trains no more than %d networks", usual)
	}
}

func TestTheDefaultModelOnTheSmallCases(t *testing.T) {
	read := func(name string) *data.Set {
		return sure(datafile.ReadSet(testfiles.Path(t, "cases/"+name+".csv"), datafile.Options{}))
	}
	for name, leastR2 := range map[string]float64{"trend": 0.46, "shops": 0.86, "typo_target": 0.9} {
		set := read(name)
		c := mlp.Auto(set)
		if name == "shops" {
			c.Effort = 0.1
		}
		e := sure(fitted(t, set, c).Evaluate(read(name + "_new")))
		if r2 := 1 - e.Score*e.Score/(e.Baseline*e.Baseline); r2 < leastR2 {
			t.Errorf("%s: R² is %.3f", name, r2)
		}
	}
	set := read("half")
	m := fitted(t, set, mlp.Auto(set))
	if y := outputsOf(m, 120, 150, 390); math.Abs(float64(y[0])-60) > 3 || math.Abs(float64(y[1])-75) > 5 || y[2] < y[1]+20 {
		t.Errorf("half of 120, 150 and 390 is %v", y)
	}
}

// As float64s these 400 ids would be some thirty numbers.
func TestIdsOfEighteenDigitsStayApart(t *testing.T) {
	long := func(r *rand.Rand) string { return "9000000000000" + shopLine(r) }
	set := csvSet(shopHeader, linesOf(1, 4000, long))
	m := sure(mlp.Fit(t.Context(), set, smallAuto(set)))
	if rmse := sure(m.Evaluate(csvSet(shopHeader, linesOf(2, 500, long)))).Score; rmse > 0.2 {
		t.Errorf("the RMSE is %.3f, where the noise is 0.1 and the shops' spread 1", rmse)
	}
}

func TestNewIdsInTheOldRangeAreDrift(t *testing.T) {
	set := csvSet(shopHeader, linesOf(1, 4000, shopLine))
	m := sure(mlp.Fit(t.Context(), set, smallAuto(set)))
	other := func(r *rand.Rand) string { return fmt.Sprintf("%d,%.3f,0", 70_001+13*r.IntN(400), r.NormFloat64()) }
	fresh, moved := csvTable(shopHeader, linesOf(2, 500, shopLine)), csvTable(shopHeader, linesOf(2, 500, other))
	if got := sure(study.Drift(m, fresh)).Drifted; len(got) > 0 {
		t.Errorf("with the same shops, %v drifted", got)
	}
	if got := sure(study.Drift(m, moved)).Drifted; !slices.Equal(got, []string{"shop_id"}) {
		t.Errorf("with new shops, %v drifted", got)
	}
	explanations, _, err := sure(study.NewExplainer(m, study.ExplainOptions{})).Explain(t.Context(), fresh.Subset([]int{0, 1, 2}))
	for _, e := range sure(explanations, err) {
		if math.Abs(e.Contributions[0]-(e.Output-e.Base)) > 0.1 {
			t.Errorf("the shop does not explain its row: %+v", e)
		}
	}
}

func TestTrainingGoesOnWhenAPositiveTargetTurnsNegative(t *testing.T) {
	for name, c := range map[string]struct {
		y     func(x float64) float64
		isLog bool
	}{
		"even":   {func(x float64) float64 { return 4 * x }, false},
		"skewed": {func(x float64) float64 { return math.Exp(8*x*x*x) / 100 }, true},
	} {
		shifted := func(by float64) *data.Set {
			return csvSet("x,y", linesOf(1, 1000, func(r *rand.Rand) string {
				x := r.Float64()
				return fmt.Sprintf("%.4f,%.4f", x, c.y(x)+by)
			}))
		}
		before, after := shifted(0), shifted(-3)
		check := func(how string, m *mlp.Model) {
			if e := sure(m.Evaluate(after)); e.Score > e.Baseline/4 {
				t.Errorf("%s, %s: the RMSE is %.3f, and the baseline %.3f", name, how, e.Score, e.Baseline)
			}
		}
		config := smallAuto(before)
		config.Start = sure(mlp.Fit(t.Context(), before, config))
		check("from a start", sure(mlp.Fit(t.Context(), after, config)))

		trainer := trainerOf(t, before, mlp.Config{Start: config.Start, Rate: 0.003, Batch: 32})
		_, err := trainer.Feed(t.Context(), after)
		if c.isLog != (err != nil && strings.Contains(err.Error(), "Config.Start")) {
			t.Fatalf("%s: Feed's error is %v", name, err)
		} else if !c.isLog {
			for range 30 {
				sure(trainer.Feed(t.Context(), after))
			}
			check("fed", sure(trainer.Model()))
		}
	}
}
