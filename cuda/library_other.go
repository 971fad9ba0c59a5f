//go:build !((linux || windows) && (amd64 || arm64))

package cuda

import (
	"fmt"
	"runtime"

	"github.com/mlp/mlp/internal/gpu"
)

const driverName = "NVIDIA driver"

func load(name string) (gpu.Library, error) {
	return nil, fmt.Errorf("there is no %s for %s/%s; use Linux or Windows on amd64 or arm64, or the CPU", name, runtime.GOOS, runtime.GOARCH)
}
