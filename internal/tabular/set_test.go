package tabular_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/internal/testtable"
)

func TestNumericLabelsMergeAndSortAsNumbers(t *testing.T) {
	set := must(column(infer.Options{}, "1", "10", "2", "1.0", "+1", "-1").Set(infer.Classify, "x"))
	equal(t, set.Classes(), []string{"-1", "1", "2", "10"})
	equal(t, set.Labels(), []int32{1, 3, 2, 1, 1, 0})
	equal(t, must(column(infer.Options{}, "010", "002", "1").Set(infer.Classify, "x")).Classes(), []string{"1", "002", "010"})
	equal(t, must(column(infer.Options{}, "10%", "5%").Set(infer.Classify, "x")).Classes(), []string{"5%", "10%"})
	equal(t, must(column(infer.Options{}, "9007199254740993", "9007199254740992").Set(infer.Classify, "x")).Labels(), []int32{1, 0})
}

func TestRowsWithNoTargetAreSkippedAndCounted(t *testing.T) {
	table := column(infer.Options{}, "1", "", "NA", "2")
	for _, task := range []infer.Task{infer.Classify, infer.Regress} {
		set := must(table.Set(task, "x"))
		equal(t, []int{set.Rows(), set.SourceRow(1), set.Inputs().Line(1)}, []int{2, 3, 5})
		mentions(t, set.Notices(), "skipped 2 rows with no target")
	}
	mentions(t, must(column(infer.Options{}, "EU", "NA").Set(infer.Classify, "x")).Notices(), `"NA" is taken as a class`)
	_, err := column(infer.Options{}, "", "").Set(infer.Classify, "x")
	mentions(t, err, "no row has a target")
}

func TestTheTaskIsInferredWithANotice(t *testing.T) {
	for _, c := range []struct {
		want infer.Task
		cell func(int) string
	}{
		{infer.Classify, func(i int) string { return "abc"[i%3:] }},
		{infer.Classify, func(i int) string { return strconv.Itoa(i % 7) }},
		{infer.Classify, func(i int) string { return strconv.Itoa(i % 50) }},
		{infer.Regress, func(i int) string { return strconv.Itoa(i * i % 211) }},
		{infer.Regress, func(i int) string { return fmt.Sprint(float64(i%5) / 4) }},
	} {
		set := must(column(infer.Options{}, series(400, c.cell)...).Set("", "x"))
		equal(t, set.Task(), c.want)
		mentions(t, set.Notices(), string(c.want), "--task")
	}
	table := must(build(infer.Options{}, "x|a|b|c", "0.5|1|0|yes", "1.5|0|1|yes", "2.5|1|0|no"))
	equal(t, must(table.Set("", "a", "c")).Task(), infer.Multilabel)
	equal(t, must(table.Set("", "x", "a")).Task(), infer.Regress)
	oneHot := must(table.Set("", "a", "b"))
	equal(t, oneHot.Classes(), []string{"a", "b"})
	equal(t, oneHot.Labels(), []int32{0, 1, 0})
	last := must(table.Set(""))
	equal(t, last.Inputs().Names(), []string{"x", "a", "b"})
	mentions(t, last.Notices(), `last column, column "c"`)
}

func TestTargetsThatDoNotFitTheTaskAreNamed(t *testing.T) {
	table := must(build(infer.Options{}, "x|a|b", "0.5|1|1", "P|0|2"))
	for want, makeSet := range map[string]func() (*tabular.Set, error){
		`t.csv:3: column "x" holds "P"`: func() (*tabular.Set, error) { return table.Set(infer.Regress, "x") },
		"not 0 or 1":                    func() (*tabular.Set, error) { return table.Set(infer.Multilabel, "a", "b") },
		"given twice":                   func() (*tabular.Set, error) { return table.Set(infer.Regress, "a", "2") },
		"--task is":                     func() (*tabular.Set, error) { return table.Set("guess", "a") },
		"2×2, but the targets are 3×1":  func() (*tabular.Set, error) { return inner(data.NewClassSet(make([]float32, 4), 2, []int{1, 2, 3})) },
		"whole rows of 3":               func() (*tabular.Set, error) { return inner(data.NewValueSet(make([]float32, 4), 3, nil)) },
		"+Inf": func() (*tabular.Set, error) {
			return inner(data.NewValueSet(make([]float32, 1), 1, []float32{float32(math.Inf(1))}))
		},
	} {
		_, err := makeSet()
		mentions(t, err, want)
	}
}

func TestACopyOfTheTargetIsWarnedOf(t *testing.T) {
	table := must(build(infer.Options{}, append([]string{"noise|code|class|cents|price"}, series(30, func(i int) string {
		return fmt.Sprintf("%d|%d|%c|%d|%d.5", i*i%11, i%3, 'a'+i%3, i*i*100+50, i*i)
	})...)...))
	for target, leak := range map[string]string{"class": "code", "price": "cents"} {
		notices := testtable.Told(must(table.Set("", target)).Notices())
		mentions(t, notices, "leakage; --drop "+leak)
		equal(t, strings.Count(notices, "leakage"), 1)
	}
}

func TestWeightsFollowTheirRows(t *testing.T) {
	set := must(must(build(infer.Options{}, "w|x|y", "1|5|a", "2|6|", "3|7|b", "0|-8|a")).Set(infer.Classify, "y"))
	weighted := must(set.WithWeightColumn("w"))
	equal(t, weighted.Inputs().Names(), []string{"x"})
	equal(t, weighted.Subset([]int{2, 1}).Weights(), []float64{0, 3})
	equal(t, weighted.Subset([]int{2, 1}).Subset([]int{1}).SourceRow(0), 2)
	_, err := set.WithWeightColumn("x")
	mentions(t, err, "t.csv:5", "negative")
	_, err = set.WithWeights([]float64{1})
	mentions(t, err, "1 weight for 3 rows")
}

func sortedSet(sizes ...int) *tabular.Set {
	var labels []int
	for class, size := range sizes {
		labels = append(labels, slices.Repeat([]int{class}, size)...)
	}
	return tabular.OfSet(must(data.NewClassSet(make([]float32, len(labels)), 1, labels)))
}

func classSizes(set *tabular.Set, rows []int) []int {
	sizes := make([]int, len(set.Classes()))
	for _, label := range set.Subset(rows).Labels() {
		sizes[label]++
	}
	return sizes
}

func TestHoldOutIsStratifiedAndASingleRowTrains(t *testing.T) {
	set := sortedSet(50, 1, 50)
	for seed := range uint64(20) {
		split := must(set.HoldOut(0.2, seed))
		equal(t, classSizes(set, split.Test), []int{10, 0, 10})
		equal(t, classSizes(set, split.Train), []int{40, 1, 40})
		equal(t, must(set.HoldOut(0.2, seed)), split)
		equal(t, slices.Equal(must(set.HoldOut(0.2, seed+1)).Test, split.Test), false)
	}
	equal(t, len(must(sortedSet(slices.Repeat([]int{3}, 100)...).HoldOut(0.1, 1)).Test), 30)
	_, err := set.HoldOut(math.NaN(), 1)
	mentions(t, err, "below 1")
}

func TestFoldsTestEachRowOnceAndSpreadTheClasses(t *testing.T) {
	set, tested := sortedSet(40, 10, 5), map[int]bool{}
	for _, fold := range must(set.Folds(5, 1)) {
		equal(t, classSizes(set, fold.Test), []int{8, 2, 1})
		equal(t, classSizes(set, fold.Train), []int{32, 8, 4})
		for _, row := range fold.Test {
			tested[row] = true
		}
	}
	equal(t, len(tested), 55)
	_, err := set.Folds(56, 1)
	mentions(t, err, "55 rows")
}

func TestAGroupIsNeverOnBothSides(t *testing.T) {
	set := must(column(infer.Options{}, series(60, func(i int) string { return fmt.Sprint("g", i%12) })...).Set(infer.Classify, "y"))
	for _, fold := range must(set.GroupFolds("x", 4, 1)) {
		equal(t, len(fold.Test), 15)
		for _, row := range fold.Test {
			equal(t, slices.ContainsFunc(fold.Train, func(other int) bool { return other%12 == row%12 }), false)
		}
	}
}

func TestTimeFoldsTrainOnThePast(t *testing.T) {
	// As scikit-learn's TimeSeriesSplit(2) cuts seven rows.
	equal(t, must(sortedSet(3, 4).TimeFolds("", 2)), []tabular.Split{
		{Train: []int{0, 1, 2}, Test: []int{3, 4}},
		{Train: []int{0, 1, 2, 3, 4}, Test: []int{5, 6}},
	})
	set := must(column(infer.Options{}, "2024-03-01", "2024-01-01", "2024-02-01", "2024-01-01", "2024-01-01", "2024-03-01").Set(infer.Classify, "y"))
	equal(t, must(set.TimeFolds("x", 2)), []tabular.Split{
		{Train: []int{1, 3, 4}, Test: []int{2}},
		{Train: []int{1, 2, 3, 4}, Test: []int{0, 5}},
	})
	_, err := set.TimeFolds("x", 3)
	mentions(t, err, "too many")
}

func inner(set *data.Set, err error) (*tabular.Set, error) { return tabular.OfSet(set), err }
