package cli

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
)

// A setting is the flag for a field of mlp.Config.
type setting struct {
	flag, field string
	parse       parser // nil for a switch
	usage       string
}

// settings returns the flags, by heading, that store what they are given in c. Where
// the library takes zero to mean its default, the flag refuses zero.
func settings(c *mlp.Config) (titles []string, groups [][]setting) {
	return []string{"The network", "The objective", "The descent", "Validation"}, [][]setting{{
		{"hidden", "Hidden", layerSizes(&c.Hidden), "the `UNITS` in each hidden layer, such as 256,128, or none"},
		{"activation", "Activation", choiceOf(&c.Activation, engine.Activations), "the hidden units' `FUNCTION`: " + listed(engine.Activations)},
		{"no-bias", "NoBias", nil, "leave out the biases"},
		{"initializer", "Initializer", word(&c.Initializer), "`METHOD`: how the first weights are drawn: scaled (He, LeCun or Glorot), quiet (last layer zero), zeros or uniform"},
		{"ensemble", "Ensemble", atLeast(&c.Ensemble, 1), "train `N` networks and average them, in one model file"},
		{"scale", "Scale", choiceOf(&c.Scale, encode.Scales), "`METHOD`: how numbers are scaled: " + listed(encode.Scales)},
		{"poly", "Poly", atLeast(&c.Poly, 1), "add the products of number columns up to this `DEGREE`"},
		{"auto-features", "AutoFeatures", nil, "give each column the inputs that suit it, such as scores for text and target statistics for many categories"},
		{"learn-scale", "LearnScale", nil, "learn a factor for each input"},
	}, {
		{"loss", "Loss", choiceOf(&c.Loss, engine.AllLosses), "`LOSS`: " + listed(engine.AllLosses)},
		{"sum-loss", "SumLoss", nil, "sum the loss over a batch's rows instead of averaging it"},
		{"huber-delta", "HuberDelta", positive(&c.HuberDelta), "the `ERROR` beyond which the Huber loss is linear"},
		{"quantile", "Quantile", number(&c.Quantile, "between 0 and 1", isProbability), "predict the quantile `τ` of the target, such as 0.9, by the quantile loss"},
		{"label-smoothing", "LabelSmoothing", share(&c.LabelSmoothing), "spread this `SHARE` of each label over all classes"},
		{"l2", "L2", notNegative(&c.L2), "add `λ`/(2m) times the squared weights to the mean loss of m rows, or λ/2 times them to a sum"},
		{"dropout", "Dropout", share(&c.Dropout), "zero this `SHARE` of the hidden outputs in training"},
		{"class-weight", "ClassWeights", classWeights(c), "`WEIGHTS`: balanced, so that each class counts the same, or as in yes=5,no=1"},
	}, {
		{"optimizer", "Optimizer", word(&c.Optimizer), "`NAME`: sgd, nesterov, adam, adamw or lbfgs; one that is not the preset's comes with its own usual rate, momentum and decay"},
		{"lr", "Rate", positive(&c.Rate), "the learning `RATE`"},
		{"device", "Device", device(&c.Device), deviceUsage},
		{"precision", "Precision", word(&c.Precision), "`TYPE` of the products in a step: f32; bf16 or tf32 where that is faster; or auto, which is bf16 on a processor that gains by it"},
		{"schedule", "Schedule", word(&c.Schedule), "`SHAPE`: how the rate changes: constant, linear, cosine, step, one-cycle or waves"},
		{"batch", "Batch", batchSize(&c.Batch), "the `ROWS` in a step, or full"},
		{"epochs", "Epochs", atLeast(&c.Epochs, 1), "make `N` passes over the rows; for lbfgs, at most N iterations"},
		{"effort", "Effort", positive(&c.Effort), "do `N` times the work, for more accuracy"},
		{"momentum", "Momentum", share(&c.Momentum), "the momentum `β` of sgd and nesterov, or Adam's β₁"},
		{"beta2", "Beta2", number(&c.Beta2, "between 0 and 1", isProbability), "Adam's `β₂`"},
		{"weight-decay", "WeightDecay", notNegative(&c.WeightDecay), "AdamW's decay `D`: each step multiplies the weights by 1 − rate·D"},
		{"layer-rates", "LayerRates", nil, "multiply Adam's rate by √(256/inputs) in each layer"},
		{"fade", "Fade", nil, "lower dropout and weight decay to zero over the second half of the run"},
		{"in-order", "InOrder", nil, "do not shuffle the rows"},
	}, {
		{"holdout", "Holdout", share(&c.Holdout), "validate on this `SHARE` of the rows, and never train on it; 0 is none"},
		{"patience", "Patience", atLeast(&c.Patience, 0), "stop after `N` epochs without a lower validation loss; 0 never stops early"},
		{"reserve", "Reserve", share(&c.Reserve), "validate on this `SHARE` of the rows, and at the end train on it too"},
		{"time", "Time", column(&c.Time), "validate on the latest rows by `COL`, a column of dates or numbers, and not on random ones"},
		{"calibrate", "Calibrate", nil, "fit the probabilities' temperature on the validation rows"},
	}}
}

func allSettings(c *mlp.Config) []setting {
	_, groups := settings(c)
	return slices.Concat(groups...)
}

func (s setting) in(c *mlp.Config) reflect.Value {
	return reflect.ValueOf(c).Elem().FieldByName(s.field)
}

// flagFor returns the flag that sets a field of mlp.Config.
func flagFor(field string) string {
	for _, s := range allSettings(&mlp.Config{}) {
		if s.field == field {
			return "--" + s.flag
		}
	}
	if other, ok := map[string]string{"Start": "init", "BalanceClasses": "class-weight"}[field]; ok {
		return "--" + other
	}
	return "--" + strings.ToLower(field)
}

// flagsFor returns the arguments that turn one Config into another.
func flagsFor(c, from mlp.Config) (args []string) {
	for _, s := range allSettings(&c) {
		text := s.text(&c)
		switch {
		case text == s.text(&from):
		case s.parse != nil:
			args = append(args, "--"+s.flag, text)
		case text == "true":
			args = append(args, "--"+s.flag)
		default:
			args = append(args, "--"+s.flag+"=false")
		}
	}
	return args
}

// text returns a setting's value as its flag takes it.
func (s setting) text(c *mlp.Config) string {
	switch {
	case s.field == "Hidden" && c.Hidden != nil && len(c.Hidden) == 0:
		return "none"
	case s.field == "Hidden":
		return joinInts(c.Hidden, ",")
	case s.field == "Device" && c.Device == nil:
		return "cpu"
	case s.field == "Batch" && c.Batch == mlp.FullBatch:
		return "full"
	case s.field == "ClassWeights":
		var items []string
		if c.BalanceClasses {
			items = append(items, "balanced")
		}
		for _, class := range slices.Sorted(maps.Keys(c.ClassWeights)) {
			items = append(items, fmt.Sprint(strings.ReplaceAll(class, ",", `\,`), "=", c.ClassWeights[class]))
		}
		return strings.Join(items, ",")
	}
	return fmt.Sprint(s.in(c))
}

func isProbability(x float64) bool { return x > 0 && x < 1 }

func choiceOf[T, U ~string](value *T, choices []U) parser {
	var same []T
	for _, c := range choices {
		same = append(same, T(c))
	}
	return choice(value, same...)
}

// word takes a choice that the library checks.
func word[T ~string](value *T) parser {
	return func(text string) error {
		if *value = T(strings.ToLower(text)); text == "" {
			return errors.New("it is empty")
		}
		return nil
	}
}

// column takes a column's name or number.
func column(name *string) parser {
	return func(text string) error {
		if *name = text; text == "" {
			return errors.New("it is empty")
		}
		return nil
	}
}

func layerSizes(sizes *[]int) parser {
	return func(text string) error {
		if *sizes = []int{}; text == "none" {
			return nil
		}
		for _, item := range splitList(text) {
			units, err := strconv.Atoi(item)
			if err != nil || units < 1 {
				return errors.New("it must be numbers of units, as in 256,128, or none")
			}
			*sizes = append(*sizes, units)
		}
		return nil
	}
}

func batchSize(rows *int) parser {
	return func(text string) error {
		if *rows = mlp.FullBatch; text != "full" && atLeast(rows, 1)(text) != nil {
			return errors.New("it must be a number of rows, 1 or more, or full")
		}
		return nil
	}
}

func classWeights(c *mlp.Config) parser {
	named := pairs("balanced, or CLASS=WEIGHT,CLASS=WEIGHT", func(class, text string) error {
		var weight float64
		if c.ClassWeights == nil {
			c.ClassWeights = map[string]float64{}
		}
		err := notNegative(&weight)(text)
		c.ClassWeights[class] = weight
		return err
	})
	return func(text string) error {
		if text == "balanced" || strings.HasPrefix(text, "balanced,") {
			if c.BalanceClasses = true; text == "balanced" {
				return nil
			}
			text = strings.TrimPrefix(text, "balanced,")
		}
		return named(text)
	}
}
