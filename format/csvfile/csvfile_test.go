package csvfile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/internal/testfiles"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(text string, options ...csvfile.Option) (*data.Table, error) {
	return csvfile.Read(strings.NewReader(text), append(options, csvfile.Name("t.csv"))...)
}

// understood prints each column as training would take it.
func understood(t *data.Table) string {
	var out strings.Builder
	for i, info := range tabular.Of(t).Columns() {
		fmt.Fprintf(&out, "%s:", info.Name)
		switch {
		case info.Err != nil:
			fmt.Fprint(&out, info.Err)
		case info.Format.Kind == data.KindCategory:
			names, codes := tabular.Of(t).Categories(i, info.Format)
			fmt.Fprintf(&out, "%q%v ", names, codes)
		default:
			values := make([]float64, t.Rows())
			must(tabular.Of(t).Reader(i, info.Format))(values, 0)
			fmt.Fprint(&out, values, " ")
		}
	}
	return strings.TrimSpace(out.String())
}

const clean = "size,n,city\n1.5,2,Köln\n2.25,30,Oslo\n-3.125,4,Köln\n"

func TestFilesAsPeopleSaveThemEqualTheCleanOne(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	quoted := `"` + strings.TrimSuffix(replace(",", `","`, "\n", "\"\n\""), `"`)
	utf16 := func(order unicode.Endianness) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(quoted))
	}
	for name, text := range map[string]string{
		"clean":              clean,
		"semicolons":         replace(",", ";"),
		"tabs":               replace(",", "\t"),
		"pipes":              replace(",", "|"),
		"single spaces":      replace(",", " "),
		"aligned spaces":     "  size   n  city\n   1.5   2  Köln\n  2.25  30  Oslo \n-3.125   4  Köln\n",
		"CRLF":               replace("\n", "\r\n"),
		"CR":                 replace("\n", "\r"),
		"no last line end":   strings.TrimSpace(clean),
		"sep line":           "sep=;\r\n" + replace(",", ";"),
		"unusual sep line":   "sep=:\n" + replace(",", ":"),
		"title rows":         "Sales by city\n\nExported,today\n" + clean,
		"padded title":       "Sales by city,,\n,,\n" + clean,
		"comments":           "# made by a script, version 2\n" + clean,
		"NumPy header":       "# " + replace(",", " "),
		"empty rows":         replace("Oslo\n", "Oslo\n\n  \n,,\n") + ",,\n\n",
		"decimal commas":     replace(",", ";", ".", ","),
		"commas and spaces":  replace(",", "  ", ".", ","),
		"quoted commas":      strings.ReplaceAll(quoted, ".", ","),
		"spaces round cells": replace(",", " , "),
		"spaces and quotes":  strings.ReplaceAll(quoted, ",", " , "),
		"last separator":     replace("\n", ",\n"),
		"on the rows only":   replace("Köln\n", "Köln,\n", "Oslo\n", "Oslo,\n"),
		"UTF-8 mark":         "\ufeff" + quoted,
		"UTF-16LE":           utf16(unicode.LittleEndian),
		"UTF-16BE":           utf16(unicode.BigEndian),
		"split accent":       replace("2,Köln", "2,Ko\u0308ln"),
		"Markdown fence":     "```csv\n" + clean + "```\n",
	} {
		const want = `size:[1.5 2.25 -3.125] n:[2 30 4] city:["Köln" "Oslo"][0 1 0]`
		if table, err := read(text); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := understood(table); got != want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestCellsAreCutWhereTheWriterMeant(t *testing.T) {
	for text, want := range map[string]string{
		"1,5;2,5\n3,5;4,5\n":                        "column 1:[1.5 3.5] column 2:[2.5 4.5]",
		"1,a|b,2\n3,c|d,4\n":                        `column 1:[1 3] column 2:["a|b" "c|d"][0 1] column 3:[2 4]`,
		"city\nNew York\nSan Jose\n":                `city:["New York" "San Jose"][0 1]`,
		"body mass\n1\n\"\"\n2\n":                   "body mass:[1 NaN 2]",
		"a b,n\nx y,1\nz w,2\n":                     `a b:["x y" "z w"][0 1] n:[1 2]`,
		"body mass  n\n      1.5  2\n":              "body mass:[1.5] n:[2]",
		"a\tb\tc\n1\t\t2\n3\t4\t5\n":                "a:[1 3] b:[NaN 4] c:[2 5]",
		"s,n\n\"a,\"\"b\"\"\r\nc\",1\n5\" nail,2\n": `s:["a,\"b\"\nc" "5\" nail"][0 1] n:[1 2]`,
		"s\tn\n\"Big\" Jim\t1\n":                    `s:["\"Big\" Jim"][0] n:[1]`,
		"#f00,1\n#0f0,2\n":                          `column 1:["#f00" "#0f0"][0 1] column 2:[1 2]`,
		"#,n\n7,1\n":                                "#:[7] n:[1]",
	} {
		if table, err := read(text); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := understood(table); got != want {
			t.Errorf("%q: %s", text, got)
		}
	}
}

func TestOptionsOverrideDetection(t *testing.T) {
	table := must(read("caf\xe9,1:2\n", csvfile.Encoding("windows-1252"), csvfile.Separator(":"), csvfile.With(data.Options{Header: data.HeaderNo})))
	if got := understood(table); got != `column 1:["café,1"][0] column 2:[2]` {
		t.Error(got)
	}
}

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	long := strings.Repeat("1,2\n", 300)
	for _, c := range []struct {
		text   string
		option csvfile.Option
		want   []string
	}{
		{"", nil, []string{"t.csv", "empty"}},
		{"\ufeff\n \n,,\n", nil, []string{"empty"}},
		{"a,b\n1,2\n3\n4,5\n", nil, []string{"t.csv:3", "1 cell", "has 2"}},
		{"a,b\n1,2,3\n", nil, []string{"t.csv:2", "3 cells"}},
		{"a,b\n3,5,1\n4,5,0\n", nil, []string{"t.csv:2", "3 cells"}},
		{"a;b;c\n1\n2\n", nil, []string{"t.csv:2", "1 cell"}},
		{"a,b\n\"x\ny\",1\n" + long + "1,2,3\n", nil, []string{"t.csv:304"}},
		{"a,b,a\n1,2,3\n", nil, []string{"t.csv:1", `both named "a"`}},
		{"a,b\n1,2\n3,\"x\n" + long, nil, []string{"t.csv:3", "quote"}},
		{"a,b\n1,\"x\n2,\"y\"\n", nil, []string{"t.csv:2", "quote"}},
		{"a,b\n1,2\ncaf\xe9,3\n", nil, []string{"t.csv:3", "csvfile.Encoding"}},
		{"a\x00,\x00b\x00\n\x00", nil, []string{"t.csv:1", "csvfile.Encoding"}},
		{"a,b\n\x81\x20,1\n", csvfile.Encoding("shift_jis"), []string{"t.csv:2", "csvfile.Encoding"}},
		{clean, csvfile.Encoding("klingon"), []string{"csvfile.Encoding", "klingon"}},
		{clean, csvfile.Separator("::"), []string{"csvfile.Separator"}},
		{"a,b\n1," + strings.Repeat("x", 16<<20+1), nil, []string{"t.csv:2", "16 MiB"}},
		{"a,b\n" + strings.Repeat(",", 3<<20), nil, []string{"t.csv:2", "limit"}},
	} {
		if c.option == nil {
			c.option = csvfile.Encoding("")
		}
		_, err := read(c.text, c.option)
		for _, part := range c.want {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%.40q: %v does not mention %s", c.text, err, part)
			}
		}
	}
}

func TestAFailedReadIsNotTheEndOfTheFile(t *testing.T) {
	for _, rows := range []int{1, 100_000} {
		text := strings.NewReader("a,b\n" + strings.Repeat("1,2\n", rows) + "3")
		if _, err := csvfile.Read(io.MultiReader(text, iotest.ErrReader(io.ErrUnexpectedEOF))); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %d rows: %v", rows, err)
		}
	}
}

func TestChunksHoldEveryRowOnceWithItsLine(t *testing.T) {
	for _, rows := range []int{0, 1, 99, 100, 250, 300, 70_000} {
		var text strings.Builder
		for i := -1; i < rows; i++ {
			text.WriteString(strings.Replace(fmt.Sprintf("%d,x\r\n", i), "-1,x", "n,s", 1))
		}
		reader, seen, chunks := must(csvfile.NewReader(strings.NewReader(text.String()))), 0, 0
		for chunk, err := reader.Next(150); !errors.Is(err, io.EOF); chunk, err = reader.Next(150) {
			for row := range must(chunk, err).Rows() {
				if chunk.Text(row, 0) != fmt.Sprint(seen) || chunk.Line(row) != seen+2 {
					t.Fatalf("row %d is %s on line %d", seen, chunk.Text(row, 0), chunk.Line(row))
				}
				seen++
			}
			chunks++
		}
		if seen != rows || chunks != max(1, (rows+149)/150) {
			t.Errorf("%d rows came as %d in %d chunks", rows, seen, chunks)
		}
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestATableCostsAtMostThreeFloat32sACell(t *testing.T) {
	const rows = 30_000
	text := "a,b,c,d\n" + strings.Repeat("0.12345678901234567,7,-1.5e-07,word\n1.2345678901234567,NA,2.25,other\n", rows/2)
	before := liveBytes()
	table := must(read(text))
	if cost := liveBytes() - before; cost > 3*4*4*rows {
		t.Errorf("%d bytes for %d cells", cost, 4*table.Rows())
	}
	runtime.KeepAlive(table)
	runtime.KeepAlive(text)
}

func TestRealFiles(t *testing.T) {
	type outline struct {
		kinds   string // number, category, date, or - if left out
		rows    int
		classes int
	}
	for name, c := range map[string]struct {
		target []string
		want   outline
	}{
		"tables/adult.data":                 {nil, outline{"ncncncccccnnnc", 32561, 2}},
		"tables/bank-additional.csv":        {nil, outline{"ncccccccccnnnncnnnnn", 4119, 2}},
		"tables/letter-recognition.data":    {[]string{"1"}, outline{strings.Repeat("n", 16), 20000, 26}},
		"tables/california_housing.csv":     {[]string{"median_house_value"}, outline{"nnnnnnnnc", 20640, 0}},
		"tables/concrete.csv":               {nil, outline{"nnnnnnnn", 1030, 0}},
		"tables/winequality-white.csv":      {nil, outline{"nnnnnnnnnnn", 4898, 7}},
		"tables/penguins.csv":               {[]string{"species"}, outline{"cnnnncn", 344, 3}},
		"tables/penguins_raw.csv":           {[]string{"Species"}, outline{"cn-c--cdnnnncnnc", 344, 3}},
		"tables/iris.csv":                   {nil, outline{"nnnn", 150, 3}},
		"tables/covertype_kaggle_train.csv": {nil, outline{"-" + strings.Repeat("n", 20) + "-nnnnnnn-" + strings.Repeat("n", 25), 15120, 7}},
		"course/ex2data1.txt":               {nil, outline{"nn", 100, 2}},
		"course/ex2data2.txt":               {nil, outline{"nn", 118, 2}},
		"course/five.csv":                   {nil, outline{"nn", 200, 5}},
	} {
		set := must(must(read(string(must(os.ReadFile(testfiles.Path(t, name)))))).Set("", c.target...))
		got := outline{rows: set.Rows(), classes: len(set.Classes())}
		for _, info := range tabular.Of(set.Inputs()).Columns() {
			if info.Err != nil {
				t.Error(info.Err)
			}
			got.kinds += map[bool]string{true: string(info.Format.Kind[:1]), false: "-"}[info.Used]
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func ExampleRead() {
	table := must(csvfile.Read(strings.NewReader("mass;sex\n3,75;male\nNA;female\n")))
	for _, column := range tabular.Of(table).Columns() {
		fmt.Println(column.Name, column.Format.Kind, column.Missing)
	}
	// Output:
	// mass number 1
	// sex category 0
}
