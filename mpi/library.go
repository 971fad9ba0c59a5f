package mpi

// The name has been the same since Open MPI 3.0.
const libraryName = "libmpi.so.40"

// A library has the addresses of Open MPI's functions, and of the objects that are its handles.
type library struct {
	initThread, finalize, abort, commRank, commSize, setErrorHandler, errorString uintptr
	allreduce, allgather, allgatherv                                              uintptr
	world, errorsReturn, float, byte, sum                                         uintptr
}
