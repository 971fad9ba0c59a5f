package tabular_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/internal/testtable"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func mentions(t *testing.T, message any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(testtable.Told(message), part) {
			t.Errorf("%v\ndoes not mention %s", testtable.Told(message), part)
		}
	}
}

// build makes a table from lines whose cells are apart by "|".
func build(options infer.Options, lines ...string) (*tabular.Table, error) {
	b := tabular.NewBuilder("t.csv", options)
	for i, line := range lines {
		var row [][]byte
		for cell := range strings.SplitSeq(line, "|") {
			row = append(row, []byte(cell))
		}
		if err := b.AddBytes(i+1, row); err != nil {
			return nil, err
		}
	}
	return b.Table()
}

// column makes a table of a column x, and a column y of alternating classes.
func column(options infer.Options, cells ...string) *tabular.Table {
	lines := []string{"x|y"}
	for i, cell := range cells {
		lines = append(lines, cell+"|"+"ab"[i%2:i%2+1])
	}
	return must(build(options, lines...))
}

func series(n int, cell func(i int) string) []string {
	cells := make([]string, n)
	for i := range cells {
		cells[i] = cell(i)
	}
	return cells
}

// values prints the first column as it would be trained on.
func values(t *tabular.Table) string {
	info := t.Columns()[0]
	if info.Err != nil {
		return testtable.Told(info.Err)
	}
	out := make([]float64, t.Rows())
	must(t.Reader(0, info.Format))(out, 0)
	return fmt.Sprint(out)
}

func TestEveryCellKeepsItsTextAndValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cells := series(7000, func(i int) string { // blocks that are narrow, wide and mixed
		x := random.NormFloat64()
		return []string{strconv.Itoa(i), fmt.Sprintf("%.4f", x), fmt.Sprintf("%.12f", x), fmt.Sprintf("%.*e", i%5, x)}[i/2000]
	})
	table := column(infer.Options{}, cells...)
	got := make([]float64, len(cells)-5)
	must(table.Reader(0, tabular.Format{Kind: notation.KindNumber}))(got, 5)
	for row, cell := range cells[5:] {
		want := must(strconv.ParseFloat(cell, 64))
		if text := table.Text(row+5, 0); text != cell && want != 0 || got[row] != want {
			t.Fatalf("%q became %q and %v", cell, text, got[row])
		}
	}
}

func TestKeptColumnsAreExact(t *testing.T) {
	cells := []string{"9007199254740993", "00012", " 7 ", "1.10", "0.12345678901234567891", "1E+05", "-0"}
	table := column(infer.Options{Keep: []string{"X"}}, cells...)
	for row, cell := range cells {
		equal(t, table.Text(row, 0), cell)
	}
	equal(t, values(column(infer.Options{Keep: []string{"x"}}, " 1,5", "2,250")), "[1.5 2.25]")
}

func TestTypedCellsReadAsTheirText(t *testing.T) {
	b := tabular.NewBuilder("book.xlsx", infer.Options{Decimal: notation.Comma})
	text, day := tabular.TextCell, time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	for i, row := range [][]tabular.Cell{
		{text("Quarterly report")},
		{},
		{text("x"), text("id"), text("when")},
		{tabular.NumberCell(1.234), tabular.IntCell(1<<53 + 1), tabular.TimeCell(day)},
		{tabular.NumberCell(math.NaN()), tabular.IntCell(7)},
		{tabular.NumberCell(2), tabular.IntCell(8), tabular.TimeCell(day.Add(time.Hour))},
	} {
		if err := b.Add(i+1, row); err != nil {
			t.Fatal(err)
		}
	}
	table := must(b.Table())
	equal(t, table.Names(), []string{"x", "id", "when"})
	equal(t, values(table), "[1.234 NaN 2]")
	equal(t, table.Text(0, 1), "9007199254740993")
	equal(t, table.Columns()[2].Format.Kind, notation.KindDate)
	equal(t, table.Place(2).String(), "book.xlsx:6")
}

func TestArraysAreFlattenedAndNotCopied(t *testing.T) {
	pixels := []float32{1, 2, 3, 4, 5, 6, 7, 0.1}
	table := tabular.FromArray(must(tabular.NewArray(pixels, 2, 2, 2)))
	image, _ := table.Image()
	equal(t, image, tabular.Image{Height: 2, Width: 2})
	equal(t, []int{table.Rows(), table.Width()}, []int{2, 4})
	equal(t, &table.Float32s()[0] == &pixels[0], true)
	equal(t, table.Subset([]int{1}).Text(0, 3), "0.1")
	_, err := table.WithImage(tabular.Image{Height: 3, Width: 1})
	mentions(t, err, "4 values", "3×1")
}

func TestColumnsAreFoundByNameOrNumber(t *testing.T) {
	table := must(build(infer.Options{}, "Body Mass|a|A|1", "1|2|3|4"))
	for name, want := range map[string]int{"body_mass": 0, "a": 1, "A": 2, "1": 3, "2": 1} {
		equal(t, must(table.Find(name)), want)
	}
	_, err := table.Find("mass")
	mentions(t, err, `"mass"`, `"Body Mass"`)
	_, err = table.Find("5")
	mentions(t, err, "from 1 to 4")
	equal(t, infer.MatchNames([]string{"ab", "AB", "x"}, []string{"Ab", "X", "x"}), []int{-1, -1, 2})
}

func TestOptionsThatFitNothingAreErrors(t *testing.T) {
	for flag, options := range map[string]infer.Options{
		"--drop": {Drop: []string{"z"}}, "--use": {Use: []string{"z"}}, "--keep": {Keep: []string{"9"}},
		"--type": {Types: map[string]notation.Kind{"x": "word"}}, "--decimal": {Decimal: "dot"}, "--dates": {Dates: "iso"},
		"--header": {Header: "maybe"},
	} {
		_, err := build(options, "x|y", "1|2")
		mentions(t, err, flag)
	}
}

func TestColumnsOfUnequalLengthAreRefused(t *testing.T) {
	_, err := data.NewTable(data.Numbers("x", []float64{1, 2}), data.Texts("y", []string{"a"}))
	mentions(t, err, `"y" has 1`, `"x" has 2`)
}

func TestARowOfTotalsIsSkippedOnlyIfItSums(t *testing.T) {
	table := must(build(infer.Options{}, "shop|sales", "a|1.5", "b|2", "Total|3.5"))
	equal(t, table.Rows(), 2)
	mentions(t, table.Notices(), "line 4", "totals")
	equal(t, must(build(infer.Options{}, "brand|sales", "Shell|1.5", "Esso|2", "Total|9")).Rows(), 3)
}

func TestHeaders(t *testing.T) {
	two := []string{"column 1", "column 2"}
	for name, c := range map[string]struct {
		header infer.Header
		lines  []string
		names  []string
		rows   int
	}{
		"words above numbers":    {"", []string{"a|b", "1|2"}, []string{"a", "b"}, 1},
		"numbers":                {"", []string{"1|2", "3|4"}, two, 2},
		"a label first":          {"", []string{"T|2", "I|5"}, two, 2},
		"a missing cell first":   {"", []string{"NA|x", "1|x", "2|y"}, two, 3},
		"words that recur":       {"", []string{"p|x", "e|x", "p|b"}, two, 3},
		"words above words":      {"", []string{"kind|cap", "e|x", "p|b"}, []string{"kind", "cap"}, 2},
		"a year among names":     {"", []string{"size|2024", "1|2"}, []string{"size", "2024"}, 1},
		"pandas' numbers":        {"", []string{"0|1", "0.5|1.5"}, []string{"0", "1"}, 1},
		"a truth table":          {"", []string{"0|1", "1|0"}, two, 2},
		"groups above names":     {"", []string{"size||", "a|b|c", "1|2|3"}, []string{"a", "b", "c"}, 1},
		"an empty name":          {"", []string{"a||c", "1|2|3", "4|5|6"}, []string{"a", "column 2", "c"}, 2},
		"forced on":              {infer.HeaderYes, []string{"1|2", "3|4"}, []string{"1", "2"}, 1},
		"forced off":             {infer.HeaderNo, []string{"a|b", "3|4"}, two, 2},
		"a header one short":     {"", []string{"a|b", "Fiat|1|2", "Volvo|3|4"}, []string{"column 1", "a", "b"}, 2},
		"a gap in the first row": {"", []string{"1|", "2|3", "4|5"}, two, 3},
	} {
		t.Run(name, func(t *testing.T) {
			table := must(build(infer.Options{Header: c.header}, c.lines...))
			equal(t, table.Names(), c.names)
			equal(t, table.Rows(), c.rows)
			if slices.Equal(c.names, two) && c.header == "" {
				mentions(t, table.Notices(), "--header=yes")
			}
		})
	}
}
