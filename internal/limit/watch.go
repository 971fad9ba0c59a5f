package limit

import (
	"bytes"
	"errors"
	"io"

	"github.com/mlp/mlp/internal/message"
)

// ErrOutgrown is in the error of a Watch.
var ErrOutgrown = errors.New("the data is past the memory limit")

// Watch returns a check on data of unknown size. It compares with the limit how much
// the live heap has grown from now, as of the last collection.
func (l Limit) Watch() func() error {
	start := liveBytes()
	return func() error {
		if liveBytes()-start > l.heap() {
			return message.New("%v of %s", ErrOutgrown, size(float64(l.Bytes()))).Advise("use less of it%v", orRaise)
		}
		return nil
	}
}

// heap returns how much the heap may grow by under the limit.
func (l Limit) heap() int64 { return min(l.Bytes(), heapUnder(max(l.Bytes(), leastForRows))) }

// WatchLines is Watch for a table that is read from r, a row a line. Its error gives the size
// that all the rows would need, if share knows how much of the file has been read; it is nil or gives 0 if not.
func (l Limit) WatchLines(r io.Reader, share func() float64) io.Reader {
	return &watchedLines{r: r, share: share, limit: l, check: l.Watch(), start: liveBytes()}
}

type watchedLines struct {
	r            io.Reader
	share        func() float64
	limit        Limit
	check        func() error
	start, lines int64
}

func (w *watchedLines) Read(p []byte) (int, error) {
	if err := w.check(); err != nil {
		return 0, w.withSize(err)
	}
	n, err := w.r.Read(p)
	w.lines += int64(bytes.Count(p[:n], []byte{'\n'}))
	return n, err
}

func (w *watchedLines) withSize(outgrown error) error {
	if w.share == nil || w.share() == 0 {
		return outgrown
	}
	const growth = 1.5 // a column that grows is held twice while it is copied
	need := (growth*float64(liveBytes()-w.start) + float64(w.lines)*rowBytes) / w.share()
	m := message.New("%v of %s, and needs about %s", ErrOutgrown, size(float64(w.limit.Bytes())), size(need*8/7+programBytes))
	if need < float64(heapUnder(machine().bytes)) {
		m.Advise("pass %v", message.FileMemory.To(capFor(need)))
	}
	return m.Advise("use fewer rows")
}
