package mlp

import (
	"fmt"
	"math"

	"github.com/mlp/mlp/data"
)

// pitfalls returns a notice for each setting that will run, but may not learn or does nothing.
func (p *problem) pitfalls() (notices []string) {
	c := &p.config
	if c.Initializer == InitZeros && c.Start == nil && len(c.Hidden) > 0 {
		notices = append(notices, "hidden units that start from zeros all stay alike, and may never move; --initializer scaled sets them apart")
	}
	if c.Start != nil && p.valid != nil && c.Valid == nil {
		notices = append(notices, "if the starting weights were trained on this data, the held-out score will be too high; --valid gives fresh rows")
	}
	if c.Dropout > 0 && len(c.Hidden) == 0 {
		notices = append(notices, "dropout has no effect without a hidden layer")
	}
	if c.LabelSmoothing > 0 && c.Loss != SoftmaxLoss && c.Loss != SigmoidLoss {
		notices = append(notices, fmt.Sprintf("label smoothing has no effect on the %s loss", c.Loss))
	}
	// The curvature grows as the square of an input, and float32 then hides the rest of the descent.
	const largestSafe = 100
	if size := p.largestInput(); c.Optimizer == LBFGS && c.Scale == ScaleNone && size > largestSafe {
		notices = append(notices, fmt.Sprintf("the inputs are not scaled and reach %.4g, so L-BFGS may stop far from the least loss; try --scale standard", size))
	}
	return notices
}

// largestInput returns the size of the largest unscaled number or polynomial term.
func (p *problem) largestInput() (size float64) {
	for _, c := range p.inputs.Columns {
		if c.Format.Kind == data.KindNumber {
			size = max(size, c.Center-c.Min, c.Max-c.Center)
		}
	}
	return max(size, math.Pow(size, float64(p.inputs.Poly)))
}
