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
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/model"
)

const noisyHeader = "x,shop,y\n"

// noisyLines have y = 3x plus normal noise, whose deviation is 1 in the shop "calm" and 4 in "wild".
func noisyLines(seed uint64, rows int) (lines []string, targets []float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for row := range rows {
		x := random.NormFloat64()
		y := 3*x + float64(1+3*(row%2))*random.NormFloat64()
		lines, targets = append(lines, fmt.Sprintf("%.4f,%s,%.4f\n", x, []string{"calm", "wild"}[row%2], y)), append(targets, y)
	}
	return lines, targets
}

func noisySet(seed uint64, rows int) *data.Set {
	lines, _ := noisyLines(seed, rows)
	return noisySetOf(lines)
}

func noisySetOf(lines []string) *data.Set {
	return sure(sure(csvfile.Read(strings.NewReader(noisyHeader + strings.Join(lines, "")))).Values("y"))
}

// wantNormalIntervals checks, in each shop, that intervals cover as asked and are as wide as the noise makes them.
func wantNormalIntervals(t *testing.T, m *mlp.Model, level float64) {
	t.Helper()
	const rows = 4000
	_, targets := noisyLines(99, rows)
	intervals, _, err := m.PredictIntervals(noisySet(99, rows).Inputs(), level)
	var covered, widths [2]float64
	for row, i := range sure(intervals, err) {
		if widths[row%2] += (i.Upper[0] - i.Lower[0]) / (rows / 2); i.Lower[0] <= targets[row] && targets[row] <= i.Upper[0] {
			covered[row%2] += 1.0 / (rows / 2)
		}
	}
	wantNear(t, "the coverage", (covered[0]+covered[1])/2, level, 0.04)
	for shop, deviation := range []float64{1, 4} {
		wantNear(t, "the width, over the true one,", widths[shop]/(2*math.Sqrt2*math.Erfinv(level)*deviation), 1, 0.2)
	}
}

var noisyConfig = mlp.Config{Hidden: []int{}, Rate: 0.02, Epochs: 10, Batch: 64, Reserve: 0.25}

func TestIntervalsAreThoseOfTheNoise(t *testing.T) {
	m := sure(mlp.Load(bytes.NewReader(fileOf(fitted(t, noisySet(1, 4000), noisyConfig)))))
	for _, level := range []float64{0.5, 0.9} {
		wantNormalIntervals(t, m, level)
	}
	unvalidated := noisyConfig
	unvalidated.Reserve = 0
	m = fitted(t, noisySet(1, 1000), unvalidated)
	_, _, err := m.PredictIntervals(noisySet(2, 3).Inputs(), 0.9)
	wantErrorSaying(t, err, "Model.WithCalibration")
	wantNormalIntervals(t, sure(m.WithCalibration(noisySet(2, 3000))), 0.9)
}

func TestRowsOnDiskAndOnRanksGiveASummaryAndIntervals(t *testing.T) {
	lines, _ := noisyLines(1, 6000)
	files := filesOf(noisyHeader, lines[:2000], lines[2000:])
	files.Memory = 1 << 20
	models := []*mlp.Model{sure(fitFiles(t, files, noisyConfig)), nil, nil}
	inRanks(2, files, func(rank int, f mlp.Files) { models[1+rank] = sure(fitFiles(t, f, noisyConfig)) })
	for _, m := range models {
		wantNormalIntervals(t, m, 0.9)
		x := model.Of(m).Summary.Columns[0].Edges
		wantNear(t, "the upper quartile of x", x[len(x)*3/4], 0.6745, 0.15)
	}
	if !bytes.Equal(fileOf(models[1]), fileOf(models[2])) {
		t.Error("the ranks have different files")
	}
}

func TestIntervalsStayWithinWhatATargetCanBe(t *testing.T) {
	x := normalValues(1, 1000)
	var ratingsAndCounts []float32
	for i, noise := range normalValues(2, len(x)) {
		rating := min(5, max(1, math.Round(float64(3+x[i]+noise))))
		ratingsAndCounts = append(ratingsAndCounts, float32(rating), float32(math.Exp(float64(x[i]+noise))))
	}
	set := sure(data.NewSet(sure(data.FromRows(x, 1)), sure(data.FromRows(ratingsAndCounts, 2)), data.Regress))
	intervals, _, err := fitted(t, set, noisyConfig).PredictIntervals(set.Inputs(), 0.95)
	for _, i := range sure(intervals, err) {
		if i.Lower[0] < min(1, i.Values[0]) || i.Upper[0] > max(5, i.Values[0]) || i.Lower[1] < min(0, i.Values[1]) || i.Upper[1] <= i.Values[1] {
			t.Fatalf("a rating from 1 to 5 and a positive amount get %+v", i)
		}
	}
}

func TestIntervalsThatCannotBeGivenSayWhy(t *testing.T) {
	set := noisySet(1, 200)
	m := fitted(t, set, noisyConfig)
	for level, want := range map[float64]string{0: "between 0 and 1", 90: "between 0 and 1", 0.99: "0.96 or less"} {
		_, _, err := m.PredictIntervals(set.Inputs(), level)
		wantErrorSaying(t, err, want)
	}
	if _, _, err := m.PredictIntervals(set.Inputs(), 0.96); err != nil {
		t.Errorf("the advice gives %v", err)
	}
	_, err := m.WithCalibration(set.Subset([]int{1, 2}))
	wantErrorSaying(t, err, "at least 38 rows")
	_, _, err = fitted(t, irisSet(), mlp.Config{Epochs: 1}).PredictIntervals(irisSet().Inputs(), 0.9)
	wantErrorSaying(t, err, "for a regression")
}

func TestTrainingOnFromAModelTellsOfNewCategories(t *testing.T) {
	lines, _ := noisyLines(2, 100)
	c := mlp.Config{Start: fitted(t, noisySet(1, 100), noisyConfig), Epochs: 1}
	tellsOfNew := func(line string) bool {
		return strings.Contains(line, `"shop" has new categories in 1 of the rows, first "mild"`)
	}
	for want, lines := range map[bool][]string{false: lines, true: append(slices.Clip(lines), "1,mild,2\n")} {
		if notices := trainerOf(t, noisySetOf(lines), c).Notices(); slices.ContainsFunc(notices, tellsOfNew) != want {
			t.Errorf("the notices are %q", notices)
		}
	}
}
