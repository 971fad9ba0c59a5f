package gpu

import (
	"cmp"
	"slices"
	"unsafe"
)

// A stream is a queue of work on a card, with the memory and graphs that the work
// uses. It keeps the first error, and after that does nothing until the next do.
type stream struct {
	card    *Card
	handle  uintptr
	err     error
	pending bool // work has been queued since the last wait

	buffers []*buffer
	graphs  []uintptr
	lent    []unsafe.Pointer // host memory that queued copies may still use
}

// do opens the card's context for some work, and waits until the card has done it.
func (s *stream) do(work func()) error {
	return s.card.within(func() error {
		s.err = nil
		work()
		s.wait()
		return s.err
	})
}

//go:uintptrescapes
func (s *stream) call(f function, args ...uintptr) {
	if s.err == nil {
		s.err = s.card.call(f, args...)
	}
}

// always makes a call even after an error.
//
//go:uintptrescapes
func (s *stream) always(f function, args ...uintptr) {
	s.err = cmp.Or(s.err, s.card.call(f, args...))
}

func (s *stream) open() {
	s.call(cuStreamCreate, uintptr(unsafe.Pointer(&s.handle)), streamNonBlocking)
}

// wait returns when the queue is empty.
func (s *stream) wait() {
	if s.handle != 0 && s.pending {
		s.always(cuStreamSynchronize, s.handle)
	}
	clear(s.lent)
	s.lent, s.pending = s.lent[:0], false
}

// close frees all that the stream has.
func (s *stream) close() {
	for _, graph := range s.graphs {
		s.always(cuGraphExecDestroy, graph)
	}
	for _, b := range s.buffers {
		s.free(b)
	}
	if s.handle != 0 {
		s.always(cuStreamDestroy, s.handle)
	}
	s.handle, s.graphs, s.buffers = 0, nil, nil
}

// A buffer is memory on the card. The zero value has none yet.
type buffer struct {
	at    address
	bytes int
}

// reserve gives a buffer at least so many bytes, and may lose what it held. No
// queued work may be using it.
func (s *stream) reserve(b *buffer, bytes int) address {
	if bytes <= b.bytes || s.err != nil {
		return b.at
	}
	if !slices.Contains(s.buffers, b) {
		s.buffers = append(s.buffers, b)
	}
	s.free(b)
	var at address
	if s.call(cuMemAlloc, uintptr(unsafe.Pointer(&at)), uintptr(bytes)); s.err == nil {
		*b = buffer{at, bytes}
	}
	return b.at
}

func (s *stream) free(b *buffer) {
	if b.at != 0 {
		s.always(cuMemFree, uintptr(b.at))
	}
	*b = buffer{}
}

func (s *stream) freeBytes() int {
	var free, total uintptr
	s.call(cuMemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return int(free)
}

// enqueue makes a call whose last argument is the stream.
func (s *stream) enqueue(f function, args ...uintptr) {
	s.pending = true
	s.call(f, append(args, s.handle)...)
}

func (s *stream) zero(at address, floats int) {
	s.enqueue(cuMemsetD32Async, uintptr(at), 0, uintptr(floats))
}

// lend returns the address and size of values, which stay where they are until wait.
func lend[T any](s *stream, values []T) (at, bytes uintptr) {
	s.lent = append(s.lent, unsafe.Pointer(&values[0])) // which also keeps them off the stack
	return uintptr(unsafe.Pointer(&values[0])), uintptr(len(values)) * unsafe.Sizeof(values[0])
}

// upload queues a copy to the card. The values must not change before wait.
func upload[T any](s *stream, to address, values []T) {
	from, bytes := lend(s, values)
	s.enqueue(cuMemcpyHtoDAsync, uintptr(to), from, bytes)
}

// download queues a copy from the card. The values are there after wait.
func download[T any](s *stream, values []T, from address) {
	to, bytes := lend(s, values)
	s.enqueue(cuMemcpyDtoHAsync, to, uintptr(from), bytes)
}

// store uploads values into a buffer made to fit, and returns its address, or 0 for no values.
func store[T any](s *stream, b *buffer, values []T) address {
	if len(values) == 0 {
		return 0
	}
	upload(s, s.reserve(b, len(values)*int(unsafe.Sizeof(values[0]))), values)
	return b.at
}

// launch queues a kernel. The driver copies the argument before it returns.
func (s *stream) launch(m *module, k kernel, blocks int, argument *launch) {
	s.pending = true
	s.call(cuLaunchKernel, m[k], uintptr(blocks), 1, 1, uintptr(kernels[k].threads), 1, 1, 0, s.handle, uintptr(unsafe.Pointer(&argument)), 0)
}

// capture returns a graph of the launches that record makes.
func (s *stream) capture(record func()) (executable uintptr) {
	if s.call(cuStreamBeginCapture, s.handle, captureThreadLocal); s.err != nil {
		return 0
	}
	record()
	var graph uintptr
	s.always(cuStreamEndCapture, s.handle, uintptr(unsafe.Pointer(&graph)))
	if s.call(cuGraphInstantiateWithFlags, uintptr(unsafe.Pointer(&executable)), graph, 0); s.err == nil {
		s.graphs = append(s.graphs, executable)
	}
	if graph != 0 {
		s.always(cuGraphDestroy, graph)
	}
	return executable
}
