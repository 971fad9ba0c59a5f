package tabular_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/internal/testtable"
)

// rows makes a table of a header and n rows.
func rows(header string, n int, row func(i int) string) *tabular.Table {
	return must(build(infer.Options{}, append([]string{header}, series(n, row)...)...))
}

func notices(table *tabular.Table) string {
	return testtable.Told(must(table.Set(infer.Classify, "y")).Notices())
}

func TestPointsThatMayMarkThousandsAreNotGuessed(t *testing.T) {
	for _, lines := range [][]string{
		{"x|y", "1.983 €|a", "2.500 €|b"},
		{"x €|y", "1.983|a", "2.500|b"},
		{"x|y", "1.983|a", "925|b"},
		{"x|y", "1.983|13.01.2024", "2.500|14.01.2024"},
		{"x|y", "1.983|01.2024", "925|11.2024"},
	} {
		mentions(t, values(must(build(infer.Options{}, lines...))), "t.csv:2", "1.983 or 1983", "--decimal comma")
		mentions(t, values(must(build(infer.Options{Decimal: notation.Comma}, lines...))), "[1983 ")
		mentions(t, values(must(build(infer.Options{Decimal: notation.Point}, lines...))), "[1.983 ")
	}
	mentions(t, notices(must(build(infer.Options{}, "x|z|y", "1.983 €|0.5|a", "925 €|1.5|b"))), `points in column "x"`, "thousands")
}

func TestThreeDecimalsAloneAreFractions(t *testing.T) {
	for _, cells := range []string{"1.234 2.500", "1.234 0 5", "1.234 925 1983", "$1.234 $2.500", "1.234 925 0.125", "250.125 100"} {
		table := column(infer.Options{}, strings.Fields(cells)...)
		mentions(t, values(table), "["+strings.Trim(strings.Fields(cells)[0], "$"))
		equal(t, notices(table), "")
	}
}

func TestMonthsBeforeTheirYearAreDates(t *testing.T) {
	want := values(column(infer.Options{}, "2023-01", "2020-10", "2000-12"))
	for _, cells := range []string{"01.2023 10.2020 12.2000", "01/2023 10/2020 12/2000", "1/2023 10/2020 12/2000", "01-2023 10-2020 12-2000"} {
		equal(t, values(column(infer.Options{}, strings.Fields(cells)...)), want)
	}
	set := must(column(infer.Options{}, "01.2024", "12.2023", "02.2023").Set(infer.Classify, "y"))
	equal(t, must(set.TimeFolds("x", 2))[1], tabular.Split{Train: []int{1, 2}, Test: []int{0}})

	unpadded := column(infer.Options{}, series(24, func(i int) string { return fmt.Sprint(1+i%12, ".", []string{"202", "2021"}[i/12]) })...)
	equal(t, unpadded.Columns()[0].Format.Kind, notation.KindDate)
	mentions(t, notices(unpadded), "read as months", "--type x=number")
	mentions(t, notices(column(infer.Options{}, "01.2024", "52.2023")), "weeks")
}

func TestFractionsAreNotMonths(t *testing.T) {
	for _, cell := range []func(int) string{
		func(i int) string { return fmt.Sprint("1.", 2001+i) },
		func(i int) string { return fmt.Sprint(1+i%12, ".2") },
		func(i int) string { return fmt.Sprint(1+i%12, ".", 2023+50*i) },
	} {
		equal(t, column(infer.Options{}, series(24, cell)...).Columns()[0].Format.Kind, notation.KindNumber)
	}
}

var regions = []string{"region|x|y", "N|1.5|a", "N|2|b", "N Total|3.5|a", "S|4|a", "|6|b", "S Total|10|a", "Grand Total|13.5|a"}

func TestSubtotalsThatAddUpAreSkipped(t *testing.T) {
	table := must(build(infer.Options{}, regions...))
	equal(t, testtable.Told(table.Notices()), "skipped 3 rows of totals, on lines 4, 7, 8")
	equal(t, must(table.ReadColumn(1, tabular.Format{Kind: notation.KindNumber})), []float64{1.5, 2, 4, 6})
	equal(t, table.Place(2).String(), "t.csv:5")

	table = must(build(infer.Options{Expect: &infer.Layout{Names: []string{"x"}, Columns: 3}}, regions...))
	equal(t, []int{table.Rows(), must(table.Set(infer.Classify, "y")).Rows()}, []int{7, 4})
}

func TestRowsThatOnlyLookLikeSummariesAreNamed(t *testing.T) {
	lines := slices.Clone(regions)
	lines[3] = "N Total|99|a"
	mentions(t, must(build(infer.Options{}, lines...)).Notices(), `t.csv:4 holds "N Total"`, "2 later rows")

	lines = append(series(12, func(i int) string { return fmt.Sprint("N|", i) }), "Average|5.5", "Source: finance|")
	mentions(t, must(build(infer.Options{}, lines...)).Notices(), `t.csv:13 holds "Average"`, "remove it")
}

func TestTotalAndAverageMayBeCategories(t *testing.T) {
	for _, words := range [][]string{{"Good", "Above Average", "Average"}, {"Partial", "Total"}, {"Minor", "Total loss", "Total"}} {
		table := rows("kind|one|n", 30, func(i int) string { return fmt.Sprint(words[i%len(words)], "|1|", i*i%7) })
		equal(t, table.Rows(), 30)
		equal(t, table.Notices(), nil)
	}
}

func TestAColumnThatGivesTheClassAwayIsWarnedOf(t *testing.T) {
	row := func(i int) string {
		if i%2 == 0 {
			return fmt.Sprintf("||%s|no", []string{"", "1.5", "3"}[i%3])
		}
		return fmt.Sprintf("2024-02-%02d|%s|%s|yes", 1+i%28, []string{"moved", "price", "other"}[i%3], []string{"", "2.5", "3"}[i%3])
	}
	got := notices(rows("left|reason|noise|y", 60, row))
	mentions(t, got, `whether column "left" is missing tells the class`, `each category of column "reason" has only one class`)
	equal(t, strings.Count(got, "leakage"), 2)
	equal(t, strings.Count(notices(rows("left|reason|noise|y", 12, row)), "leakage"), 0)
}

func TestWaysOutSuitAColumnOfWords(t *testing.T) {
	months := column(infer.Options{}, series(12, func(i int) string { return []string{"Jan", "Feb", "Mar"}[i%3] })...)
	_, err := must(months.Set(infer.Classify, "y")).TimeFolds("x", 2)
	mentions(t, err, "needs dates or numbers", `"x"`, "--ordered")
	_, err = months.Set(infer.Regress, "x")
	mentions(t, err, "t.csv:2", "no cell of the column is a number")

	for _, task := range []infer.Task{"", infer.Multilabel} {
		_, err = must(build(infer.Options{}, "n|a|b", "1|x|", "2||x", "3|x|x")).Set(task, "a", "b")
		mentions(t, err, "t.csv:2", "write 1 in the marked cells and 0 in the blank ones")
	}
}

func TestAClassOfOneRowIsNamed(t *testing.T) {
	table := rows("x|y", 30, func(i int) string { return fmt.Sprint(i%7, "|", []string{"fraud", "no"}[min(i, 1)]) })
	equal(t, notices(table), `the class "fraud" has 1 row, too few to both learn and test; check the spelling, or add rows`)
}

func TestBlanksThatMayMeanNoAreNamed(t *testing.T) {
	set := must(must(build(infer.Options{}, "n|a|b", "1|1|1", "2||1", "3|1|0")).Set(infer.Multilabel, "a", "b"))
	mentions(t, set.Notices(), `column "a" has blanks but no 0`)
}
