package mlp

import (
	"math"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/rows"
	"github.com/mlp/mlp/internal/tabular"
)

// pitfalls returns a notice for each setting that will run, but may not learn or does nothing.
func (c *Config) pitfalls(d *rows.Data) (notices []*message.Message) {
	if c.Initializer == InitZeros && c.Start == nil && len(c.Hidden) > 0 {
		notices = append(notices, message.New("hidden units that start from zeros all stay alike, and may never move").
			Advise("%v sets them apart", message.Initializer.To(InitScaled)))
	}
	if c.Start != nil && d.Valid != nil && c.Valid == nil {
		notices = append(notices, message.New("if the starting weights were trained on this data, the held-out score will be too high").
			Advise("%v gives fresh rows", message.Valid))
	}
	if c.Dropout > 0 && len(c.Hidden) == 0 {
		notices = append(notices, message.New("dropout has no effect without a hidden layer"))
	}
	if c.LabelSmoothing > 0 && c.Loss != SoftmaxLoss && c.Loss != SigmoidLoss {
		notices = append(notices, message.New("label smoothing has no effect on the %s loss", c.Loss))
	}
	if (c.BalanceClasses || len(c.ClassWeights) > 0) && (c.Loss == SoftmaxLoss || c.Loss == SigmoidLoss) {
		notice := message.New("with class weights the probabilities are no longer true ones: they overstate the classes that weigh more")
		if d.Target.Width() == 2 {
			notice.Advise("to keep them true, leave out the weights and choose a cut with %v", message.Threshold)
		}
		notices = append(notices, notice)
	}
	// The curvature grows as the square of an input, and float32 then hides the rest of the descent.
	const largestSafe = 100
	if size := largestInput(d.Inputs); c.Optimizer == LBFGS && c.Scale == ScaleNone && size > largestSafe {
		notices = append(notices, message.New("the inputs are not scaled and reach %.4g, so L-BFGS may stop far from the least loss", size).
			Advise("try %v", message.Scale.To(ScaleStandard)))
	}
	return notices
}

// timePitfalls says so if the validation rows do not stand for the future. set is all the rows, or a sample.
func (c *Config) timePitfalls(set *data.Set, d *rows.Data) []*message.Message {
	if c.Time != "" && d.Valid == nil {
		return []*message.Message{message.New("no rows validate this run, so %v has no effect", message.Time).
			Advise("%v sets the latest aside", message.Holdout.To(0.1))}
	}
	if c.Time == "" && c.Valid == nil && d.Valid != nil {
		if notice := tabular.OfSet(set).ShufflingNotice(d.InMemory); notice != nil {
			return []*message.Message{notice}
		}
	}
	return nil
}

// largestInput returns the size of the largest unscaled number or polynomial term.
func largestInput(inputs *encode.Inputs) (size float64) {
	for _, c := range inputs.Columns {
		if c.Format.Kind == data.KindNumber {
			size = max(size, c.Center-c.Min, c.Max-c.Center)
		}
	}
	return max(size, math.Pow(size, float64(inputs.Poly)))
}
