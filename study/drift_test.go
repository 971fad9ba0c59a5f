package study_test

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp/study"
)

func TestDriftNamesTheColumnThatMovedAndHow(t *testing.T) {
	for _, c := range []struct {
		column     int
		change     func(row int, cell string) string
		cells      string
		after      float64
		prediction bool
	}{
		{0, func(_ int, cell string) string {
			return strconv.FormatFloat(3*must(strconv.ParseFloat(cell, 64)), 'f', 2, 64)
		}, "above ", 0.95, true},
		{1, func(row int, cell string) string { return []string{cell, "", "", "", ""}[row%5] }, "missing", 0.8, false},
		{2, func(int, string) string { return "CORK" }, `"Cork"`, 1, true},
		{2, func(row int, cell string) string { return []string{cell, cell, cell, "Derry"}[row%4] }, "new or rare", 0.25, false},
		{3, func(_ int, cell string) string { return "2024" + cell[4:7] + "-01" }, "after 2023-11-", 1, true},
	} {
		cells := sales(3, 300)
		for row, cell := range cells[c.column] {
			cells[c.column][row] = c.change(row, cell)
		}
		r := must(study.Drift(saleModel(), saleTable(cells)))
		got := r.Columns[c.column]
		if !slices.Equal(r.Drifted, saleColumns[c.column:][:1]) || !strings.HasPrefix(got.Cells, c.cells) || got.After < c.after-0.05 {
			t.Errorf("%v drifted, with %+v; want a share of %v %s", r.Drifted, got, c.after, c.cells)
		}
		if p := r.Predictions[0]; p.Of != "price" || p.Drifted != c.prediction {
			t.Errorf("with %s changed, the predictions are %+v", saleColumns[c.column], p)
		}
	}
}

func TestFreshSamplesSeldomRaiseAnAlarm(t *testing.T) {
	const trials = 200
	columns, predictions := 0, 0
	for trial := range uint64(trials) {
		m := must(saleModel().WithReference(saleTable(sales(100+trial, []int{30, 400}[trial%2]))))
		r := must(study.Drift(m, saleTable(sales(1000+trial, []int{5, 100, 600}[trial%3]))))
		if len(r.Drifted) > 0 {
			columns++
		}
		if r.Predictions[0].Drifted {
			predictions++
		}
	}
	// At the promised 1 in 100, more than 6 has a chance of 0.004.
	if t.Logf("false alarms in %d: %d for columns, %d for predictions", trials, columns, predictions); max(columns, predictions) > 6 {
		t.Fail()
	}
}

func TestRowsInPartsDriftAsTheWhole(t *testing.T) {
	monitor, cells := must(study.NewDriftMonitor(saleModel())), sales(4, 3)
	if _, err := monitor.Report(); err == nil {
		t.Error("no rows give a report")
	}
	whole := saleTable(cells)
	cells[0] = []string{"70", "wide", "90"}
	must(0, monitor.Add(whole.Subset([]int{0, 1})))
	if err := monitor.Add(saleTable(cells)); err == nil || !strings.Contains(err.Error(), "wide") {
		t.Errorf("a bad cell gives %v", err)
	}
	must(0, monitor.Add(whole.Subset([]int{2})))
	if got, want := must(monitor.Report()), must(study.Drift(saleModel(), whole)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
