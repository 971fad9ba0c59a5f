package exchange

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
)

// numberedName matches Theta1, W2 or b3, in any case, alone or as a struct's field.
var numberedName = regexp.MustCompile(`(?i)^(?:.*\.)?(theta|w|b)_?(\d{1,6})$`)

// loneName matches the course's names for a model of one layer, which stand for Theta1.
var loneName = regexp.MustCompile(`(?i)^(?:.*\.)?(all_)?theta$`)

const schemes = "Theta1, Theta2, … (outputs × (inputs+1), bias first) or W1, b1, W2, b2, … (inputs × outputs)"

// readNumbered fills in the layers from matrices whose names match numberedName or loneName.
func (n *network) readNumbered(matrices []matrix) error {
	series := map[string]map[int]matrix{"theta": {}, "w": {}, "b": {}}
	for _, m := range matrices {
		name := m.name
		if lone := loneName.FindStringSubmatch(name); lone != nil {
			name = "Theta1"
			if lone[1] == "" && len(m.shape) == 2 && m.shape[1] == 1 { // the course's theta is a column
				m.shape = m.shape[:1]
			}
		}
		match := numberedName.FindStringSubmatch(name)
		found := series[strings.ToLower(match[1])]
		number, _ := strconv.Atoi(match[2]) // at most six digits
		if other, twice := found[number]; twice {
			return fmt.Errorf("%v and %v both claim to be layer %d; keep one", other, m, number)
		}
		if err := m.checkValues(); err != nil {
			return err
		}
		found[number] = m
	}
	thetas, weights, biases := series["theta"], series["w"], series["b"]
	if n.theta = len(thetas) > 0; n.theta {
		if len(weights)+len(biases) > 0 {
			return fmt.Errorf("there is %v and also %v; keep one scheme: %s", first(thetas), first(weights, biases), schemes)
		}
		weights = thetas
	}
	for _, number := range slices.Sorted(maps.Keys(biases)) {
		if _, ok := weights[number]; !ok {
			return fmt.Errorf("there is %v but no W%d; save the weights of every layer", biases[number], number)
		}
	}
	var chain []link
	numbers := slices.Sorted(maps.Keys(weights))
	for i, number := range numbers {
		if want := min(numbers[0], 1) + i; number != want {
			return fmt.Errorf("there is %v but no layer %d before it; save every layer, numbered with no gap", weights[number], want)
		}
		chain = append(chain, link{weights[number], biases[number]})
	}
	var err error
	if n.theta {
		n.layers, err = thetaLayout.layers(chain)
	} else {
		n.layers, err = plainLayout.layers(chain)
	}
	return err
}

// first returns the lowest-numbered matrix of the first series that has any.
func first(series ...map[int]matrix) matrix {
	found := series[slices.IndexFunc(series, func(s map[int]matrix) bool { return len(s) > 0 })]
	return found[slices.Min(slices.Collect(maps.Keys(found)))]
}

// numbered returns the layers as Theta1, Theta2, … if the network is the course's
// kind, with biases and sigmoid units throughout, and otherwise as W1, b1, ….
func (n *network) numbered() (matrices []matrix) {
	f := n.facts
	theta := f.Loss == mlp.SigmoidLoss && f.LastActivation == "" &&
		!slices.ContainsFunc(f.Activation, func(a mlp.Activation) bool { return a != mlp.Sigmoid }) &&
		!slices.ContainsFunc(n.layers, func(l layer) bool { return l.biases == nil })
	for i, l := range n.layers {
		number := strconv.Itoa(i + 1)
		if theta {
			values := transpose(slices.Concat(l.biases, l.weights), l.in+1, l.out)
			matrices = append(matrices, matrix{"Theta" + number, []int{l.out, l.in + 1}, values})
			continue
		}
		matrices = append(matrices, matrix{"W" + number, []int{l.in, l.out}, l.weights})
		if l.biases != nil {
			matrices = append(matrices, matrix{"b" + number, []int{l.out}, l.biases})
		}
	}
	if theta {
		n.describe(matrices, thetaLayout)
	} else {
		n.describe(matrices, plainLayout)
	}
	return matrices
}

// describe tells whoever will load the matrices how to use them.
func (n *network) describe(matrices []matrix, how layout) {
	var names, steps []string
	for _, m := range matrices {
		names = append(names, m.String())
	}
	for _, a := range slices.Compact(slices.Clone(n.facts.Activation)) {
		steps = append(steps, string(a))
	}
	n.notice("the file has %s; weights are %s", message.List(names), how.text)
	n.notice("between layers comes %s; after the last, %s", cmp.Or(message.List(steps), "nothing, as there is only one"), n.facts.ending())
}

// ending names the functions that turn the last layer's sums into predictions.
func (f facts) ending() string {
	link := string(engine.Loss(f.Loss).Link())
	if f.LastActivation != "" {
		return fmt.Sprintf("%s and then %s", f.LastActivation, link)
	}
	return link
}
