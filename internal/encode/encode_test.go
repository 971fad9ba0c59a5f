package encode_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/testfiles"
)

func predict(inputs *encode.Inputs, text string) ([]float32, encode.Report, error) {
	return inputs.Encode(read(text, inputs.ReadOptions(data.Options{})))
}

func predicts(t *testing.T, inputs *encode.Inputs, text string, want []float32) {
	t.Helper()
	if got, report, err := predict(inputs, text); err != nil || report.Strict() != nil || !slices.Equal(got, want) {
		t.Errorf("%q: got %v, want %v; %v %v", text, got, want, err, report.Notices())
	}
}

const shops = "size,body mass,city,y\n1,10,Oslo,a\n2,30,Rome,b\n4,20,Oslo,a\n"

func TestColumnsAreMatchedByName(t *testing.T) {
	inputs, rows := train(shops, encode.ScaleRamps)
	for _, text := range []string{
		"city,body mass,size\nOslo,10,1",
		"Y;SIZE;extra;Body_Mass;City\n;1,0;7;10;OSLO",
		"A title\nsize,body mass,city\n1,10,Oslo",
		"1,10,Oslo,a",
		"1,10,Oslo,",
		"1,10,Oslo",
	} {
		predicts(t, inputs, text, rows[:inputs.Width()])
	}
	predicts(t, inputs, "size,body mass,city\n", []float32{})
	_, _, err := predict(inputs, "size,y\n1,a")
	mentions(t, err, "t.csv", `"body mass", "city"`)
	_, _, err = predict(inputs, "a,b,c\n1,10,Oslo")
	mentions(t, err, `"size", "body mass", "city"`)
	_, _, err = predict(inputs, "1,10")
	mentions(t, err, "2 columns", "no header")
}

// Each row alone would be inferred otherwise than the whole file is.
func TestOneRowEncodesAsItDidInTraining(t *testing.T) {
	lines := []string{
		"a;7;1,234;1.234;01/02/2024;NA;NA;same",
		"b;B;2,5;1.234,5;13/02/2024;EU;1;same",
		"a;C;3;12;;NA;2;same",
		"b;1.0;-9;1;01/02/2024;;-9;same",
	}
	for _, header := range []string{"y;code;comma;grouped;date;region;n;constant\n", ""} {
		set := must(read(header+strings.Join(lines, "\n"), data.Options{Missing: []string{"-9"}, Types: map[string]data.Kind{"2": "category"}}).Classes("1"))
		inputs, rows := trainSet(set, encode.Options{Scale: encode.ScaleRamps})
		for i, line := range lines {
			want := rows[i*inputs.Width():][:inputs.Width()]
			predicts(t, inputs, header+line, want)
			predicts(t, inputs, line[2:], want)
		}
	}
}

func TestRealRowsEncodeAloneAsTheyDidInTraining(t *testing.T) {
	for name, target := range map[string]string{"adult.data": "15", "bank-additional.csv": "y", "penguins_raw.csv": "Species", "letter-recognition.data": "1"} {
		text := string(must(os.ReadFile(testfiles.Path(t, "tables/"+name))))
		set := must(read(text, data.Options{}).Classes(target))
		inputs, rows := trainSet(set, encode.Options{Scale: encode.ScaleRamps})
		lines, header := strings.Split(text, "\n"), ""
		if inputs.Named {
			header = lines[0] + "\n"
		}
		for row := range 200 {
			predicts(t, inputs, header+lines[set.Inputs().Line(row)-1], rows[row*inputs.Width():][:inputs.Width()])
		}
	}
}

func TestCellsThatBreakTheModelsRulesAreErrors(t *testing.T) {
	inputs, _ := train("n,d,y\n1.5,13/01/2024,a\n2,14/01/2024,b", encode.ScaleStandard)
	for row, want := range map[string]string{
		"P,13/01/2024": `"P"`, `"1,234",13/01/2024`: "--decimal", "1,01/13/2024": "--dates", "1e39,13/01/2024": "too large", "1,45000": "not a date",
	} {
		_, _, err := predict(inputs, "n,d\n"+row)
		mentions(t, err, "t.csv:2", want)
	}
}

func TestSurprisesAreCountedAcrossChunks(t *testing.T) {
	inputs, _ := train(shops, encode.ScaleNone)
	rows, report, err := predict(inputs, "size,body mass,city\n1,,Lima\n400,10,Bern\n")
	near(t, must(rows, err), 1, 20, 0, 0, 400, 10, 0, 0)
	var all encode.Report
	all.Merge(report)
	all.Merge(report)
	equal(t, all.Findings(), []encode.Finding{
		{What: encode.Unseen, Column: 2, Name: "city", Rows: 4, Place: message.Place{File: "t.csv", Line: 2}, Example: `"Lima"`},
		{What: encode.Missing, Column: 1, Name: "body mass", Rows: 2, Place: message.Place{File: "t.csv", Line: 2}},
		{What: encode.Drift, Column: 0, Name: "size", Rows: 2, Place: message.Place{File: "t.csv", Line: 3}, Example: "400, against 1 to 4"},
	})
	mentions(t, all.Notices(), "unseen category in 4 rows", "missing in 2 rows", "drift")
	mentions(t, all.Strict(), "Lima", "--strict")
	_, report, _ = predict(inputs, "size,body mass,city\n400,10,Oslo")
	equal(t, report.Strict(), nil)
}

func TestRecordsEncodeAsRowsDo(t *testing.T) {
	inputs, rows := train("n,member,zip,day,y\n1.5,True,00501,2024-01-31,a\n,False,10001,2024-02-01,b", encode.ScaleRamps)
	records, err := inputs.Records(
		map[string]any{"n": json.Number("1.5"), "member": true, "zip": "00501", "day": time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)},
		map[string]any{"N": nil, "Member": "False", "zip": 10001, "day": "1 Feb 2024", "extra": []int{1}},
	)
	got, report, err := inputs.Encode(must(records, err))
	equal(t, must(got, err), rows)
	equal(t, report.Notices(), nil)
	_, err = inputs.Records(map[string]any{"n": 1, "zip": 2})
	mentions(t, err, `"member", "day"`)
	_, err = inputs.Records(map[string]any{"n": []int{1}, "member": nil, "zip": nil, "day": nil})
	mentions(t, err, `column "n"`, "[]int")
}

func TestImportedWeightsTakeAnyTableWithThatManyNumbers(t *testing.T) {
	inputs := encode.Identity(2, 0.5)
	must(0, inputs.Validate())
	for _, text := range []string{"2,4", "a,b\n2,4", "name,a,b\nx,2,4"} {
		predicts(t, inputs, text, []float32{1, 2})
	}
	rows, _, err := inputs.Encode(must(read("9,2,4", data.Options{}).Classes("1")).Inputs())
	near(t, must(rows, err), 1, 2)
	rows, _, err = inputs.Encode(read("9,2,4", data.Options{Drop: []string{"1"}}))
	near(t, must(rows, err), 1, 2)
	_, _, err = predict(inputs, "9,2,4")
	mentions(t, err, "3 columns", "takes 2", "--drop")
}

func TestLabelsAreMatchedToTheClassesOfTraining(t *testing.T) {
	target := must(encode.FitTarget(must(read("y,x\n1,5\n10,6\n2,7", data.Options{}).Classes("y")), encode.TargetOptions{}))
	for text, unknown := range map[string]string{"x,Y\n5,2.0\n6,3\n7,1": "3", "02,5\nnew,6\n1.0,7\n": "new"} {
		options := data.Options{Expect: &infer.Layout{Names: []string{"x"}, Columns: 2}}
		labels, unseen, err := target.Labels(must(target.Set(read(text, options))))
		equal(t, must(labels, err), []int32{1, -1, 0})
		equal(t, unseen, []string{unknown})
	}
	_, err := target.Set(read("x,z\n1,2", data.Options{}))
	mentions(t, err, `"y"`, "--target")
}

func TestValuesAreStandardisedAndRestoredInFloat64(t *testing.T) {
	set := must(read("x,a,b\n1,1700000001,0\n2,1700000003,10", data.Options{}).Values("a", "b"))
	target := must(encode.FitTarget(set, encode.TargetOptions{Standardise: true}))
	near(t, must(target.Values(set)), -1, -1, 1, 1)
	equal(t, target.Inverse(0, 0.5), 1700000002.5)
	swapped := must(read("b,a\n10,1700000001", data.Options{}).Values("b", "a"))
	near(t, must(target.Values(swapped)), -1, 1)
	_, _, err := target.Labels(set)
	mentions(t, err, "regress")

	flags := must(read("x,a,b\n1,yes,0\n2,no,1.0", data.Options{}).Labels("a", "b"))
	near(t, must(must(encode.FitTarget(flags, encode.TargetOptions{Standardise: true})).Values(flags)), 1, 0, 0, 1)
}

func TestADamagedTargetIsRefused(t *testing.T) {
	for _, target := range []*encode.Target{
		nil, {Task: "guess"}, {Task: data.Classify, Classes: []string{"a"}}, {Task: data.Classify, Classes: []string{"a", "a"}},
		{Task: data.Regress, Mean: []float64{0}}, {Task: data.Regress, Mean: []float64{0}, Scale: []float64{0}},
	} {
		if target.Validate() == nil {
			t.Error(fmt.Sprint(target), "is accepted")
		}
	}
}
