package tabular_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/internal/testtable"
)

func cellsOf(text string) *tabular.Table {
	return column(infer.Options{}, strings.Split(text, "; ")...)
}

func TestAColumnWithOneUnitHoldsNumbers(t *testing.T) {
	for cells, want := range map[string]string{
		"88.7 kg; 62kg; NA; 70; 3 KG": "[88.7 62 NaN 70 3]",
		"1,5 m²; 1.234,5 m²":          "[1.5 1234.5]",
		"1 year; 2 years":             "[1 2]",
		"45 min; 90 min":              "[45 90]",
		"EUR 12; EUR 7.5":             "[12 7.5]",
		"€5; EUR 12; EUR 7.5":         "[5 12 7.5]",
	} {
		equal(t, values(cellsOf(cells)), want)
		mentions(t, notices(cellsOf(cells)), "is read as numbers", "--type x=category")
	}
	mentions(t, values(cellsOf("1,200 g; 950 g")), "1200 or 1.2", "--decimal")
	for _, cells := range []string{"5 kg; 300 g; 2 kg", "5 mW; 5 MW", "1.2k; 3k; 950", "1st; 2nd; 3rd", "5 m; 2 km"} {
		equal(t, cellsOf(cells).Kind(0).Format.Kind, notation.KindCategory)
	}
}

func TestMixedCurrenciesGetANotice(t *testing.T) {
	mentions(t, notices(cellsOf("$1; ¥150; 3")), "amounts in $ and in another currency")
	equal(t, notices(cellsOf("$1; $150; 3")), notices(cellsOf("1; 150; 3")))
}

func TestAdviceOnAColumnWithManyBadCellsCoversThemAll(t *testing.T) {
	mentions(t, values(cellsOf("154.8; 120.1; 137,4")), "write the whole column with one mark")
	mentions(t, values(cellsOf(strings.Repeat("1.5; 2.25; ", 20)+"1 CR; 2 CR; 3 CR; 4 CR")), "so do other cells", "--type x=category")
}

func TestAModelsUnitRulesLaterFiles(t *testing.T) {
	trained := cellsOf("88.7 kg; 62 kg").Kind(0).Format
	equal(t, must(cellsOf("70; 80 Kg").ReadColumn(0, trained)), []float64{70, 80})
	_, err := cellsOf("150 lb; 160 lb").ReadColumn(0, trained)
	mentions(t, err, "t.csv:2", `"150 lb"`, `unit "kg"`)
	_, err = cellsOf("150 lb; 160 lb").ReadColumn(0, cellsOf("1; 2").Kind(0).Format)
	mentions(t, err, "t.csv:2", "not a number")
}

func TestTimesOfDayAndDurationsAreDays(t *testing.T) {
	for cells, want := range map[string]string{
		"06:00; 18:00; NA":          "[0.25 0.75 NaN]",
		"6:00 AM; 6 PM":             "[0.25 0.75]",
		"6h; 1d 12h; 720m":          "[0.25 1.5 0.5]",
		"0 days 06:00:00; 36:00:00": "[0.25 1.5]",
		"22:30; 1:30:00":            "[0.015625 0.0625]",
		"18:00; 06:00:00; 12:00:00": "[0.75 0.25 0.5]",
		"22:30.0; 45:00":            "[0.015625 0.03125]",
	} {
		equal(t, values(cellsOf(cells)), want)
		equal(t, cellsOf(cells).Kind(0).Format.ShownKind(), notation.KindTime)
	}
	mentions(t, notices(cellsOf("22:30; 1:30:00")), `"22:30" is read as minutes and seconds`)
	asTime := infer.Options{Types: map[string]notation.Kind{"x": notation.KindTime}}
	equal(t, values(column(asTime, "360 min", "720 min")), "[0.25 0.5]")
	mentions(t, values(column(asTime, "1:30:00", "90")), "t.csv:3", "01:30:00 or 90s")
}

func TestTargetsMayHaveUnitsOrBeTimes(t *testing.T) {
	for format, task := range map[string]infer.Task{"%d.5 kg": infer.Regress, "1:%02d": infer.Regress, "%.0s1 star": infer.Classify} {
		set := must(rows("x|y", 40, func(i int) string {
			return fmt.Sprint(i%7, "|", strings.NewReplacer("%d", fmt.Sprint(i), "%02d", fmt.Sprint(10+i), "%.0s", fmt.Sprint(i%3)).Replace(format))
		}).Set("", "y"))
		equal(t, []any{set.Task(), set.Rows()}, []any{task, 40})
	}
}

func TestAnyDateIsReadByItsLayout(t *testing.T) {
	cells := series(150, func(i int) string { return fmt.Sprintf("day %d of 2023", 1+i) })
	mentions(t, notices(column(infer.Options{}, cells...)), `"day 1 of 2023"`, "--date-layout x=LAYOUT")
	options := infer.Options{DateLayouts: map[string]string{"x": "day %j of %Y"}}
	equal(t, values(column(options, cells[0], "NA", cells[31])), values(cellsOf("2023-01-01; ; 2023-02-01")))

	cells[140] = "day 400 of 2023"
	table := column(options, cells...)
	_, err := table.ReadColumn(0, table.Kind(0).Format)
	mentions(t, err, "t.csv:142", "does not fit the layout")

	options.DateLayouts["x"] = "%y%m%d"
	equal(t, values(column(options, "230101", "050201")), values(cellsOf("2023-01-01; 2005-02-01")))
	mentions(t, notices(cellsOf("Jun-23; Jul-23")), "a month and a year", `--date-layout x="%b-%d"`)
}

func TestNumbersThatMayMeanMissingAreNamed(t *testing.T) {
	with := func(sentinel string, every int, other func(i int) any) string {
		return notices(rows("x|y", 300, func(i int) string {
			if i%every == 1 {
				return fmt.Sprint(sentinel, "|", i%2)
			}
			return fmt.Sprint(other(i), "|", i%2)
		}))
	}
	ordinary := func(i int) any { return float64(i*37%400)/10 - 5 }
	for sentinel, want := range map[string]string{"-999.0": "-999", "9999": "9999", "999.9": "999.9", "-32768": "-32768"} {
		mentions(t, with(sentinel, 21, ordinary), `column "x" holds `+want, "--missing "+want)
	}
	mentions(t, with("-200", 21, func(i int) any { return 600 + 5*i }), "--missing -200")
	mentions(t, with("-9", 21, func(i int) any { return i % 50 }), "--missing -9")
	equal(t, with("5000", 300, ordinary), "")                          // a lone outlier
	equal(t, with("0", 3, func(i int) any { return 2000 + i }), "")    // often nothing
	equal(t, with("99", 21, func(i int) any { return 18 + i%75 }), "") // an age
	equal(t, with("-1", 21, func(i int) any { return i % 30 }), "")    // a temperature
}

func TestAGuessedTargetOfNamesIsAskedFor(t *testing.T) {
	table := rows("x|name", 50, func(i int) string { return fmt.Sprint(i%7, "|n", i%45) })
	_, err := table.Set("")
	mentions(t, err, `"name"`, "45 values, 40 are on one row each", "--target")
	equal(t, len(must(table.Set("", "name")).Classes()), 45)
}

func TestATypeThatAFileStoresIsKept(t *testing.T) {
	b := tabular.NewBuilder("t", infer.Options{})
	equal(t, b.SetNames([]string{"zip", "day", "rate", "y"}), nil)
	for column, kind := range []notation.Kind{notation.KindCategory, notation.KindCategory, notation.KindNumber} {
		b.SetStored(column, kind)
	}
	for i := range 48 {
		equal(t, b.Add(i+1, []tabular.Cell{
			tabular.TextCell(fmt.Sprint(10000 + i%20)), tabular.TextCell(fmt.Sprintf("2024-01-%02d", 1+i%5)),
			tabular.NumberCell(float64(10000*(1+i%12)+2023) / 1e4), tabular.IntCell(int64(i % 7 % 2)),
		}), nil)
	}
	table := must(must(b.Table()).Copy())
	for column, kind := range []notation.Kind{notation.KindCategory, notation.KindCategory, notation.KindNumber} {
		equal(t, table.Kind(column).Format.Kind, kind)
	}
	mentions(t, testtable.Told(notices(table)), "--type zip=number", "--type day=date")
}
