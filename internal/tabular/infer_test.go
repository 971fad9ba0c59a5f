package tabular_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/tabular"
)

func TestMissingTokensAmongNumbers(t *testing.T) {
	table := column(infer.Options{}, "1", "NA", "?", "3")
	equal(t, values(table), "[1 NaN NaN 3]")
	equal(t, table.Columns()[0].Missing, 2)
	equal(t, values(column(infer.Options{Missing: []string{"-999", "P"}}, "1", "-999.0", "P", "#DIV/0!", "2")), "[1 NaN NaN NaN 2]")
}

func TestOnlyAnEmptyCellIsMissingAmongWords(t *testing.T) {
	for _, cells := range [][]string{{"EU", "NA", "APAC"}, {"None", "basic", "pro"}, {"EU", "", "NA"}} {
		table := column(infer.Options{}, cells...)
		info := table.Columns()[0]
		names, _ := table.Categories(0, info.Format)
		equal(t, info.Format.Kind, notation.KindCategory)
		equal(t, info.Used, true)
		equal(t, names, cells)
	}
}

func TestCodesAreCategories(t *testing.T) {
	for _, cells := range [][]string{
		{"00501", "10001", "94105"}, {"12E3", "A100", "B7"}, {"12E3", "1200", "4567"}, {"0x1p4", "0x1p3", "16"}, {"1_000", "2_000", "5"},
	} {
		table := column(infer.Options{}, cells...)
		names, _ := table.Categories(0, tabular.Format{})
		equal(t, table.Columns()[0].Format.Kind, notation.KindCategory)
		equal(t, names, cells)
	}
	equal(t, values(column(infer.Options{Types: map[string]notation.Kind{"x": notation.KindNumber}}, "007", "12E3")), "[7 12000]")
}

func TestAStrayWordIsNamedWithItsLine(t *testing.T) {
	cells := series(6000, func(i int) string { return strconv.Itoa(i % 97) })
	cells[4998] = "P"
	mentions(t, values(column(infer.Options{}, cells...)), `t.csv:5000: column "x" holds "P" among 5,999 numbers`, "--missing P")
	mentions(t, values(column(infer.Options{}, "1.5", "inf", "2")), "t.csv:3", `"inf"`)
	mentions(t, values(column(infer.Options{}, "1.5", "2,5", "3.5")), "t.csv:3", "decimal mark")
	mentions(t, values(must(build(infer.Options{}, "about 5.1|3.5|1.4", "4.9|3.0|1.3", "4.7|3.2|1.2"))), "t.csv:1", "--header=yes")
	equal(t, column(infer.Options{Types: map[string]notation.Kind{"1": notation.KindCategory}}, cells...).Columns()[0].Err, nil)
}

func TestNumbersNeverBecomeCategoriesSilently(t *testing.T) {
	for wayOut, cell := range map[string]func(int) string{
		`--type x=number --missing "3+" overrides`:    func(i int) string { return []string{"0", "1", "2", "3+"}[i%4] },
		"write a number alone":                        func(i int) string { return fmt.Sprint(50+i%9, []string{" kg", " lb"}[i%2]) },
		"--type x=number overrides":                   func(i int) string { return fmt.Sprintf("%02d", i%13) },
		"--type x=number --missing unknown overrides": func(i int) string { return []string{"unknown", "unknown", fmt.Sprint(i, ".5")}[i%3] },
	} {
		set := must(column(infer.Options{}, series(40, cell)...).Set(infer.Classify, "y"))
		mentions(t, set.Notices(), "read as categories", wayOut)
	}
}

func TestDecimalMarks(t *testing.T) {
	for cells, want := range map[string]string{
		"1,5 1,234":       "[1.5 1.234]",
		"1,234 2.5":       "[1234 2.5]",
		"1,234 1,234,567": "[1234 1.234567e+06]",
		"1.234 2,5":       "[1234 2.5]",
		"1.234,5 7":       "[1234.5 7]",
		"1.234 2.345":     "[1.234 2.345]",
		"0,123 4,567":     "[0.123 4.567]",
	} {
		equal(t, values(column(infer.Options{}, strings.Fields(cells)...)), want)
	}
	mentions(t, values(column(infer.Options{}, "12", "1,234")), "t.csv:3", "1234 or 1.234", "--decimal")
	equal(t, values(column(infer.Options{Decimal: notation.Point}, "12", "1,234")), "[12 1234]")
	equal(t, values(column(infer.Options{Decimal: notation.Comma}, "12", "1,234")), "[12 1.234]")
	equal(t, values(must(build(infer.Options{}, "x|y", "1,234|0,5"))), "[1.234]")
	mentions(t, values(must(build(infer.Options{}, "x|y", "1.234|0,5"))), "--decimal")
}

func TestOrderOfDayAndMonth(t *testing.T) {
	iso := values(column(infer.Options{}, "2024-02-01", "2024-02-13"))
	equal(t, values(column(infer.Options{}, "01/02/2024", "13/02/2024")), iso)
	equal(t, values(column(infer.Options{}, "2/1/2024", "2/13/2024")), iso)
	equal(t, values(column(infer.Options{Types: map[string]notation.Kind{"x": notation.KindDate}}, "20240201", "20240213")), iso)
	mentions(t, values(column(infer.Options{}, "01/01/2024", "01/02/2024")), `t.csv:3: column "x" holds "01/02/2024"`, "--dates")
	mentions(t, values(column(infer.Options{}, "13/01/2024", "14/01/2024", "01/15/2024")), "t.csv:4", "--dates")
	equal(t, values(column(infer.Options{Dates: notation.MonthFirst}, "02/01/2024")), values(column(infer.Options{}, "1 Feb 2024")))
}

func TestColumnsThatAreLeftOut(t *testing.T) {
	for _, c := range []struct {
		name, cell, why string
		offset          int
	}{
		{"n", "%d", "counts the rows", 0},
		{"n", "%d", "counts the rows", 1},
		{"customer_id", "%d", "named like one", 500},
		{"OrderID", "9007199254740%d", "named like one", 900},
		{"code", "c%d", "an id", 0},
		{"", "%d", "unnamed index", 7},
		{"Unnamed: 0", "%d", "unnamed index", 7},
		{"note", "the parcel number %d came late", "free text", 0},
		{"one", "1%.0s", "constant", 0},
		{"word", "a%.0s", "constant", 0},
		{"nothing", "%.0s", "empty", 0},
		{"paid", "%d", "", 500},
		{"id", "%d.5", "", 0},
	} {
		lines := append([]string{c.name + "|z|y"}, series(30, func(i int) string {
			return fmt.Sprintf(strings.ReplaceAll(c.cell, "%d", "%s")+"|%d|%d", strconv.Itoa(c.offset+i), i%7, i%2)
		})...)
		table := must(build(infer.Options{}, lines...))
		if info := table.Columns()[0]; info.Used != (c.why == "") {
			t.Errorf("column %q of %s: used is %v (%s)", c.name, c.cell, info.Used, info.Why)
		} else if info.Optional { // the encoding decides, and tells
			equal(t, info.Why.Error(), c.why)
		} else if !info.Used {
			mentions(t, must(table.Set(infer.Classify, "y")).Notices(), c.why, "--use")
		}
		equal(t, must(build(infer.Options{Use: []string{"1"}}, lines...)).Columns()[0].Used, true)
		equal(t, must(build(infer.Options{Drop: []string{"z"}}, lines...)).Columns()[1].Used, false)
	}
}

func TestATruthTableHasNoId(t *testing.T) {
	equal(t, column(infer.Options{}, "0", "1").Columns()[0].Used, true)
}
