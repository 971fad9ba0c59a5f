package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp/exchange"
	"github.com/mlp/mlp/internal/plaintext"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export MODEL -o FILE", Args: arguments("MODEL"),
		Short: "Write a model's weights for MATLAB, NumPy, PyTorch or ONNX",
		Long: `Write a model as .mat, .npz, .safetensors, .json or .onnx, by the name of FILE.

The exported network takes the raw columns. Formats that hold only weights get the scaling
folded into the first layer, and refuse an encoding that cannot be: for those, train on
columns of numbers with --scale standard, or export to .onnx.`,
		Example: `mlp train example:iris --scale standard -o iris.mlp
mlp export iris.mlp -o iris.npz`,
	}
	var name, format string
	cmd.Flags().VarP(path(&name), "output", "o", "write to `FILE`")
	cmd.Flags().Var(word(&format), "format", "the `EXTENSION` to write as, if the name of FILE does not end in it")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if name == "" {
			return usagef("-o FILE is missing, as in -o weights.npz")
		}
		kind, err := weightsFormat(name, format)
		if err != nil {
			return err
		}
		out, err := a.newBinaryOutput(name, args[0])
		if err != nil {
			return err
		}
		model, err := a.loadModel(args[0])
		if err != nil {
			return err
		}
		var notices []string
		err = out.write(func(w io.Writer) (err error) {
			if notices, err = exchange.Export(w, kind, model); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return nil
		})
		if err != nil {
			return err
		}
		a.notice(notices...)
		return a.wrote(out, "the network of "+plaintext.Terminal(args[0]), object{"format": kind})
	}
	return cmd
}
