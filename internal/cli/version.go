package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/version"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Args: arguments(),
		Short: "Show the version, the kernel in use and the thread count",
		Long: `Show the version, the kernel in use and the thread count.

The kernel is the fastest that the processor can run. MLP_KERNEL=avx512, avx2, neon or go
in the environment forces one.`,
		RunE: func(*cobra.Command, []string) error {
			chosen, err := kernel.Chosen()
			if err != nil {
				return err
			}
			release, platform, threads := version.String(), runtime.GOOS+"/"+runtime.GOARCH, runtime.GOMAXPROCS(0)
			if a.json {
				return a.printJSON(object{
					"version": release, "go": runtime.Version(), "platform": platform,
					"kernel": chosen.Name(), "threads": threads, "model_format": model.Version,
				})
			}
			a.printf("mlp %s (%s, %s)\nkernel: %s\nthreads: %d\nmodel format: %d\n", release, runtime.Version(), platform, chosen.Name(), threads, model.Version)
			return nil
		},
	}
}
