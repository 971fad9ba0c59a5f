package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// An environment is a Python with some peers installed.
type environment struct {
	name, variable string
	packages       []string // of conda-forge
	python         string
}

var (
	frameworks = &environment{name: "peers", variable: "MLP_BENCH_PEERS_PYTHON", packages: []string{"jax", "pytorch-cpu", "onnxruntime", "onnx", "threadpoolctl"}}
	scikit     = &environment{name: "sklearn", variable: "MLP_BENCH_SKLEARN_PYTHON", packages: []string{"scikit-learn", "libblas=*=*openblas"}}
)

// interpreter returns the Python that was given, or else one in the user's cache
// folder, which it creates if need be.
func (e *environment) interpreter(ctx context.Context) (string, error) {
	if e.python != "" {
		return e.python, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "mlp-bench", e.name)
	python, finished := filepath.Join(prefix, "bin", "python"), filepath.Join(prefix, "finished")
	if _, err := os.Stat(finished); err == nil {
		return python, nil
	}
	fmt.Fprintf(os.Stderr, "installing %v in %s\n", e.packages, prefix)
	create := exec.CommandContext(ctx, "micromamba", append([]string{"create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "python=3.12"}, e.packages...)...)
	create.Stdout, create.Stderr = os.Stderr, os.Stderr
	if err := create.Run(); err != nil {
		return "", fmt.Errorf("%w; install micromamba, give -%s-python a Python that has %v, or use -peers none", err, e.name, e.packages)
	}
	return python, os.WriteFile(finished, nil, 0o600)
}
