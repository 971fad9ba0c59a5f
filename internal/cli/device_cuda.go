//go:build !static

package cli

import (
	"github.com/mlp/mlp"
	"github.com/mlp/mlp/cuda"
)

func cudaDevice(number int) (mlp.Device, error) { return cuda.Device(number), nil }
