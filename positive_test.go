package mlp_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
)

func TestAThresholdIsForThePositiveClassWhichTheFileKeeps(t *testing.T) {
	set := sure(example.Load("moons", 0, 0))
	model := fitted(t, set, mlp.Config{Hidden: []int{4}, Epochs: 20})
	for at, class := range model.Classes() {
		var file bytes.Buffer
		if err := sure(model.WithPositive(class)).Save(&file); err != nil {
			t.Fatal(err)
		}
		loaded := sure(sure(mlp.Load(&file)).WithThreshold(0.3))
		if loaded.Positive() != class {
			t.Errorf("the positive class is %q, not %q", loaded.Positive(), class)
		}
		for _, p := range sure(loaded.Evaluate(set)).Predictions {
			if above := p.Probabilities[at] - 0.3; math.Abs(above) > 1e-6 && above > 0 != (p.Class == class) {
				t.Fatalf("%q is predicted where %q has the probability %v", p.Class, class, p.Probabilities[at])
			}
		}
	}
	if _, err := model.WithPositive("neither"); err == nil {
		t.Error("a class that the model lacks is taken")
	}
	three := fitted(t, sure(example.Load("iris", 0, 0)), mlp.Config{Epochs: 1})
	if _, err := three.WithPositive("setosa"); err == nil || three.Positive() != "" {
		t.Errorf("of three classes, %q is positive", three.Positive())
	}
}
