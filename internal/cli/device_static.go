//go:build static

package cli

import (
	"errors"

	"github.com/mlp/mlp"
)

func cudaDevice(int) (mlp.Device, error) {
	return nil, errors.New("this mlp was built with -tags static, which leaves out CUDA; build it without, or use cpu")
}
