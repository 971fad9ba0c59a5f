package plot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/plaintext"
)

// Curve draws the training loss of one or more models at each epoch, and their
// validation loss where they had validation rows. A line below names what only
// the training loss includes, such as an L2 penalty. See [ModelNames].
func Curve(models []*mlp.Model, options ...Option) (*Figure, error) {
	s := configure("Loss during training", options)
	if len(models) == 0 || slices.Contains(models, nil) {
		return nil, errNoModel
	}
	names := s.modelNames
	if names == nil {
		names = numbered("model ", len(models))
	}
	if len(names) != len(models) {
		return nil, fmt.Errorf("%s cannot take %s; give one for each", plaintext.Counted(len(models), "model"), plaintext.Counted(len(names), "name"))
	}
	var lines []series
	note := "The legend gives the loss at the last epoch"
	for i, model := range models {
		history := model.History()
		training := series{label: names[i], points: byEpoch(history.Loss), style: i, marked: true}
		validation := series{label: names[i] + ", validation", points: byEpoch(history.ValidLoss), style: i, marked: true, dashes: dashed}
		if len(training.points) == 0 {
			return nil, fmt.Errorf("%q has no record of training, as is usual for imported weights; draw a model that was trained here", names[i])
		}
		if len(models) == 1 {
			training = series{label: "training", points: training.points}
			validation = series{label: "validation", points: validation.points, style: 1, dashes: dashed}
			if history.Kept < len(history.Loss) {
				note += "; the model has the weights of epoch " + plaintext.Thousands(history.Kept)
			}
		}
		lines = append(lines, training)
		if len(validation.points) > 0 {
			lines = append(lines, validation)
		}
	}
	f := curveFigure(s.title, note, lines)
	if extras := trainingOnly(models); extras != "" {
		f.addFootnote("The training loss includes " + extras + "; the validation loss does not")
	}
	return f, nil
}

// trainingOnly lists what is in some model's training loss but not in its validation loss.
func trainingOnly(models []*mlp.Model) string {
	var extras []string
	include := func(name string, uses func(mlp.Config) bool) {
		if slices.ContainsFunc(models, func(m *mlp.Model) bool { return len(m.History().ValidLoss) > 0 && uses(m.Config()) }) {
			extras = append(extras, name)
		}
	}
	include("the L2 penalty", func(c mlp.Config) bool { return c.L2 > 0 })
	include("dropout", func(c mlp.Config) bool { return c.Dropout > 0 && len(c.Hidden) > 0 })
	include("label smoothing", func(c mlp.Config) bool { // only calibration takes it out of the validation loss
		return c.LabelSmoothing > 0 && c.Calibrate
	})
	if last := len(extras) - 1; last > 0 {
		return strings.Join(extras[:last], ", ") + " and " + extras[last]
	}
	return strings.Join(extras, "")
}

func byEpoch(losses []float64) (points []point) {
	for i, loss := range losses {
		if finite(loss) {
			points = append(points, point{float64(i + 1), loss})
		}
	}
	return points
}

func curveFigure(title, note string, lines []series) *Figure {
	var epochs, losses span
	epochs.add(0)
	for i, s := range lines {
		lines[i].detail = number(s.points[len(s.points)-1].y, 4)
		for _, p := range s.points {
			epochs.add(p.x)
			losses.add(p.y)
		}
	}
	x := newAxis("Epoch", epochs, 0.02)
	x.whole = true
	return lineChart(title, note, newAxes(x, lossAxis(losses), 600, 400), lines, "")
}

// lossAxis is logarithmic where a linear axis would flatten most of a run.
func lossAxis(losses span) axis {
	if losses.low > 0 && losses.high > 30*losses.low && finite(2*losses.high) {
		return axis{label: "Loss (logarithmic scale)", low: losses.low * 0.8, high: losses.high * 1.25, log: true}
	}
	losses.add(0)
	return newAxis("Loss", losses, 0.03)
}
