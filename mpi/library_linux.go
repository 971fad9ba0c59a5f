//go:build amd64 || arm64

package mpi

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func load(name string) (*library, error) {
	runtime.LockOSThread() // the reason for a failure is kept by the thread
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL) // its plug-ins need its symbols
	if err != nil {
		return nil, fmt.Errorf("there is no Open MPI library (%w); install Open MPI, on Debian as openmpi-bin, or add its directory to LD_LIBRARY_PATH", err)
	}
	l := &library{path: name}
	for symbol, address := range map[string]*uintptr{
		"MPI_Init_thread": &l.initThread, "MPI_Finalize": &l.finalize, "MPI_Abort": &l.abort,
		"MPI_Comm_rank": &l.commRank, "MPI_Comm_size": &l.commSize,
		"MPI_Comm_set_errhandler": &l.setErrorHandler, "MPI_Error_string": &l.errorString,
		"MPI_Allreduce": &l.allreduce, "MPI_Allgather": &l.allgather, "MPI_Allgatherv": &l.allgatherv,
		"ompi_mpi_comm_world": &l.world, "ompi_mpi_errors_return": &l.errorsReturn,
		"ompi_mpi_float": &l.float, "ompi_mpi_byte": &l.byte, "ompi_mpi_op_sum": &l.sum,
	} {
		if *address, err = purego.Dlsym(handle, symbol); err != nil {
			return nil, fmt.Errorf("%s is not Open MPI's library (%w); put Open MPI's directory first in LD_LIBRARY_PATH", name, err)
		}
	}
	return l, nil
}

// call keeps alive, and in place, what its arguments point to.
//
//go:uintptrescapes
func (l *library) call(function uintptr, arguments ...uintptr) error {
	result, _, _ := purego.SyscallN(function, arguments...)
	if int32(result) == 0 {
		return nil
	}
	var text [1024]byte // more than MPI_MAX_ERROR_STRING
	var length int32
	purego.SyscallN(l.errorString, result, uintptr(unsafe.Pointer(&text)), uintptr(unsafe.Pointer(&length)))
	return fmt.Errorf("MPI failed: %s", text[:length])
}

// saveSignalHandlers returns what puts the present ones back. Open MPI and its transports,
// such as UCX, install their own, which would take the faults that Go turns into panics.
func saveSignalHandlers() (restore func()) {
	type action [4]uintptr // the kernel's struct sigaction
	const maskBytes = 8
	exchange := func(signal unix.Signal, next, previous *action) {
		// It fails only for a signal that does not exist.
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
			uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(previous)), maskBytes, 0, 0)
	}
	saved := map[unix.Signal]*action{}
	for _, signal := range []unix.Signal{
		unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGABRT, unix.SIGHUP, unix.SIGINT, unix.SIGTERM,
	} {
		saved[signal] = new(action)
		exchange(signal, nil, saved[signal])
	}
	return func() {
		for signal, handler := range saved {
			exchange(signal, handler, nil)
		}
	}
}

// place is the same for processes that run on the same cores.
func place() string {
	var cores unix.CPUSet
	host, _ := os.Hostname()             // without either, more processes seem to share,
	_ = unix.SchedGetaffinity(0, &cores) // and each takes fewer threads
	return fmt.Sprint(host, cores)
}
