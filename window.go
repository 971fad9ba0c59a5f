package mlp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/shard"
)

// windows take a spread's rows past the engines. A window has this process's rows for
// a number of steps. Which those are follows from the seed and the step alone, so a
// checkpoint needs nothing of them.
type windows struct {
	rowBytes  int
	perWindow int       // steps; the same in every process
	factors   []float32 // by class, for the rows' weights; nil if all count the same

	at      place // of the window that the engines hold
	held    bool  // whether they hold it
	current window
	ahead   chan window // has the next once it is read; nil if none is coming
	spare   engine.Rows
}

// A place is the first step of a window, counted within an epoch.
type place struct{ epoch, step int }

type window struct {
	shard.Window
	rows engine.Rows
	err  error
}

// With this many blocks in a window, sorted classes have their shares to about 0.2%.
const windowBlocks = 512

// planWindows settles their length, and the weights of the rows in them.
func (p *problem) planWindows() error {
	s := p.spread
	if s == nil {
		return nil
	}
	last, room, largest := p.lastStage(), rowsIn(s.memory/windowPart, s.rowBytes), slices.Max(s.shares[1])
	if s.perWindow = last.stepsPerEpoch(); largest > room {
		s.perWindow = int(float64(room) / float64(largest) * float64(last.rows) / float64(last.batch))
	}
	classWeights, err := p.classWeights()
	if err = cmp.Or(err, refuse(s.perWindow == 0, "Batch", "is %d rows, but a process can hold %d at a time; give a smaller one", last.batch, room)); err != nil {
		return err
	}
	if classWeights == nil && s.files.Weight == "" {
		return nil
	}
	if classWeights == nil {
		classWeights = slices.Repeat([]float64{1}, len(s.totals.Weights))
	}
	total := 0.0
	for class, weight := range s.totals.Weights {
		total += weight * classWeights[class]
	}
	for _, weight := range classWeights {
		s.factors = append(s.factors, float32(weight*p.weightFactor(last.rows, total)))
	}
	return nil
}

// sharesOf returns how a stage's rows lie with the processes.
func (s *spread) sharesOf(st stage) shard.Shares {
	if st.firstEpoch > 0 {
		return s.shares[1]
	}
	return s.shares[0]
}

// taken returns how many rows each process gives to the first so many steps of an epoch.
func (s *spread) taken(st stage, steps int) shard.Shares {
	return s.sharesOf(st).Before(min(steps*st.batch, st.rows))
}

func (p *problem) windowAt(at place) shard.Window {
	s, st := p.spread, p.stageOf(at.epoch)
	rank := s.source.Group.Rank()
	w := shard.Window{From: s.taken(st, at.step)[rank], To: s.taken(st, at.step+s.perWindow)[rank], Of: s.sharesOf(st)[rank], Stretches: 1}
	if !p.config.InOrder && w.To-w.From < w.Of {
		w.Stretches, w.Turn = windowBlocks, p.config.Seed<<32^uint64(at.epoch+1)
	}
	return w
}

func (s *spread) read(w shard.Window, old engine.Rows) window {
	rows, err := s.cache.Read(w, old)
	if s.factors != nil && rows.Weights == nil {
		rows.Weights = slices.Repeat([]float32{1}, w.To-w.From)
	}
	for row := 0; row < len(rows.Weights) && err == nil; row++ {
		rows.Weights[row] *= s.factors[classOf(rows, row)]
	}
	return window{w, rows, err}
}

// turnTo gives the engines the window with the trainer's next step, and returns the
// step that it ends before.
func (t *Trainer) turnTo(st stage) (end int, err error) {
	p, s, epoch := t.problem, t.problem.spread, len(t.history.Loss)
	begin := p.firstStepOf(epoch)
	at := place{epoch, (t.step - begin) / s.perWindow * s.perWindow}
	if end = begin + at.step + s.perWindow; s.held && at == s.at {
		return end, nil
	}
	w := p.windowAt(at)
	fresh := w != s.current.Window
	if fresh {
		next := s.wait()
		if next.Window != w {
			next = s.read(w, next.rows)
		}
		if next.err != nil {
			return 0, next.err
		}
		s.current, s.spare = next, s.current.rows
	}
	for _, l := range t.learners {
		if fresh || !s.held {
			err = cmp.Or(err, l.engine.Load(engine.Train, s.current.rows))
		}
		l.windowOrder = slices.Grow(l.windowOrder[:0], w.To-w.From)[:w.To-w.From]
		l.permute(l.windowOrder, p.config.InOrder, uint64(at.step)<<32+uint64(epoch))
	}
	s.at, s.held = at, true
	if at.step += s.perWindow; at.step >= st.stepsPerEpoch() {
		at = place{epoch + 1, 0}
	}
	if next := p.windowAt(at); next != w && at.epoch < p.config.Epochs && s.ahead == nil {
		s.ahead = make(chan window, 1)
		go func(into chan<- window, old engine.Rows) { into <- s.read(next, old) }(s.ahead, s.spare)
	}
	return end, err
}

// wait returns the window that was read ahead, or else an empty one with memory to reuse.
func (s *spread) wait() window {
	if s.ahead == nil {
		return window{rows: s.spare}
	}
	defer func() { s.ahead = nil }()
	return <-s.ahead
}

// leaveWindow gives the engines the sample of the training rows again.
func (t *Trainer) leaveWindow() (err error) {
	if s := t.problem.spread; s != nil && s.held {
		s.held = false
		for _, l := range t.learners {
			err = cmp.Or(err, l.engine.Load(engine.Train, t.problem.parts[engine.Train]))
		}
	}
	return err
}

// batch returns this process's rows for a step of an epoch.
func (l *learner) batch(st stage, step int) []int32 {
	s := l.spread
	if s == nil {
		return l.order[step*st.batch : min((step+1)*st.batch, st.rows)]
	}
	rank := s.source.Group.Rank()
	return l.windowOrder[s.taken(st, step)[rank]-s.current.From : s.taken(st, step+1)[rank]-s.current.From]
}

// layout names what the order of the rows depends on, besides the seed.
func (s *spread) layout() string {
	return fmt.Sprintf("in windows, with ranks: %d, memory: %d", s.source.Group.Size(), s.memory)
}

func (s *spread) close() {
	if s != nil {
		s.wait()
		s.cache.Close()
		s.current, s.spare = window{}, engine.Rows{}
	}
}
