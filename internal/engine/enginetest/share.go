package enginetest

import (
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/mlp/mlp/internal/engine"
)

// A rank is one of several goroutines that stand for a cluster's processes.
type rank struct {
	number int
	links  [][]chan any // by sender, then by receiver
}

func newRanks(count int) []rank {
	links, ranks := make([][]chan any, count), make([]rank, count)
	for sender := range count {
		ranks[sender] = rank{sender, links}
		for range count {
			links[sender] = append(links[sender], make(chan any, 1))
		}
	}
	return ranks
}

// allGather returns every rank's slice.
func allGather[T any](r rank, mine []T) (all [][]T) {
	for _, link := range r.links[r.number] {
		link <- slices.Clone(mine)
	}
	for _, links := range r.links {
		all = append(all, (<-links[r.number]).([]T))
	}
	return all
}

func (r rank) Sum(values []float32) error {
	all := allGather(r, values)
	clear(values)
	for _, its := range all {
		for i, v := range its {
			values[i] += v
		}
	}
	return nil
}

// ShareStep gives engine i the rows from cuts[i] up to cuts[i+1], and returns the total loss.
func ShareStep(t *testing.T, engines []engine.Engine, step engine.Step, cuts []int) (total float64) {
	t.Helper()
	losses, errs := make([]float64, len(engines)), make([]error, len(engines))
	var all sync.WaitGroup
	for i, r := range newRanks(len(engines)) {
		own, before, after := step, cuts[i], len(step.Rows)-cuts[i+1]
		own.Rows = step.Rows[cuts[i]:cuts[i+1]]
		all.Go(func() { losses[i], errs[i] = engines[i].(engine.Sharer).RunShare(own, before, after, r.Sum) })
	}
	all.Wait()
	check(t, errors.Join(errs...))
	for _, loss := range losses {
		total += loss
	}
	return total
}

func (s suite) shares(t *testing.T) {
	const rows = 150
	plain := NewProblem([]int{5, 7, 3}, engine.ReLU, engine.SquaredLoss, rows)
	plain.Spec.Optimizer.Beta1 = 0.9
	s.sharedAgrees(t, plain)
	s.sharedAgrees(t, NewProblem([]int{53, 70, 9, 4}, engine.Tanh, engine.SoftmaxLoss, rows).UseAdam().UseEverything())
	s.sharedAgrees(t, plain.UseSparse(300, 4))
	// These indices need more than 16 bits.
	s.sharedAgrees(t, NewProblem([]int{0, 1}, engine.Tanh, engine.SquaredLoss, rows).UseAdam().UseSparse(70_000, 4))
}

// sharedAgrees compares three engines that share some steps with ref, which takes them whole.
func (s suite) sharedAgrees(t *testing.T, p *Problem) {
	t.Helper()
	steps := p.Steps(3)
	rows := len(steps[0].Rows)
	// Shares that are even, empty, and larger than the promised batch.
	cuts := [][]int{{0, rows / 3, 2 * rows / 3, rows}, {0, 0, 1, rows}, {0, rows - 7, rows, rows}}
	wantLoss, want := p.Train(t, p.Start(t, s.reference), steps)

	var engines []engine.Engine
	p.Spec.Batch = rows / 3
	for p.Spec.Threads = 1; p.Spec.Threads <= 3; p.Spec.Threads++ {
		engines = append(engines, p.Start(t, s.open))
	}
	loss := 0.0
	for i, step := range steps {
		loss += ShareStep(t, engines, step, cuts[i])
	}
	_, got := p.Train(t, engines[0], nil)
	Close(t, "loss", []float64{loss}, []float64{wantLoss}, s.tolerance)
	s.closeStates(t, p, got, want)
	for i, e := range engines {
		if _, its := p.Train(t, e, nil); !reflect.DeepEqual(its, got) {
			t.Errorf("engine %d has drifted from engine 0", i)
		}
	}
}

func (s suite) failedShares(t *testing.T) {
	p := NewProblem([]int{5, 7, 3}, engine.Tanh, engine.SoftmaxLoss, 9).UseAdam().UseEverything()
	s.survivesFailedSums(t, p)
	s.survivesFailedSums(t, p.UseSparse(20, 2))
}

// survivesFailedSums fails each of a step's sums in turn.
func (s suite) survivesFailedSums(t *testing.T, p *Problem) {
	t.Helper()
	_, want := p.Train(t, p.Start(t, s.open), p.Steps(1))
	for failing := 1; ; failing++ {
		e, calls := p.Start(t, s.open), 0
		_, err := e.(engine.Sharer).RunShare(p.Step, 2, 3, func([]float32) error {
			if calls++; calls == failing {
				return errStopped
			}
			return nil
		})
		if calls > 0 && calls < failing {
			check(t, err)
			return
		}
		if !errors.Is(err, errStopped) {
			t.Fatalf("when sum %d fails, RunShare gives %v", failing, err)
		}
		if _, got := p.Train(t, e, p.Steps(1)); !reflect.DeepEqual(got, want) {
			t.Errorf("when sum %d fails, the step leaves a trace", failing)
		}
	}
}
