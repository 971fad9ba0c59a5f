package plot

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/metrics"
)

// Calibration draws how often the model's probabilities come true, in ten bins:
// those of the positive one of two classes, of every label, or else of each row's
// likeliest class. A disc's area grows with the rows in its bin.
func Calibration(m *mlp.Model, set *data.Set, options ...Option) (*Figure, error) {
	s := configure("Calibration", options)
	e, err := s.evaluate("a calibration curve", m, set, data.Classify, data.Multilabel)
	if err != nil {
		return nil, err
	}
	if !model.Of(m).HasProbabilities() {
		return nil, fmt.Errorf("a calibration curve needs probabilities, which the %s loss does not give; train with the softmax or sigmoid loss", m.Loss())
	}
	subject, cameTrue, stated := e.claims(m)
	calibration, err := metrics.NewCalibration(cameTrue, stated, 1, 10)
	if err != nil {
		return nil, err
	}
	line := series{label: "model"}
	for _, bin := range calibration.Bins {
		line.points = append(line.points, point{bin.Predicted, bin.Observed})
	}
	unit := span{0, 1, true}
	a := newAxes(newAxis("Stated probability", unit, 0.04), newAxis("Share that came true", unit, 0.04), 480, 480)
	note := fmt.Sprintf("%s; %s; expected error %.3f; larger discs hold more rows", plaintext.Counted(e.Rows, "row"), subject, calibration.ExpectedError)
	return lineChart(s.title, note, a, []series{line}, "perfect", func(c canvas, a axes) {
		for i, bin := range calibration.Bins {
			c.discs(blue, pen{colour: paper, width: 1}, 3+12*math.Sqrt(float64(bin.Rows)/float64(len(stated))), a.at(line.points[i]))
		}
	}), nil
}

// claims returns the probabilities to check, and for each 1 if it came true.
func (s scored) claims(m *mlp.Model) (subject string, cameTrue []int, stated []float64) {
	add := func(probability float64, happened bool) {
		stated, cameTrue = append(stated, probability), append(cameTrue, 0)
		if happened {
			cameTrue[len(cameTrue)-1] = 1
		}
	}
	classes, positive := len(m.Classes()), slices.Index(m.Classes(), m.Positive())
	for i, p := range s.All() {
		switch {
		case m.Task() == data.Multilabel:
			subject = "all labels"
			for label, probability := range p.Probabilities {
				add(probability, s.Targets[i*classes+label] == 1)
			}
		case classes == 2:
			subject = "the class " + s.names[positive]
			add(p.Probabilities[positive], s.Truth[i] == positive)
		default:
			subject = "the likeliest class"
			add(p.Probabilities[p.Index], s.Truth[i] == p.Index)
		}
	}
	return subject, cameTrue, stated
}
