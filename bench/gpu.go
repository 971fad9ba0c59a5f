package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/cuda"
)

var card = cuda.Device(0)

var (
	gpuFrameworks = &environment{name: "gpu", variable: "MLP_BENCH_GPU_PYTHON", packages: []string{"jax", "jaxlib=*=*cuda*", "pytorch-gpu"}}
	// They multiply in TF32, whatever our precision is.
	gpuPeers = []peer{{"pytorch_cuda", "PyTorch", gpuFrameworks, false}, {"jax_cuda", "JAX", gpuFrameworks, false}}
)

// onGPU returns the GPU's form of those peers that have one.
func onGPU(peers []peer) []peer {
	return slices.DeleteFunc(slices.Clone(gpuPeers), func(g peer) bool {
		return !slices.ContainsFunc(peers, func(p peer) bool { return p.title == g.title })
	})
}

func (b *bench) gpuTraining(ctx context.Context, workloads []workload, peers []peer) error {
	name, err := card.Name()
	if err != nil {
		return err
	}
	fmt.Printf("%s; mlp in %s, the peers in tf32.\n", name, b.precision)
	targets := map[string]float64{"tiny": 2, "digits": 2, "mnist": 1.5, "table": 1.5, "wide": 1}
	if b.precision == mlp.BF16 {
		targets["wide"] = 1.5
	}
	workloads = slices.Clone(workloads)
	for i, w := range workloads {
		workloads[i].trainTarget = targets[w.name]
	}
	return b.training(ctx, workloads, onGPU(peers))
}
