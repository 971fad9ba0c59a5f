package csvfile_test

import (
	"encoding/csv"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/encode"
)

// Whatever can be trained on must then be encoded, to finite numbers, without a surprise.
func FuzzWhatTrainsAlsoPredicts(f *testing.F) {
	for _, seed := range []string{
		clean, "sep=;\r1,5;2\r3;4\r", "Title\n\na\tb\n\"x\"\"\ny\"\t1\nz\t0\n", " 1  2\n 3  NA\n4 5\n", "\xff\xfea\x00\n\x00",
		"d,y\n13/01/2024 10:00,1\n1 Feb 2024,0\n", "a,b,\n$1,\"1,234.5\",\n(2),3,\nTotal,1237.5,\n", "x,y\n1e+38,1\n-1e-300,2\n007,3\n",
		"\"\"\nyz\"1\t",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := read(text)
		if err != nil {
			return
		}
		set, err := table.Set("")
		if err != nil {
			return
		}
		set.Notices()
		inputs, err := encode.Fit(set, encode.Options{Scale: encode.ScaleRamps})
		if err != nil {
			return
		}
		rows, report, err := inputs.Encode(set.Inputs())
		if err != nil || report.Strict() != nil {
			t.Fatal(err, report.Notices())
		}
		for _, x := range rows {
			if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
				t.Fatal(rows)
			}
		}
	})
}

func FuzzCellsWrittenByEncodingCSVComeBack(f *testing.F) {
	f.Add("a,\"b\"\nc", " 007 ")
	f.Add("", "9007199254740993")
	f.Fuzz(func(t *testing.T, a, b string) {
		if !utf8.ValidString(a) || !utf8.ValidString(b) || strings.Contains(a+b, "\r") {
			t.Skip()
		}
		var text strings.Builder
		if err := csv.NewWriter(&text).WriteAll([][]string{{"n", "a", "b"}, {"1", a, b}}); err != nil {
			t.Fatal(err)
		}
		table, err := read(text.String(), csvfile.With(data.Options{Header: data.HeaderYes, Keep: []string{"a", "b"}}))
		if err != nil || table.Rows() != 1 || table.Text(0, 1) != a || table.Text(0, 2) != b {
			t.Fatalf("%q: %v", text.String(), err)
		}
	})
}
