package infer

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/mlp/mlp/internal/notation"
)

var (
	missingTokens = []string{"-999", "P"}
	spellings     = []string{
		"7", "-3", "2.5", "2,5", "1.234", "1,234", "0.125", "1.000", "1.234,5", "$1,234.50", "12%", "1e-3", "2.5e+03", "007",
		"", "NA", "P", "-999", "-999.0", "-999,0", "word", "inf", "10.2023", "01.2023", "52.2023", "1.2", "20240131", "20241301",
		"2024-01-31", "01/02/2024", "13/02/2024", "02/13/2024", "24/01/31", "31 Jan 2024 10:30",
	}
)

func randomCells(random *rand.Rand) (cells []string) {
	some := random.Perm(len(spellings))[:1+random.IntN(5)]
	for range 1 + random.IntN(40) {
		cells = append(cells, spellings[some[random.IntN(len(some))]])
	}
	return cells
}

func statsOf(cells, missing []string) *Stats {
	s, classifier := new(Stats), NewClassifier(missing)
	values, forms := make([]float64, len(cells)), make([]notation.Form, len(cells))
	for row, cell := range cells {
		var ok bool
		if values[row], forms[row], ok = notation.ScanPlain([]byte(cell)); !ok && slices.Index(cells, cell) == row {
			rows := len(slices.DeleteFunc(slices.Clone(cells), func(other string) bool { return other != cell }))
			s.AddText(classifier, cell, rows, row)
		}
	}
	s.AddPlain(classifier, values, forms, 0)
	return s
}

func TestStatisticsCountWhatReadingEachCellGives(t *testing.T) {
	formats := []notation.Format{{Kind: notation.KindNumber}, {Kind: notation.KindNumber, Decimal: notation.Comma}}
	for _, order := range []notation.DateOrder{"", notation.DayFirst, notation.MonthFirst, notation.YearFirst} {
		formats = append(formats, notation.Format{Kind: notation.KindDate, Dates: order})
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 2000 {
		cells, format := randomCells(random), formats[i%len(formats)]
		format.Missing = [][]string{nil, missingTokens}[random.IntN(2)]
		parser := notation.NewParser(format)
		var want census
		for _, cell := range cells {
			value := parser.Text(cell)
			if number, form, ok := notation.ScanPlain([]byte(cell)); ok {
				value = parser.Plain(number, form)
			}
			switch {
			case math.IsNaN(value):
				want.missing++
			case value == notation.Bad:
				want.bad++
			default:
				want.good++
				want.fractions = want.fractions || !notation.IsWhole(value)
			}
		}
		got := statsOf(cells, format.Missing).census(format)
		if got.fractions = got.fractions && format.Kind == notation.KindNumber; got != want {
			t.Fatalf("%q as %+v: got %+v, want %+v", cells, format, got, want)
		}
	}
}

func TestStatisticsOfPartsMergeIntoThoseOfTheWholeInEitherOrder(t *testing.T) {
	sorted := func(s *Stats) []Group {
		return slices.SortedFunc(slices.Values(s.Groups), func(a, b Group) int { return cmp.Compare(a.Traits, b.Traits) })
	}
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		cells := randomCells(random)
		cut, merged := random.IntN(len(cells)), new(Stats)
		merged.Merge(statsOf(cells[cut:], missingTokens), int64(cut))
		merged.Merge(statsOf(cells[:cut], missingTokens), 0)
		if got, want := fmt.Sprint(sorted(merged)), fmt.Sprint(sorted(statsOf(cells, missingTokens))); got != want {
			t.Fatalf("%q cut at %d:\ngot  %s\nwant %s", cells, cut, got, want)
		}
	}
}

func TestDistinctValuesAreEstimatedInBoundedRoom(t *testing.T) {
	const values, room = 50_000, 2000
	parts := [2]*Distinct{NewDistinct(room), NewDistinct(room)}
	for _, part := range parts { // no value repeats within a part
		for i := range values {
			part.Add(notation.Cell{Text: "value " + strconv.Itoa(i)}, 1)
		}
	}
	alone := parts[0].Repeats
	parts[0].Merge(parts[1])
	// The standard error is 1/√room, or 2.2%.
	distinct, words := parts[0].estimate()
	got := []bool{alone, parts[0].Repeats, parts[0].Common, len(parts[0].Values) <= 2*room}
	if math.Abs(float64(distinct)/values-1) > 0.07 || words/distinct != 2 || !reflect.DeepEqual(got, []bool{false, true, false, true}) {
		t.Errorf("%d values of %d words, and %v", distinct, words, got)
	}
}
