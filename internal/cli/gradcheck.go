package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/plaintext"
)

func (a *app) gradcheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "gradcheck DATA", Args: arguments("DATA"),
		Short: "Check backpropagation against finite differences",
		Long: `Check backpropagation against finite differences, for the network that train would build
with the same flags.

It first nudges the starting weights, those of --init too, by noise of about 0.01, since
zeros would pass any check. It then compares some derivatives of every layer on a few rows,
and fails unless the relative difference ‖a − b‖ / ‖a + b‖ is below 1e-4.

Rounding to float32 gives about 1e-7, but more where the gradient is near zero, as at weights
that already fit. Up to 0.01 passes if rounding explains it. Where rounding hides the
gradient altogether, the command says that there is nothing to compare.`,
		Example: "mlp gradcheck example:digits --preset course --l2 3",
	}
	flags := a.addTrainFlags(cmd)
	flags.addValidFlags()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		set, config, err := flags.load(args[0])
		if err != nil {
			return err
		}
		check, err := mlp.CheckGradient(cmd.Context(), set, config)
		if err != nil {
			return err
		}
		if err := a.printGradientCheck(check); err != nil || check.Passed {
			return err
		}
		advice := "a finite difference may have crossed a corner, such as ReLU's, so try another --seed"
		if config.Scale == mlp.ScaleNone {
			advice += "; if the inputs are large, scale them (--scale standard)"
		}
		return fmt.Errorf("the gradient check failed: the relative difference is %.3g; %s", check.Difference, advice)
	}
	return cmd
}

func (a *app) printGradientCheck(check *mlp.GradientCheck) error {
	if a.json {
		return a.printJSON(object{"rows": check.Rows, "derivatives": check.Derivatives, "difference": check.Difference, "passed": check.Passed})
	}
	rows := [][]string{{"layer", "parameter", "backpropagated", " numerical"}}
	for _, d := range check.Derivatives {
		kind := "weight"
		if d.Bias {
			kind = "bias"
		} else if d.Layer == 0 {
			kind = "scale"
		}
		rows = append(rows, []string{strconv.Itoa(d.Layer), fmt.Sprint(kind, " ", d.Index), fmt.Sprintf("% .6e", d.Backpropagated), fmt.Sprintf("% .6e", d.Numerical)})
	}
	a.printTable(rows)
	verdict := "failed"
	if check.Passed {
		verdict = "passed"
	}
	a.printf("\nRelative difference %.3g, over %s on %s: %s.\n", check.Difference, plaintext.Counted(len(check.Derivatives), "derivative"), plaintext.Counted(check.Rows, "row"), verdict)
	if check.Passed && check.Difference >= 1e-4 {
		a.printf("The gradient is so near zero that rounding to float32 explains a difference above 1e-4.\n")
	}
	return nil
}
