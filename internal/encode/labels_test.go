package encode_test

import (
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
)

func TestYesAndNoLabelsMatchInAnySpelling(t *testing.T) {
	spellings := []string{"x,y\n5,True\n6,False", "x,y\n5,1\n6,0", "x,y\n5,yes\n6,no"}
	for _, training := range spellings {
		target := must(encode.FitTarget(must(read(training, data.Options{}).Classes("y")), encode.TargetOptions{}))
		for _, text := range spellings {
			labels, _, err := target.Labels(must(target.Set(read(text, data.Options{}))))
			equal(t, must(labels, err), []int32{1, 0})
		}
		_, _, err := target.Labels(must(target.Set(read("x,y\n5,cat\n6,dog", data.Options{}))))
		mentions(t, err, "t.csv", `none of the labels ("cat", "dog")`, "--target")
	}
}

func TestEverySpellingOfAClassIsNamed(t *testing.T) {
	target := encode.Target{Classes: []string{"No", "YES", "Yes", "no", "yes"}}
	mentions(t, target.Notices(), `both "No" and "no"`, `"YES", "Yes" and "yes"`)
}

func TestSemicolonsMakePointsDoubtfulUnlessTrainingSettledThem(t *testing.T) {
	const text = "x;y\n1.983;a\n2.500;b"
	_, err := encode.FitTarget(must(read(text, data.Options{}).Values("x")), encode.TargetOptions{})
	mentions(t, err, "1.983 or 1983", "--decimal")

	for mark, want := range map[data.Decimal]float32{data.DecimalPoint: 1.25, data.DecimalComma: 1250} {
		inputs, _ := trainSet(must(read(text, data.Options{Decimal: mark}).Classes("y")), encode.Options{Scale: encode.ScaleNone})
		predicts(t, inputs, "x;y\n1.250;a", []float32{want})
	}
}
