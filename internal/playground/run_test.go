package playground

import (
	"bytes"
	"maps"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
)

func TestANDIsBuiltByHand(t *testing.T) {
	c := newClient(t)
	start, run := c.start(source{Data: "and"}, settings{"preset": "logistic"})
	var f frame
	for i, value := range []float64{-30, 20, 20} {
		f = post[frame](c, run+"/weight", weightRequest{From: i - 1, Value: value})
	}
	// Three rows are 10 from the boundary and one is 30.
	if loss := (3*math.Log1p(math.Exp(-10)) + math.Log1p(math.Exp(-30))) / 4; f.Train.Right != 4 || math.Abs(float64(f.Train.Loss)/loss-1) > 0.01 {
		t.Errorf("the score is %+v; want 4 right and a loss of %v", f.Train, loss)
	}
	xs, ys := start.Scene.grid(regionSide)
	for i, class := range f.Regions.Classes {
		if sum := -30 + 20*xs[i] + 20*ys[i]; math.Abs(sum) > 1e-3 && (class == 1) != (sum > 0) {
			t.Fatalf("(%v, %v) is in the region of class %d", xs[i], ys[i], class)
		}
	}
	output := f.Layers[1].Units[0]
	if top, bottom := output.Response[tileSide-1], output.Response[tileSide*(tileSide-1)]; top != 255 || bottom != 128 || *output.Bias != -30 {
		t.Errorf("the output is %d at the top right and %d at the bottom left, with the bias %v", top, bottom, *output.Bias)
	}
	want := []mlp.Layer{{Weights: [][]float32{{20}, {20}}, Biases: []float32{-30}, Activation: mlp.Identity}}
	if got := must(mlp.Load(bytes.NewReader(c.get(run + "/model.mlp")))).Layers(); !reflect.DeepEqual(got, want) {
		t.Errorf("the file holds %v", got)
	}
	for _, wrong := range []weightRequest{{Layer: 1}, {Layer: -1}, {From: 2}, {From: -2}, {To: 1}, {Value: 1e40}} {
		if code := c.send(t.Context(), http.MethodPost, run+"/weight", wrong).Code; code != http.StatusBadRequest {
			t.Errorf("%+v: got %d", wrong, code)
		}
	}
}

func TestEveryPresetTrainsOnFromAnEditedWeight(t *testing.T) {
	c := newClient(t)
	for _, preset := range mlp.Presets() {
		_, run := c.start(source{Data: "moons"}, settings{"preset": preset, "poly": "2", "hidden": "3"})
		before := c.train(run, 2)
		edited := post[frame](c, run+"/weight", weightRequest{From: before.Layers[0].Units[1].Index, To: 2, Value: 50})
		want := before.Layers[1].Units[2].Weights
		if want[1] = 50; !slices.Equal(edited.Layers[1].Units[2].Weights, want) {
			t.Errorf("%s: the weights are %v, not %v", preset, edited.Layers[1].Units[2].Weights, want)
		}
		after := post[frame](c, run+"/train", trainRequest{1})
		if weight := after.Layers[1].Units[2].Weights[1]; after.Epoch != before.Epoch+1 || after.Stop != stopDiverged && preset != "perceptron" && math.Abs(float64(weight)) < 5 {
			t.Errorf("%s: at epoch %d the weight is %v", preset, after.Epoch, weight)
		}
	}
}

func TestInputsAreNamedForWhatTheyAre(t *testing.T) {
	start, _ := newClient(t).start(source{Data: "circles"}, settings{"preset": "logistic", "poly": "3"})
	var names []string
	for _, input := range start.Frame.Layers[0].Units {
		names = append(names, input.Name)
	}
	if got := strings.Join(names, " "); got != "x1 x2 x1² x1·x2 x2² x1³ x1²·x2 x1·x2² x2³" {
		t.Error(got)
	}
}

func TestPausingAndSteppingChangeNoWeight(t *testing.T) {
	c := newClient(t)
	_, run := c.start(source{Data: "five"}, settings{"hidden": "5", "batch": "16", "seed": "3"})
	for range 4 {
		post[frame](c, run+"/train", trainRequest{1})
	}
	want := must(mlp.Fit(t.Context(), must(example.Load("five", 0, 3)), mlp.Config{Hidden: []int{5}, Scale: mlp.ScaleNone, Batch: 16, Epochs: 4, Seed: 3}))
	if got := must(mlp.Load(bytes.NewReader(c.get(run + "/model.mlp")))); !reflect.DeepEqual(got.Layers(), want.Layers()) {
		t.Errorf("got %v, want %v", got.Layers(), want.Layers())
	}
}

func TestADivergingRunSaysSoAndKeepsAModel(t *testing.T) {
	c := newClient(t)
	_, run := c.start(source{Data: "five"}, settings{"preset": "linear-squared", "lr": "0.01"})
	if f := c.train(run, 3); !strings.HasPrefix(f.Warning, "Diverging") || f.Stop != "" {
		t.Errorf("after 3 epochs the loss is %v; warning: %q, stop: %q", f.Train.Loss, f.Warning, f.Stop)
	}
	if f := c.train(run, maxEpochs); f.Stop != stopDiverged {
		t.Errorf("it ends by %q", f.Stop)
	}
	must(mlp.Load(bytes.NewReader(c.get(run + "/model.mlp"))))
}

func TestARunThatLearnsNothingSaysWhatToTry(t *testing.T) {
	c := newClient(t)
	for _, test := range []struct {
		data          string
		asked, advice settings
		want          string
	}{
		{"xor", settings{"preset": "logistic"}, settings{"hidden": "4"}, "add one"},
		{"xor", settings{"preset": "perceptron"}, settings{"hidden": "4"}, "add one"},
		{"xor", settings{"preset": "course", "hidden": "1"}, settings{"hidden": "16"}, "more units"},
		{"xor", settings{"preset": "logistic", "hidden": "4", "initializer": "zeros"}, settings{"initializer": "scaled"}, "“scaled”"},
		{"xor", settings{"preset": "course", "activation": "identity"}, settings{"activation": "tanh"}, "another activation"},
		{"xor", settings{"preset": "course", "l2": "100"}, settings{"l2": "0"}, "lower L2"},
		{"moons", settings{"hidden": "8,8", "activation": "tanh", "lr": "20", "epochs": "20"}, settings{"lr": "0.02"}, "Lower the rate"},
	} {
		_, run := c.start(source{Data: test.data}, test.asked)
		if f := c.train(run, maxEpochs); !strings.Contains(f.Warning, test.want) {
			t.Errorf("%v ends with %+v and the warning %q", test.asked, f.Train, f.Warning)
		}
		maps.Copy(test.asked, test.advice)
		_, run = c.start(source{Data: test.data}, test.asked)
		if f := c.train(run, maxEpochs); f.Warning != "" || 5*f.Train.Right < 4*f.Train.Rows {
			t.Errorf("following the advice, %v ends with %+v and the warning %q", test.asked, f.Train, f.Warning)
		}
	}
}

func TestAFileIsReadAsPeopleSaveIt(t *testing.T) {
	c := newClient(t)
	file := "\ufeffid;Höhe;Breite;Art\r\n1;1,5;10;b\r\n2;2,5;30;=1+1\r\n3;;20;b\r\n4;0,5;25;c\r\n"
	start, run := c.start(source{Data: "file", File: []byte(file), Added: []point{{2, 12, "0"}}}, settings{"hidden": "2"})
	if got, want := string(c.get(run+"/points.csv")), "Höhe,Breite,Art\n1.5,10,b\n2.5,30,'=1+1\n0.5,25,c\n2,12,0\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if s := start.Scene; !slices.Equal(s.Classes, []string{"=1+1", "b", "c", "0"}) || !slices.Contains(s.Notices, "rows left out for lacking an input: 1") {
		t.Errorf("the classes are %q and the notices %q", s.Classes, s.Notices)
	}
	if notices := start.Scene.Notices; !slices.Contains(notices, `the target is the last column, column "Art"`) {
		t.Errorf("the notices lack the target, or offer a flag: %q", notices)
	}
	for _, output := range start.Frame.Layers[2].Units {
		if start.Scene.Classes[*output.Class] != output.Name {
			t.Errorf("the output %q has the colour of %q", output.Name, start.Scene.Classes[*output.Class])
		}
	}
}

func TestTheGoCodeTrainsTheModelOnShow(t *testing.T) {
	c, folder := newClient(t), t.TempDir()
	_, run := c.start(source{Data: "xor", Added: []point{{0.25, 0.5, "2"}}}, settings{"preset": "course", "hidden": "3", "l2": "0.01", "seed": "12"})
	program, code := filepath.Join(folder, "train.exe"), filepath.Join(folder, "main.go")
	must(0, os.WriteFile(code, []byte(c.train(run, 5).Code), 0o600))
	must(0, os.WriteFile(filepath.Join(folder, pointsName), c.get(run+"/points.csv"), 0o600))
	training := exec.CommandContext(t.Context(), program)
	training.Dir = folder
	for _, command := range []*exec.Cmd{exec.CommandContext(t.Context(), "go", "build", "-o", program, code), training} {
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	got := must(mlp.Load(bytes.NewReader(must(os.ReadFile(filepath.Join(folder, "model.mlp"))))))
	if want := must(mlp.Load(bytes.NewReader(c.get(run + "/model.mlp")))); !reflect.DeepEqual(got.Layers(), want.Layers()) {
		t.Errorf("got %v, want %v", got.Layers(), want.Layers())
	}
}

func TestHeldOutDigitsAreRead(t *testing.T) {
	c := newClient(t)
	facts, right := post[digitFacts](c, "/api/digits", nothing{}), 0
	for _, sample := range facts.Samples {
		p := post[[]float32](c, "/api/digits/read", sample)
		if sample.Class == string(rune('0'+slices.Index(p, slices.Max(p)))) {
			right++
		}
	}
	if share := float64(right) / float64(facts.TestRows); share < 0.95 || math.Abs(share-facts.Accuracy) > 1e-9 || facts.TrainRows+facts.TestRows != 1797 {
		t.Errorf("%d of %d are right, and it claims %v", right, facts.TestRows, facts.Accuracy)
	}
	if code := c.send(t.Context(), http.MethodPost, "/api/digits/read", digit{}).Code; code != http.StatusBadRequest {
		t.Errorf("no pixels get %d", code)
	}
}
