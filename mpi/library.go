package mpi

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// The name has been the same since Open MPI 3.0.
const libraryName = "libmpi.so.40"

// libraryPath returns the library of the Open MPI that started this process, since that of
// another would see each process alone. Failing that, it leaves the search to the system.
func libraryPath() string {
	folders := []string{os.Getenv("OMPI_LIBDIR_LOC")} // Open MPI 5's mpirun sets it
	parent, _ := os.Readlink("/proc/" + strconv.Itoa(os.Getppid()) + "/exe")
	if slices.Contains([]string{"orterun", "orted", "prte", "prted"}, filepath.Base(parent)) {
		folders = append(folders, filepath.Join(parent, "../../lib"))
	}
	for _, folder := range folders {
		path := filepath.Join(folder, libraryName)
		if _, err := os.Stat(path); err == nil && folder != "" {
			return path
		}
	}
	return libraryName
}

// A library has the addresses of Open MPI's functions, and of the objects that are its handles.
type library struct {
	path string

	initThread, finalize, abort, commRank, commSize, setErrorHandler, errorString uintptr
	allreduce, allgather, allgatherv                                              uintptr
	world, errorsReturn, float, byte, sum                                         uintptr
}
