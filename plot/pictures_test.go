package plot

import (
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
)

// inked writes an image as text, with # for all that is not white.
func inked(img *image.Paletted) string {
	var rows []string
	for y := range img.Rect.Dy() {
		row := []byte(strings.Repeat(".", img.Rect.Dx()))
		for x := range row {
			if img.At(x, y) != paper {
				row[x] = '#'
			}
		}
		rows = append(rows, string(row))
	}
	return strings.Join(rows, "/")
}

func TestImagesFollowTheirStorageUnlessOverridden(t *testing.T) {
	flat := must(data.FromRows([]uint8{9, 9, 0, 0, 0, 0}, 6))
	byColumn := must(flat.WithImage(data.Image{Height: 2, Width: 3, ColumnMajor: true}))
	for want, f := range map[string]*Figure{
		"#../#..":  must(Images(byColumn)),
		"##./...":  must(Images(byColumn, ColumnMajor(false))),
		"##/../..": must(Images(flat, ImageSize(3, 2))),
		"#./#./..": must(Images(byColumn, ImageSize(3, 2))),
	} {
		if got := inked(recordOf(f).images[0]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestImagesAreATenByTenGridChosenByTheSeed(t *testing.T) {
	rows := must(example.Load("digits", 0, 0)).Inputs()
	r := recordOf(must(Images(rows)))
	if len(r.frames) != 100 || r.frames[9].y != r.frames[0].y || r.frames[10].x != r.frames[0].x {
		t.Errorf("the images lie at %v", r.frames)
	}
	if other := recordOf(must(Images(rows, Seed(7)))); slices.Equal(other.images[0].Pix, r.images[0].Pix) {
		t.Error("another seed starts with the same image")
	}
}

// checkPointsLieInTheirRegions holds for a model that makes no mistake.
func checkPointsLieInTheirRegions(t *testing.T, r *record, want ...int) {
	t.Helper()
	frame := r.frames[0]
	for class, count := range want {
		marks := r.marks[colourOf(class)]
		if len(marks) != count+1 { // the last is in the legend
			t.Fatalf("class %d has %d points, want %d", class, len(marks)-1, count)
		}
		for _, p := range marks[:count] {
			if r.images[0].At(int((p.x-frame.x)*pngScale), int((p.y-frame.y)*pngScale)) != tintOf(class) {
				t.Errorf("the point of class %d at %v is outside its region", class, p)
			}
		}
	}
}

func TestBoundaryOfANDCutsOffTheTopRightCorner(t *testing.T) {
	r := recordOf(must(Boundary(unit(-30, 20, 20), must(example.Load("and", 0, 0)))))
	r.says(t, "4 of 4 rows right (100.0%)", "x1|x2", "Class|0|1")
	checkPointsLieInTheirRegions(t, r, 3, 1)
	if p, centre := r.marks[colourOf(1)][0], r.frames[0].centre(); p.x < centre.x || p.y > centre.y {
		t.Errorf("(1, 1) is drawn at %v", p)
	}
}

func TestBoundaryFindsColumnsByNameAndDrawsThemInTheirOwnUnits(t *testing.T) {
	const epoch = 1.7e9 // float32 cannot tell these times apart
	when := data.Numbers("when", []float64{epoch, epoch + 10, epoch + 50, epoch + 60, epoch + 60})
	size := data.Numbers("size", []float64{0.3, 0.1, 0.3, 0.1, math.NaN()})
	kind := data.Texts("kind", []string{"early", "early", "late", "late", "late"})
	model := train(must(must(data.NewTable(when, size, kind)).Classes("kind")), mlp.Config{Hidden: []int{}, Rate: 0.1, Epochs: 200})
	extra := data.Numbers("extra", []float64{5, 3, 5, 3, 1})
	r := recordOf(must(Boundary(model, must(model.Set(must(data.NewTable(kind, extra, size, when)))))))
	r.says(t, "5 of 5 rows right (100.0%); 4 are drawn", "when|size", "1.70000004e9")
	checkPointsLieInTheirRegions(t, r, 2, 2)
}

// A unit that passes x on is wrong about the last three of these rows.
func threeMistakes() (*mlp.Model, *data.Set) {
	return unit(0, 1), must(data.NewClassSet([]float32{-3, 4, 5, 6, 1, 3, -2}, 1, []int{0, 1, 1, 1, 0, 0, 1}))
}

func TestConfusionHasTrueClassesDownAndPredictionsAcross(t *testing.T) {
	model, set := threeMistakes()
	r := recordOf(must(Confusion(model, set, ClassNames(map[string]string{"0": "no", "1": "yes"}))))
	r.says(t, "4 of 7 rows right (57.1%)", "1|2|1|3", "no|yes|no|yes|True class")
	if at := r.placeOf("2"); at.y != r.placeOf("no").y || at.x != r.placeOf("3").x {
		t.Errorf("the two false positives are at %v", at)
	}
}

func TestMistakesComeMostConfidentFirst(t *testing.T) {
	model, set := threeMistakes()
	recordOf(must(Mistakes(model, set))).says(t, "3 of 3 mistakes in 7 rows",
		"Line|6|7|5", "True class|0|1|0", "Prediction|1|0|1", "Confidence|95.3%|88.1%|73.1%") // σ(3), σ(2), σ(1)
	recordOf(must(Mistakes(model, set.Subset([]int{0, 1})))).says(t, "There are none: 2 of 2 rows right (100.0%)")
}

func TestMistakesShowTheirOwnImages(t *testing.T) {
	set := must(data.NewClassSet([]float32{0, 0, 1, 0, 0, 1}, 2, []int{0, 0, 0}))
	r := recordOf(must(Mistakes(unit(-1, 2, 4), set, ImageSize(1, 2))))
	r.says(t, "0 → 1|95.3%|row 3|0 → 1|73.1%|row 2")
	if got := inked(r.images[0]) + " " + inked(r.images[1]); got != ".# #." {
		t.Errorf("the images are %s", got)
	}
}

func TestROCAreaIsTheShareOfPairsInOrder(t *testing.T) {
	model, set := threeMistakes()
	recordOf(must(ROC(model, set))).says(t, "7 rows; the positive class is 1", "1|AUC 0.8333") // 10 of 12
	perceptron := must(mlp.NewModel(mlp.Weights{Layers: model.Layers(), Loss: mlp.PerceptronLoss}))
	recordOf(must(ROC(perceptron, set))).says(t, "1|AUC 0.8333")
}

func TestROCHasACurveForEachLabel(t *testing.T) {
	table := must(data.NewTable(data.Numbers("x", []float64{1.5, 2, 3, 4}), data.Numbers("a", []float64{0, 0, 1, 1}), data.Numbers("b", []float64{0, 1, 0, 1})))
	model := must(mlp.NewModel(mlp.Weights{Task: data.Multilabel, Classes: []string{"a", "b"}, Layers: []mlp.Layer{{Weights: [][]float32{{1, -1}}}}}))
	recordOf(must(ROC(model, must(table.Labels("a", "b"))))).says(t, "a|AUC 1.0000|b|AUC 0.2500")
}

func TestCurveDrawsEveryEpochOfEveryModel(t *testing.T) {
	set := must(example.Load("moons", 0, 0))
	models := []*mlp.Model{train(set, mlp.Config{Epochs: 5}), train(set, mlp.Config{Epochs: 8, Holdout: 0.2})}
	r := recordOf(must(Curve(models, ModelNames("short", "long"))))
	r.says(t, "short|"+number(models[0].History().Loss[4], 4)+"|long", "long, validation|"+number(models[1].History().ValidLoss[7], 4))
	short, long := r.lines[colourOf(0)][0], r.lines[colourOf(1)][0]
	if len(short) != 5 || len(long) != 8 || short[4].x != long[4].x || short[4].y <= short[0].y {
		t.Errorf("the lines are %v and %v", short, long)
	}
}

func TestCurveSaysWhatOnlyTheTrainingLossIncludes(t *testing.T) {
	set := must(example.Load("moons", 0, 0))
	for _, c := range []struct {
		config mlp.Config
		want   string
	}{
		{mlp.Config{Holdout: 0.2, L2: 1}, "the L2 penalty"},
		{mlp.Config{Holdout: 0.2, L2: 1, Dropout: 0.1, LabelSmoothing: 0.1, Calibrate: true}, "the L2 penalty, dropout and label smoothing"},
		{mlp.Config{Holdout: 0.2, LabelSmoothing: 0.1}, ""},
		{mlp.Config{L2: 1}, ""},
	} {
		c.config.Epochs = 2
		r := recordOf(must(Curve([]*mlp.Model{train(set, c.config)})))
		if c.want != "" {
			r.says(t, "The training loss includes "+c.want+"; the validation loss does not")
		} else if texts := strings.Join(r.texts, "|"); strings.Contains(texts, "includes") {
			t.Errorf("%+v gives %s", c.config, texts)
		}
	}
}

func TestWeightsAreImagesWithBlueForNegative(t *testing.T) {
	img := recordOf(must(Weights(unit(9, 2, -2, 0, 0, 0, 0), ImageSize(2, 3), ColumnMajor(true)))).images[0]
	if inked(img) != "#../#.." || img.At(0, 0) != rgb(0x8a3400) || img.At(0, 1) != rgb(0x08407a) {
		t.Errorf("got %s, starting with %v above %v", inked(img), img.At(0, 0), img.At(0, 1))
	}
	recordOf(must(Weights(unit(9, 2, -0.5)))).says(t, "2|−0.5|x1|x2")
}

func TestNetworkDrawsNegativeWeightsInBlue(t *testing.T) {
	r := recordOf(must(Network(unit(-30, 20, 25))))
	if negative, positive := len(r.lines[blue]), len(r.lines[red]); negative == 0 || negative >= positive {
		t.Errorf("one negative weight and two positive gave %d blue lines and %d red", negative, positive)
	}
}

func TestNetworkWritesEachWeightOnItsOwnEdge(t *testing.T) {
	r := recordOf(must(Network(unit(-30, 20, 25))))
	r.says(t, "3 parameters", "1 sigmoid unit", "class 1")
	bias, first, second := r.placeOf("−30").y, r.placeOf("20").y, r.placeOf("25").y
	if !(r.placeOf("+1").y < bias && bias < first && first == r.placeOf("x1").y && first < second) {
		t.Errorf("the weights are at heights %v, %v and %v", bias, first, second)
	}
}

func TestEncodedInputsAreNamed(t *testing.T) {
	table := must(data.NewTable(data.Texts("side", []string{"left", "right", "left", "right"}),
		data.Numbers("age", []float64{1.5, 7, math.NaN(), 3}), data.Numbers("price", []float64{0.1, 0.2, 0.4, 0.3})))
	model := train(must(table.Values("price")), mlp.Config{Hidden: []int{}, NoBias: true, Poly: 2, Epochs: 1})
	r := recordOf(must(Network(model)))
	r.says(t, "5 values|side = left|side = right|age|age is missing|age·age|Output|1 linear unit|price")
}
