package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
)

func svgOf(f *Figure) []byte {
	var out bytes.Buffer
	must(0, f.WriteSVG(&out))
	return out.Bytes()
}

// textsOf parses an SVG strictly, and returns its text elements.
func textsOf(t *testing.T, svg []byte) []string {
	t.Helper()
	var document struct {
		XMLName xml.Name                     `xml:"http://www.w3.org/2000/svg svg"`
		Texts   []string                     `xml:"text"`
		Others  []struct{ XMLName xml.Name } `xml:",any"`
	}
	if err := xml.Unmarshal(svg, &document); err != nil {
		t.Fatal(err)
	}
	for _, element := range document.Others {
		if !slices.Contains([]string{"title", "desc", "path", "image"}, element.XMLName.Local) {
			t.Errorf("there is a %s element", element.XMLName.Local)
		}
	}
	return document.Texts
}

// everyPicture draws a small model of points on a line, three to each class.
func everyPicture(classes []string, options ...Option) map[string]*Figure {
	var xs []float64
	for i := range 3 * len(classes) {
		xs = append(xs, float64(i)+0.5)
	}
	labels := slices.Repeat(classes, 3)
	set := must(must(data.NewTable(data.Numbers("<x>", xs), data.Numbers("y&", xs), data.Texts("class", labels))).Classes("class"))
	model := train(set, mlp.Config{Hidden: []int{len(classes)}, Epochs: 1})
	return map[string]*Figure{
		"images":    must(Images(set.Inputs(), append(options, ImageSize(1, 2))...)),
		"boundary":  must(Boundary(model, set, options...)),
		"curve":     must(Curve(slices.Repeat([]*mlp.Model{model}, len(classes)), append(options, ModelNames(classes...))...)),
		"confusion": must(Confusion(model, set, options...)),
		"roc":       must(ROC(model, set, options...)),
		"precision": must(PrecisionRecall(model, set, options...)),
		"calibrate": must(Calibration(model, set, options...)),
		"weights":   must(Weights(model, options...)),
		"tiles":     must(Weights(model, append(options, ImageSize(1, 2))...)),
		"mistakes":  must(Mistakes(model, set, options...)),
		"wrong":     must(Mistakes(model, set, append(options, ImageSize(1, 2))...)),
		"network":   must(Network(model, options...)),
	}
}

func TestUsersTextStaysTextInSVG(t *testing.T) {
	classes := []string{"</text><script>", "猫 & ذكر", "a\x1b\x00\u202e\"'"}
	for kind, f := range everyPicture(classes, Title("</title>\x01\xff]]>")) {
		texts := textsOf(t, svgOf(f))
		want := []string{`</title>\x01\xff]]>`}
		if slices.Contains([]string{"boundary", "curve", "confusion", "roc", "mistakes", "network"}, kind) {
			want = append(want, classes[0], classes[1], `a\x1b\x00\u202e"'`)
			if got := f.NeedsSVG(); !slices.Equal(got, classes[1:2]) {
				t.Errorf("%s: the labels that need SVG are %q", kind, got)
			}
		}
		for _, text := range want {
			if !slices.Contains(texts, text) {
				t.Errorf("%s: %q is not among %q", kind, text, texts)
			}
		}
	}
}

func TestEverythingStaysOnThePageAndThePageStaysSmall(t *testing.T) {
	long := strings.Repeat("very long ", 100)
	for _, classes := range [][]string{{"a", "b"}, {long + "a", long + "b", "c"}, numbered("class ", 150)} {
		for kind, f := range everyPicture(classes) {
			extent := recordOf(f).extent
			if extent != [2]span{{0, f.width, true}, {0, f.height, true}} {
				t.Errorf("%s of %d classes covers %v of a %v×%v page", kind, len(classes), extent, f.width, f.height)
			}
			if size := len(svgOf(f)); max(f.width, f.height) > 1500 || size > 200<<10 {
				t.Errorf("%s of %d classes is %v×%v, in %d bytes", kind, len(classes), f.width, f.height, size)
			}
		}
	}
}

func TestTheSameInputsGiveTheSameBytes(t *testing.T) {
	classes := numbered("", 5)
	again := everyPicture(classes)
	for kind, f := range everyPicture(classes) {
		if !bytes.Equal(svgOf(f), svgOf(again[kind])) || !bytes.Equal(svgOf(f), svgOf(f)) {
			t.Errorf("%s differs", kind)
		}
	}
}

func TestPNGShowsWhatWasDrawnWhereItWasDrawn(t *testing.T) {
	f := must(Boundary(unit(-30, 20, 20), must(example.Load("and", 0, 0))))
	var file, again bytes.Buffer
	if err := errors.Join(f.WritePNG(&file), f.WritePNG(&again)); err != nil || !bytes.Equal(file.Bytes(), again.Bytes()) {
		t.Fatalf("two PNGs differ, or %v", err)
	}
	img, r := must(png.Decode(&file)), recordOf(f)
	at := func(p point) string { return hex(img.At(int(p.x*pngScale), int(p.y*pngScale))) }
	for _, c := range [][2]string{
		{at(point{1, 1}), hex(paper)},
		{at(r.marks[colourOf(0)][0]), hex(colourOf(0))},
		{at(point{r.frames[0].right() - 9, r.frames[0].y + 9}), hex(tintOf(1))},
		{at(point{margin + 2.5, 26}), hex(ink)}, // the stem of the title's D
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestAFailedWriteIsAnError(t *testing.T) {
	_, closed := io.Pipe()
	must(0, closed.Close())
	if f := must(Network(unit(0, 1))); f.WritePNG(closed) == nil || f.WriteSVG(closed) == nil {
		t.Error("writing to a closed pipe succeeded")
	}
}

func TestWhatCannotBeDrawnIsAnErrorThatSaysWhy(t *testing.T) {
	failure := func(_ *Figure, err error) error { return err }
	and, iris := must(example.Load("and", 0, 0)), must(example.Load("iris", 0, 0))
	gate := unit(-30, 20, 20)
	regression := must(mlp.NewModel(mlp.Weights{Layers: gate.Layers(), Task: data.Regress}))
	words := data.Texts("word", []string{"a", "b", "a", "b"})
	mixed := must(must(data.NewTable(words, data.Numbers("x", []float64{0.5, 2, 3, 1}), data.Texts("y", []string{"p", "p", "q", "q"}))).Classes("y"))
	deep := must(mlp.NewModel(mlp.Weights{Layers: slices.Repeat(unit(0, 1).Layers(), 40)}))
	for want, err := range map[string]error{
		"no model":                     failure(Network(nil)),
		"is no model":                  failure(Curve([]*mlp.Model{nil})),
		"no model to draw":             failure(Weights(nil)),
		"no rows to draw":              failure(Images(nil)),
		"no rows":                      failure(Confusion(gate, nil)),
		"but this one has 4":           failure(Boundary(unit(0, 1, 1, 1, 1), iris)),
		`"word" is read as a category`: failure(Boundary(train(mixed, mlp.Config{Epochs: 1}), mixed)),
		`task is "regress"`:            failure(Mistakes(regression, and)),
		"with and without a class":     failure(ROC(gate, and.Subset([]int{0, 1}))),
		"give their height and width":  failure(Images(iris.Inputs())),
		"3×1 pixels do not fit":        failure(Images(iris.Inputs(), ImageSize(3, 1))),
		"-2×-1 pixels do not fit":      failure(Weights(gate, ImageSize(-2, -1))),
		`no class "10"`:                failure(Confusion(gate, and, ClassNames(map[string]string{"10": "0"}))),
		"no record of training":        failure(Curve([]*mlp.Model{gate})),
		"1 model cannot take 2 names":  failure(Curve([]*mlp.Model{gate}, ModelNames("a", "b"))),
		"40 layers":                    failure(Network(deep)),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
