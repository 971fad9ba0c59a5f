package rows

import (
	"slices"

	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/engine"
)

// disk is a Source whose rows lie in the caches of one or more processes. It reads the
// next window while the engines work on this one.
type disk struct {
	cache           cache
	unreserved, all cluster.Shares // the rows of each process, without the reserve and with it
	rank            int
	room            int       // rows that a window can hold
	factors         []float64 // by class, for the rows' weights; nil if all count the same
	seed            uint64
	inOrder         bool

	// For a Fingerprint: the rows of all processes, and what their order depends on besides the seed.
	digests digests
	layout  string

	current loaded
	coming  chan loaded // nil if no window is being read
	spare   engine.Rows // memory for the next
}

// loaded is a span that has been read.
type loaded struct {
	span span
	rows *engine.Rows
	err  error
}

func (d *disk) Rows() int { return d.all.Total() }

func (d *disk) MostBatch() int { return int(d.windowRows()) }

// windowRows returns how many rows of all processes fill the window of the one with the most.
func (d *disk) windowRows() float64 {
	return min(1, float64(d.room)/float64(slices.Max(d.all))) * float64(d.Rows())
}

func (d *disk) Window(p Pass, step int) (Window, error) {
	w, wanted := d.windowAt(p, step)
	if d.current.rows == nil || d.current.span != wanted {
		next := d.wait()
		if next.rows == nil || next.span != wanted {
			next = d.load(wanted, d.spare)
		}
		if next.err != nil {
			return w, next.err
		}
		if d.spare = (engine.Rows{}); d.current.rows != nil {
			d.spare = *d.current.rows
		}
		d.current = next
	}
	w.Held = d.current.rows
	d.prefetch(w)
	return w, nil
}

// windowAt returns the window with a step, less its rows, and where those lie in the cache.
func (d *disk) windowAt(p Pass, step int) (Window, span) {
	// With this many stretches in a window, sorted classes have their shares to about 0.2%.
	const stretches = 512
	steps := p.Steps()
	if slices.Max(d.all) > d.room {
		steps = int(d.windowRows() / float64(p.Batch))
	}
	first := step / steps * steps
	w := Window{Pass: p, First: first, End: min(first+steps, p.Steps()), Shuffle: !d.inOrder, shares: d.all, rank: d.rank}
	if p.Rows < d.Rows() {
		w.shares = d.unreserved
	}
	own := func(step int) int { return w.shares.Before(p.RowsBefore(step))[d.rank] }
	s := span{From: own(w.First), To: own(w.End), Of: w.shares[d.rank], Stretches: 1}
	if w.Used = s.To - s.From; !d.inOrder && w.Used < s.Of {
		s.Stretches, s.Turn = stretches, d.seed<<32^uint64(p.Epoch+1)
	}
	return w, s
}

// prefetch starts to read the window after w, unless that is under way or the same rows.
func (d *disk) prefetch(w Window) {
	if d.coming != nil {
		return
	}
	pass, step := w.Pass, w.End
	if step == pass.Steps() {
		pass.Epoch, step = pass.Epoch+1, 0
	}
	if _, next := d.windowAt(pass, step); next != d.current.span {
		coming, spare := make(chan loaded, 1), d.spare
		d.coming = coming
		go func() { coming <- d.load(next, spare) }()
	}
}

// wait returns the window that was being read, if any, and keeps its memory as the spare.
func (d *disk) wait() (next loaded) {
	if d.coming != nil {
		next = <-d.coming
		d.coming, d.spare = nil, *next.rows
	}
	return next
}

func (d *disk) load(s span, memory engine.Rows) loaded {
	rows, err := d.cache.read(s, memory)
	rows.Weights = weighted(rows.Weights, rows.Labels, s.To-s.From, d.factors)
	return loaded{s, &rows, err}
}

func (d *disk) Close() {
	d.wait()
	d.cache.close()
	d.current, d.spare = loaded{}, engine.Rows{}
}
