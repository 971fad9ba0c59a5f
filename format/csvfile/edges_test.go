package csvfile_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/testtable"
)

const plantsHeader = "length,width,site,kind\n"

func plants(from, to int) (rows string) {
	for i := from; i < to; i++ {
		rows += fmt.Sprintf("%d.%d,%d.5,%s,%s\n", 2+i%5, 1+i%9, i%4, []string{"north", "south", "east"}[i%3], []string{"yes", "no"}[i%2])
	}
	return rows
}

func TestWhatLiesRoundATableIsSkippedWithANotice(t *testing.T) {
	for _, n := range []int{12, 240} {
		rows := plants(0, n)
		want := understood(must(read(plantsHeader + rows)))
		for name, c := range map[string]struct{ text, notice string }{
			"titles of two cells": {"Source,Survey,\n\nUpdated,2024-06-28,\n\n" + plantsHeader + rows, "starts on line 5"},
			"padded titles":       {"Year,2024,,\nPlots,3,,\n,,,\n" + plantsHeader + rows, "starts on line 4"},
			"prose with commas":   {"Plants of the north, south, east, west, and centre\n" + plantsHeader + rows, "starts on line 2"},
			"codes above names":   {"X1,X2,X3,Y\n" + plantsHeader + rows, "starts on line 2"},
			"groups above names":  {"size,size,place,place\n" + plantsHeader + rows, "starts on line 2"},
			"units":               {plantsHeader + "cm,cm,,\n" + rows, `line 2: "cm, cm"`},
			"one unit":            {plantsHeader + "[cm],,,\n" + rows, "line 2"},
			"types and units":     {plantsHeader + "float,float,text,text\n(cm),1/s,-,-\n" + rows, "2 rows of names or units"},
			"a source":            {plantsHeader + rows + "\nSource: a survey\n", `"Source: a survey"`},
			"a count":             {plantsHeader + rows + "(80 rows)\n\n", `"(80 rows)"`},
			"a bare count":        {plantsHeader + rows + "80 rows selected.\n", "1 row below"},
			"a padded note":       {plantsHeader + rows + ",,,\nExported,2024-06-28,,\n,,,\n", "1 row below"},
			"notes":               {plantsHeader + rows + "\nNotes\n1,in spring\nBy Ann, Bo, Cy, and Di\nsee a, b, c, d, e\n", "4 rows below"},
			"joined files":        {plantsHeader + plants(0, n/2) + plantsHeader + plants(n/2, n), "header comes again"},
			"joined exports": {plantsHeader + "cm,cm,,\n" + plants(0, n/2) + "(6 rows)\n\ufeff" + plantsHeader + "cm,cm,,\n" + plants(n/2, n),
				"2 rows in which the header"},
			"a database client": {strings.ReplaceAll(plantsHeader+"------+-----+----+----\n"+rows+"(12 rows)\n", ",", " | "), "1 row below"},
		} {
			if table, err := read(c.text); err != nil {
				t.Errorf("%s, %d rows: %v", name, n, err)
			} else if got, told := understood(table), testtable.Told(table); got != want || !strings.Contains(told, c.notice) {
				t.Errorf("%s, %d rows: %.200s\n%s", name, n, got, told)
			}
		}
	}
}

func TestRowsThatAreOnlyFaultyAreNotSkipped(t *testing.T) {
	rows := plants(0, 30)
	for text, want := range map[string]string{
		rows + "5.1,2.5\n":                 "t.csv:32: the row has 2 cells",
		rows + "5.1,2.5,north,yes,7\n":     "t.csv:32: the row has 5 cells",
		rows + "Second plot\n" + rows:      "t.csv:32: the row has 1 cell",
		rows + "Source: x\n5.1,1,north,no": "t.csv:32: the row has 1 cell",
		rows + "P,2.5,north,yes\n":         `t.csv:32: column "length" holds "P"`,
		"P,Q,north,yes\n" + rows:           `t.csv:2: column "length" holds "P"`,
		rows + "Second plot,,,\n" + rows:   `t.csv:32: column "length" holds "Second plot"`,
		"NA,NA,west,maybe\n" + rows:        "length:[NaN 2.1",
		rows + ",,west,\n":                 "NaN] width",
	} {
		table, err := read(plantsHeader + text)
		got := fmt.Sprint(err)
		if err == nil {
			got = understood(table)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.20q…%q: %.300s", text, text[len(text)-20:], got)
		}
	}
}

func TestHeadersOfNumbersAndRowNames(t *testing.T) {
	body := func(format string, columns int) (rows string) {
		for i := range 20 {
			rows += strings.ReplaceAll(format, "#", fmt.Sprint(3*i+2))
			for j := range columns {
				rows += fmt.Sprintf(",%d.5", (i*7+j*j*13)%41)
			}
			rows += "\n"
		}
		return rows
	}
	for _, c := range []struct{ first, rows, want string }{
		{"Country,2019,2020", body("L#", 2), "Country|2019|2020"},
		{"Country,2020,2015,2010", body("L#", 3), "Country|2020|2015|2010"},
		{"Country,2020", body("L#", 1), "Country|2020"},
		{"sample,400.5,402.1,404.4,protein", body("s#", 4), "sample|400.5|402.1|404.4|protein"},
		{"n,1,2,3,4,5,6,7,8,9", body("s#", 9), "n|1|2|3|4|5|6|7|8|9"},
		{"State,1/22/20,1/23/20", body("s#", 2), "State|1/22/20|1/23/20"},
		{"Station,Oslo\nHeight,94\nYear,2024\n\nplot,mass", body("p#", 1), "plot|mass"},
		{"Price,Close,High\nTicker,ABC,ABC\nDate,,", body("20#-01-01", 2), "Date|Close|High"},
		{"L0,3,7,20", body("L#", 3), "column 1|column 2|column 3|column 4"},
		{"1950,1990", strings.Repeat("1940,2001\n1961,1999\n", 9), "column 1|column 2"},
		{`"a","b"`, body(`"#"`, 2), "column 1|a|b"},
		{`"a","b"`, "\"9\",1,2\n\"4\",3,4\n\"9.1\",1,2\n", "column 1|a|b"},
		{"a b", "9 1 2\n4 3 4\n", "column 1|a|b"},
	} {
		if table, err := read(c.first + "\n" + c.rows); err != nil {
			t.Errorf("%q: %v", c.first, err)
		} else if got := strings.Join(table.Names(), "|"); got != c.want {
			t.Errorf("%q: %s", c.first, got)
		}
	}
}

func TestSkippedLinesMayHoldAnything(t *testing.T) {
	text := "caf\xe9 \"open;;;;\n\n1;2\n" + plantsHeader + plants(0, 3) + "1,2,north,no\n\n\"open\n\n\n"
	for _, end := range []string{"\n", "\r\n", "\r"} {
		table := must(read(strings.ReplaceAll(text, "\n", end), csvfile.With(data.Options{Skip: 3, SkipLast: 3})))
		if got := understood(table); got != understood(must(read(plantsHeader+plants(0, 3)))) || table.Line(0) != 5 || table.Notices() != nil {
			t.Errorf("%q: %s from line %d, %q", end, got, table.Line(0), table.Notices())
		}
	}
	for _, options := range []data.Options{{Skip: 99}, {SkipLast: 99}, {Skip: -1}} {
		if _, err := read(clean, csvfile.With(options)); err == nil {
			t.Errorf("%+v left a table", options)
		}
	}
}

func TestAFooterAtTheEndOfAChunkIsStillToldOf(t *testing.T) {
	reader, rows, told := must(csvfile.NewReader(strings.NewReader(plantsHeader+plants(0, 150)+"(150 rows)\n"))), 0, ""
	for chunk, err := reader.Next(150); !errors.Is(err, io.EOF); chunk, err = reader.Next(150) {
		rows, told = rows+must(chunk, err).Rows(), told+testtable.Told(chunk)
	}
	if rows != 150 || !strings.Contains(told, "(150 rows)") {
		t.Errorf("%d rows; %s", rows, told)
	}
}
