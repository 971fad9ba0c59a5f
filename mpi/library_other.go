//go:build !(linux && (amd64 || arm64))

package mpi

import (
	"errors"
	"fmt"
	"runtime"
)

func load(string) (*library, error) {
	return nil, fmt.Errorf("there is no Open MPI library for %s/%s; use Linux on amd64 or arm64", runtime.GOOS, runtime.GOARCH)
}

func (*library) call(uintptr, ...uintptr) error { return errors.ErrUnsupported }

func saveSignalHandlers() (restore func()) { return func() {} }

func place() string { return "" }
