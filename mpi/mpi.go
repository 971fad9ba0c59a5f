// Package mpi joins processes that Open MPI has started, so that they train one model:
//
//	world, err := mpi.Join()
//	corpus, err := mlp.Scan(ctx, mlp.Files{Names: names, Read: read, Cluster: world})
//
// A process that fails must call [World.Abort], or the others wait for it for ever.
//
// It needs Linux, and Open MPI 4 or 5 at run time. It uses no cgo, but a program
// that imports it is linked dynamically.
package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/mlp/mlp/internal/cluster"
)

// A World is all the processes of a job, as an mlp.Cluster. It is for one goroutine at a time.
type World struct {
	lib                 *library
	rank, size, threads int
	leave               chan struct{} // closed by Leave
	left                chan error
}

var joined atomic.Bool

// Join starts MPI, which a process can do once. It returns when all have called it.
func Join() (*World, error) {
	restoreHandlers := saveSignalHandlers()
	defer restoreHandlers()
	lib, err := load(libraryPath())
	if err != nil {
		return nil, err
	}
	if cmp.Or(os.Getenv("OMPI_COMM_WORLD_SIZE"), os.Getenv("PMIX_RANK"), os.Getenv("PMI_RANK")) == "" {
		return nil, errors.New("no MPI launcher started this process; start it with mpirun -n N --bind-to none, or srun --mpi=pmix")
	}
	if joined.Swap(true) {
		return nil, errors.New("MPI can be joined only once in a process")
	}
	w := &World{lib: lib, leave: make(chan struct{}), left: make(chan error, 1)}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // MPI must end on the thread that began it
		err := w.start()
		if started <- err; err == nil {
			<-w.leave
			w.left <- lib.call(lib.finalize)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return w, nil
}

func (w *World) start() error {
	const serialized = 2 // calls come from any thread, one at a time
	var granted, rank, size int32
	l := w.lib
	if err := l.call(l.initThread, 0, 0, serialized, uintptr(unsafe.Pointer(&granted))); err != nil {
		return err
	}
	if granted < serialized {
		return errors.New("this Open MPI was built without support for threads; use one that has it")
	}
	err := cmp.Or(
		l.call(l.setErrorHandler, l.world, l.errorsReturn),
		l.call(l.commRank, l.world, uintptr(unsafe.Pointer(&rank))), l.call(l.commSize, l.world, uintptr(unsafe.Pointer(&size))),
	)
	if w.rank, w.size = int(rank), int(size); err != nil {
		return err
	}
	if launcher := cluster.Launched(); launcher.Size > 1 && size == 1 {
		_ = l.call(l.finalize) // or the launcher would add a complaint of its own
		return fmt.Errorf("%s started %d processes, but %s sees each alone; %s", launcher.Name, launcher.Size, l.path, launcher.Advice)
	}
	places, err := w.Gather([]byte(place()))
	if err == nil {
		mine := string(places[rank])
		sharing := slices.DeleteFunc(places, func(other []byte) bool { return string(other) != mine })
		w.threads = max(1, runtime.GOMAXPROCS(0)/len(sharing))
	}
	return err
}

// Rank returns this process's number, from 0.
func (w *World) Rank() int { return w.rank }

// Size returns the number of processes.
func (w *World) Size() int { return w.size }

// Threads returns this process's share of the cores that it has in common with others,
// as a value for mlp.Config.Threads.
func (w *World) Threads() int { return w.threads }

// Sum replaces values with their sums over all processes, each of which gives as many.
func (w *World) Sum(values []float32) error {
	// Open MPI allocates a buffer for each call, which pieces keep small.
	const inPlace, piece = 1, 1 << 18
	l := w.lib
	for part := range slices.Chunk(values, piece) {
		if err := l.call(l.allreduce, inPlace, uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), l.float, l.sum, l.world); err != nil {
			return err
		}
	}
	return nil
}

// Gather returns what each process gave, by rank: up to 2 GiB in all.
func (w *World) Gather(mine []byte) ([][]byte, error) {
	l, length, lengths := w.lib, int64(len(mine)), make([]int64, w.size)
	if err := l.call(l.allgather, uintptr(unsafe.Pointer(&length)), 8, l.byte, uintptr(unsafe.Pointer(&lengths[0])), 8, l.byte, l.world); err != nil {
		return nil, err
	}
	counts, starts, total := make([]int32, w.size), make([]int32, w.size), int64(0)
	for rank, n := range lengths {
		counts[rank], starts[rank], total = int32(n), int32(total), total+n
	}
	if total >= math.MaxInt32 {
		return nil, fmt.Errorf("the processes gave %d bytes to gather; the limit is 2 GiB", total)
	}
	const inPlace = 1
	joint, all := make([]byte, total+1), make([][]byte, w.size)
	for rank := range all {
		all[rank] = slices.Clip(joint[starts[rank]:][:counts[rank]])
	}
	copy(all[w.rank], mine)
	err := l.call(l.allgatherv, inPlace, 0, l.byte,
		uintptr(unsafe.Pointer(&joint[0])), uintptr(unsafe.Pointer(&counts[0])), uintptr(unsafe.Pointer(&starts[0])), l.byte, l.world)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Leave ends MPI once every process has called it. The World is then of no more use.
func (w *World) Leave() error {
	close(w.leave)
	return <-w.left
}

// Abort ends every process of the job, this one too, with an exit status.
func (w *World) Abort(status int) {
	_ = w.lib.call(w.lib.abort, w.lib.world, uintptr(status)) // if it returns, the launcher sees the exit
	os.Exit(status)
}
