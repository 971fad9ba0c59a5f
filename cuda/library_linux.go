//go:build amd64 || arm64

package cuda

import (
	"runtime"

	"github.com/ebitengine/purego"
)

const driverName = "libcuda.so.1"

func openLibrary(name string) (library, error) {
	runtime.LockOSThread() // the reason for a failure is kept by the thread
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	return library(handle), err
}

// Find implements gpu.Library.
func (l library) Find(name string) (uintptr, error) { return purego.Dlsym(uintptr(l), name) }
