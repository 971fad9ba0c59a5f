package playground

import (
	"fmt"
	"slices"

	"github.com/mlp/mlp"
)

// warning says that a run is going wrong or has learned nothing, and what to try. Otherwise it is "".
func (r *run) warning(train *score) string {
	// A perceptron starts from a loss of 0, and its loss says little. L-BFGS has no rate to lower.
	canOvershoot := r.used.Loss != mlp.PerceptronLoss && r.used.Optimizer != mlp.LBFGS
	loss, commonest := float64(train.Loss), r.commonest()
	switch {
	case r.stop == stopDiverged:
		return "Diverged: the loss grew without bound. Lower the rate, or scale the inputs."
	case canOvershoot && loss > 10*max(r.firstLoss, 0.1):
		return "Diverging: the loss is far above where it began. Lower the rate."
	case r.stop == "" || train.Right == train.Rows:
		return ""
	case canOvershoot && loss > 1.01*r.firstLoss:
		return "Finished with a higher loss than it began with: the steps overshoot. Lower the rate."
	case 10*(train.Right-commonest) <= train.Rows-commonest: // it mends at most a tenth of that guess's mistakes
		return fmt.Sprintf("Finished no better than a guess: always giving the commonest class gets %d of %d right. %s",
			commonest, train.Rows, remedy(r.used, r.edited))
	case r.stop == mlp.StopConverged && len(r.used.Hidden) > 0 && r.used.L2 == 0 && r.testSet == nil:
		return "Finished with mistakes, at a loss that L-BFGS cannot lower. It may be a local minimum: try another seed, or more units."
	}
	return ""
}

// commonest returns the number of training rows in the largest class.
func (r *run) commonest() int {
	counts := make([]int, len(r.trainSet.Classes()))
	for _, label := range r.trainSet.Labels() {
		counts[label]++
	}
	return slices.Max(counts)
}

func remedy(c mlp.Config, edited bool) string {
	switch {
	case len(c.Hidden) == 0:
		return "Without a hidden layer the boundaries are straight; add one."
	case c.Activation == mlp.Identity:
		return "With the identity the boundaries stay straight; choose another activation."
	case c.Initializer == mlp.InitZeros && !edited:
		return "Hidden units that start from zeros all stay alike; set First weights to “scaled”."
	case c.L2 > 0:
		return "Try a lower L2."
	case c.Optimizer == mlp.LBFGS:
		return "Try another seed, more units, or scaled inputs."
	}
	return "Try a lower rate if the curve jumps, or a higher one if it is flat."
}
