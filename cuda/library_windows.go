//go:build amd64 || arm64

package cuda

import "golang.org/x/sys/windows"

const driverName = "nvcuda.dll"

func openLibrary(name string) (library, error) {
	handle, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return library(handle), err
}

// Find implements gpu.Library.
func (l library) Find(name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(l), name)
}
