package encode_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/infer"
)

// inChunks encodes a file a hundred rows at a time.
func inChunks(inputs *encode.Inputs, text string) (rows []float32, _ error) {
	reader := must(csvfile.NewReader(strings.NewReader(text), csvfile.With(inputs.ReadOptions(data.Options{}))))
	for {
		table, err := reader.Next(100)
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		part, _, err := inputs.Encode(must(table, err))
		if err != nil {
			return nil, err
		}
		rows = append(rows, part...)
	}
}

func TestARowOfTotalsIsPredictedButNotScored(t *testing.T) {
	inputs, _ := train(shops, encode.ScaleNone)
	table := read(shops+"7,60,Total,a\n", inputs.ReadOptions(data.Options{}))
	rows, _, err := inputs.Encode(table)
	equal(t, len(must(rows, err)), 4*inputs.Width())
	equal(t, table.Notices(), nil)
	set := must(table.Classes("y"))
	equal(t, set.Rows(), 3)
	mentions(t, set.Notices(), "line 5", "totals")
	equal(t, must(data.NewSet(table, read("y\na\nb\na", data.Options{Header: data.HeaderYes}), data.Classify)).Rows(), 3)
}

func TestRowsThatGetNoPredictionAreCounted(t *testing.T) {
	options := data.Options{Expect: &infer.Layout{Names: []string{"x"}, Columns: 2}}
	for _, text := range []string{"x,z\n1,2\n,\n3,4\n,\n", "x\n1\n\n2\n\n", "x\r\n\r\n1\r\n2\r\n"} {
		mentions(t, read(text, options).Notices(), "skipped 1 row in which every cell is empty")
	}
	equal(t, read("\nx\n1\n2\n\n", options).Notices(), nil)
}

func TestDatesSpelledAnotherWaySettleTheirOwnOrder(t *testing.T) {
	inputs, rows := train("day,y\n05/01/2024,a\n02/29/2024,b", encode.ScaleStandard)
	predicts(t, inputs, "day\n5/1/24", rows[:inputs.Width()])
	predicts(t, inputs, "day\n01.05.2024\n29.02.2024", rows)
	_, _, err := predict(inputs, "day\n01.05.2024")
	mentions(t, err, "01.05.2024", "--dates dmy")

	inputs, rows = train("day,y\n01/05/2024,a\n29/02/2024,b", encode.ScaleStandard)
	predicts(t, inputs, "day\n01.05.2024", rows[:inputs.Width()])
}

func TestTheTrainedDecimalMarkDoesNotOverruleTheFile(t *testing.T) {
	for training, text := range map[string]string{
		"a,b,y\n1.5,2.5,p\n3000.5,4,q":       "a;b\n2.941;2,5",
		"a,b,y\n\"1,000.5\",2.5,p\n3000,4,q": "a;b\n2,941;2,5",
		"a;b;y\n1,5;2,5;p\n3000,5;4;q":       "a,b\n\"2,941\",2.5",
	} {
		inputs, _ := train(training, encode.ScaleNone)
		_, _, err := predict(inputs, text)
		mentions(t, err, "2941", "--decimal")
	}
}

func TestWhatAChunkSettlesHoldsForTheRestOfTheFile(t *testing.T) {
	inputs, _ := train("n,day,y\n1,2024-01-31,a\n2,2024-02-01,b", encode.ScaleStandard)
	text := "n;day\n2,5;31/01/2024\n" + strings.Repeat("1,250;01/02/2024\n", 350)
	whole, _, err := predict(inputs, text)
	equal(t, must(inChunks(inputs, text)), must(whole, err))
	_, err = inChunks(inputs, "n;day\n"+strings.Repeat("1;31/01/2024\n", 100)+"1;01/31/2024")
	mentions(t, err, "01/31/2024", "another order")
}

func TestCategoriesSurviveWhatSpreadsheetsAndKeyboardsChange(t *testing.T) {
	inputs, rows := train("zip,member,city,y\n00501,True,New York,a\n10001,False,Oslo,b\n00501,False,Oslo,b", encode.ScaleNone)
	predicts(t, inputs, "zip,member,city\n501,1,Ｎｅｗ\u3000Ｙｏｒｋ\n10001,0,Oslo\n501.0,0.0,Oslo", rows)

	inputs, _ = train("code,answer,y\n01,true,a\n001,false,b\n01,maybe,b", encode.ScaleNone)
	_, report, _ := predict(inputs, "code,answer\n1,1")
	equal(t, len(report.Findings()), 2)

	inputs, _ = train("city,y\nOslo,a\nＯｓｌｏ,b\nOslo,b", encode.ScaleNone)
	mentions(t, inputs.Notices(), `both "Oslo" and "Ｏｓｌｏ"`)
}

func TestACommonPostcodeIsFoundWithoutItsZeros(t *testing.T) {
	inputs, rows := train(file("zip,y", 800, func(i int) string { return fmt.Sprintf("%05d,%d", 501+max(0, i-500), i%2) }), encode.ScaleNone)
	equal(t, inputs.Columns[0].Pooled, true)
	predicts(t, inputs, "zip\n501", rows[:inputs.Width()])
}

func TestPercentagesInTheModelsColumnsAreNamed(t *testing.T) {
	inputs, _ := train("rate,y\n12,a\n80,b", encode.ScaleNone)
	options := inputs.ReadOptions(data.Options{})
	mentions(t, read("Rate\n12%", options).Notices(), `"Rate"`, "12% is 0.12")
	equal(t, read("rate,other\n12,5%", options).Notices(), nil)
}

func TestAColumnOfAnotherKindIsToldHowToBeWritten(t *testing.T) {
	inputs, _ := train("n,day,y\n1,2024-01-31,a\n0,2024-02-01,b", encode.ScaleStandard)
	for text, wayOut := range map[string]string{
		"n,day\n1,45351":               "serial number",
		"n,day\nTrue,2024-01-31":       "as numbers",
		"n,day\n2024-01-31,2024-01-31": "as numbers",
		"n\n1":                         "add or rename",
	} {
		_, _, err := predict(inputs, text)
		mentions(t, err, wayOut)
	}
}
