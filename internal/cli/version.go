package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/modelfile"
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
			version, platform, threads := "(devel)", runtime.GOOS+"/"+runtime.GOARCH, runtime.GOMAXPROCS(0)
			if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
				version = build.Main.Version
			}
			if a.json {
				return a.printJSON(object{
					"version": version, "go": runtime.Version(), "platform": platform,
					"kernel": chosen.Name(), "threads": threads, "model_format": modelfile.Version,
				})
			}
			a.printf("mlp %s (%s, %s)\nkernel: %s\nthreads: %d\nmodel format: %d\n", version, runtime.Version(), platform, chosen.Name(), threads, modelfile.Version)
			return nil
		},
	}
}
