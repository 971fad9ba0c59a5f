package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/tabular"
)

// recipeFlags returns the flags of train that give a Config, less those that only
// repeat a default of the library's.
func recipeFlags(c mlp.Config) []string {
	omit(&c.Activation, mlp.ReLU)
	omit(&c.Initializer, mlp.InitScaled)
	if c.Effort == 0 {
		omit(&c.Ensemble, 1)
	}
	omit(&c.Poly, 1)
	omit(&c.Schedule, mlp.ScheduleConstant)
	omit(&c.Optimizer, mlp.Adam)
	omit(&c.Beta2, 0.999)
	if c.Optimizer != mlp.SGD {
		omit(&c.Momentum, 0.9)
	}
	plain, _ := mlp.Preset("plain", nil) // there is one
	flags := append([]string{"--preset", "plain"}, flagsFor(c, plain)...)
	if c.Seed != 0 {
		flags = append(flags, "--seed", strconv.FormatUint(c.Seed, 10))
	}
	return flags
}

func omit[T comparable](setting *T, usual T) {
	if *setting == usual {
		*setting = *new(T)
	}
}

// retrainingCommand takes the training file to have the columns that set has, unless the
// model records how it was read.
func retrainingCommand(m *mlp.Model, set *data.Set) string {
	parts, c, h := model.Of(m), m.Config(), m.History()
	if h.Stop == "" {
		return ""
	}
	args := []string{"mlp", "train", "TRAINING_DATA", "--task", string(m.Task())}
	for i, name := range parts.Target.Columns {
		if !parts.Inputs.Named && i < len(parts.Target.Positions) {
			name = strconv.Itoa(parts.Target.Positions[i] + 1)
		}
		args = append(args, "--target", columnArgument(name))
	}
	if parts.Choices != nil {
		args = append(args, choiceFlags(parts.Choices)...)
	} else {
		args = append(args, columnFlagsFor(m, set.Inputs())...)
	}
	args = append(args, recipeFlags(c)...)
	if h.ValidRows > 0 && c.Holdout == 0 && c.Reserve == 0 {
		args = append(args, "--valid", "VALIDATION_DATA")
	}
	if parts.FirstIsPositive {
		args = append(args, "--positive", m.Positive())
	}
	if parts.Threshold > 0 {
		args = append(args, "--threshold", fmt.Sprint(m.Threshold()))
	}
	return shellWords(args)
}

func choiceFlags(c *tabular.Choices) (args []string) {
	add := func(flag, value string) {
		if value != "" {
			args = append(args, "--"+flag, value)
		}
	}
	for _, column := range c.Columns {
		name := columnArgument(column.Column)
		if column.Drop {
			add("drop", name)
		}
		if column.Use {
			add("use", name)
		}
		if column.Kind != "" {
			add("type", name+"="+string(column.Kind))
		}
	}
	for _, text := range c.Missing {
		args = append(args, "--missing", text)
	}
	add("weight", c.Weight)
	add("header", string(c.Header))
	add("decimal", string(c.Decimal))
	add("dates", string(c.Dates))
	return args
}

// columnFlagsFor returns the flags for the columns that the model reads otherwise than
// would be inferred.
func columnFlagsFor(m *mlp.Model, inputs *data.Table) (args []string) {
	parts := model.Of(m)
	if tabular.Of(inputs).IsArray() || parts.Inputs.Sparse != nil {
		return nil
	}
	for _, text := range parts.Inputs.Columns[0].Format.Missing {
		args = append(args, "--missing", text)
	}
	inferred := tabular.Of(inputs).Columns()
	for i, c := range describe.Readers(m, inputs) {
		name := columnArgument(inferred[i].Name)
		if position, _ := tabular.Of(inputs).Position(i); !parts.Inputs.Named || !inputs.Named() {
			name = strconv.Itoa(position + 1)
		}
		switch {
		case c == nil && inputs.Width() <= parts.Inputs.SetColumns:
			args = append(args, "--drop", name)
		case c == nil:
		case !inferred[i].Used:
			args = append(args, "--use", name)
		case c.Format.Kind != inferred[i].Format.Kind:
			args = append(args, "--type", name+"="+string(c.Format.Kind))
		}
	}
	return args
}

func columnArgument(name string) string { return strings.ReplaceAll(name, ",", `\,`) }
