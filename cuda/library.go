//go:build (linux || windows) && (amd64 || arm64)

package cuda

import (
	"fmt"

	"github.com/ebitengine/purego"

	"github.com/mlp/mlp/internal/gpu"
)

// A library is the handle of a shared library.
type library uintptr

func load(name string) (gpu.Library, error) {
	l, err := openLibrary(name)
	if err != nil {
		return nil, fmt.Errorf("there is no NVIDIA driver (%w); install driver 525 or later, or use the CPU", err)
	}
	return l, nil
}

// Call implements gpu.Library.
func (library) Call(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}
