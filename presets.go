package mlp

import (
	"fmt"

	"github.com/mlp/mlp/data"
)

// Presets returns the names that [Preset] knows.
func Presets() []string {
	return []string{"auto", "plain", "course", "logistic", "perceptron", "linear-squared", "relu-squared", "relu-softmax"}
}

// Preset returns a named Config. Only "auto" looks at the set.
//
//	auto            see [Auto]
//	plain           ReLU and Adam at a constant 0.001, on the numbers as they are
//	course          Andrew Ng's digits network: 25 sigmoid units, a sigmoid output a class, L-BFGS
//	logistic        course with no hidden layer: one-vs-all logistic regression
//	perceptron      Rosenblatt's rule, from zeros, a row at a time, until no row is wrong
//	linear-squared  X·w from zeros on one-hot targets, squared error
//	relu-squared    32 ReLU units from uniform [0, 1), squared error
//	relu-softmax    the same, with softmax and cross-entropy
//
// The last three have no biases, and take 1000 full-batch steps on the loss summed
// over rows. Their rates suit about 200 rows, and diverge on many more.
func Preset(name string, set *data.Set) (Config, error) {
	summed := func(hidden []int, init Initializer, loss Loss, rate float64) Config {
		return Config{
			Hidden: hidden, Activation: ReLU, NoBias: true, Initializer: init, Scale: ScaleNone,
			Loss: loss, SumLoss: true, Optimizer: SGD, Rate: rate, Batch: FullBatch, Epochs: 1000,
		}
	}
	switch name {
	case "auto":
		return Auto(set), nil
	case "plain":
		return Config{Scale: ScaleNone}, nil
	case "course":
		return Config{Hidden: []int{25}, Activation: Sigmoid, Scale: ScaleNone, Loss: SigmoidLoss, Optimizer: LBFGS}, nil
	case "logistic":
		return Config{Hidden: []int{}, Activation: Sigmoid, Initializer: InitZeros, Scale: ScaleNone, Loss: SigmoidLoss, Optimizer: LBFGS, Epochs: 5000}, nil
	case "perceptron":
		return Config{
			Hidden: []int{}, Initializer: InitZeros, Scale: ScaleNone, Loss: PerceptronLoss,
			Optimizer: SGD, Rate: 1, Batch: 1, InOrder: true, Epochs: 1000,
		}, nil
	case "linear-squared":
		return summed([]int{}, InitZeros, SquaredLoss, 1e-3), nil
	case "relu-squared":
		return summed([]int{32}, InitUniform, SquaredLoss, 1e-5), nil
	case "relu-softmax":
		return summed([]int{32}, InitUniform, SoftmaxLoss, 1e-4), nil
	}
	return Config{}, fmt.Errorf("there is no preset %q; the choices are %v", name, Presets())
}
