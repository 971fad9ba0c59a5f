package enginetest

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/engine"
)

var errStopped = errors.New("stopped by the test")

func (s suite) interruptions(t *testing.T) {
	p := NewProblem([]int{2, 3, 2}, engine.ReLU, engine.SquaredLoss, 64).UseAdam()
	s.stopsCleanly(t, p)
	s.stopsCleanly(t, p.UseSparse(9, 1))
}

func (s suite) stopsCleanly(t *testing.T, p *Problem) {
	t.Helper()
	answer := errStopped
	p.Spec.Interruption = func() error { return answer }
	e := p.Start(t, s.open)
	long, short := lengthenUntilInterrupted(t, e, p.Step), p.Steps(2)[1]

	if _, err := e.Gradient(long, make([]float32, len(p.Params))); !errors.Is(err, errStopped) {
		t.Errorf("Gradient of %d rows gives %v", len(long.Rows), err)
	}
	if _, err := e.Run([]engine.Step{long}); !errors.Is(err, errStopped) {
		t.Errorf("Run of %d rows gives %v", len(long.Rows), err)
	}
	answer = nil
	p.Train(t, e, []engine.Step{long})
	_, got := p.Train(t, e, []engine.Step{short})

	// A run of several steps could not be undone, so it must not be interrupted.
	answer = errStopped
	if _, want := p.Train(t, p.Start(t, s.open), []engine.Step{long, short}); !reflect.DeepEqual(got, want) {
		t.Error("the interrupted calls have left a trace")
	}
}

// lengthenUntilInterrupted repeats a step's rows until Forward is interrupted in them.
// Each engine has its own idea of a long call.
func lengthenUntilInterrupted(t *testing.T, e engine.Engine, step engine.Step) engine.Step {
	t.Helper()
	const fewestRows, mostRows = 5 << 10, 1 << 25
	for step.Rows = slices.Repeat(step.Rows, fewestRows/len(step.Rows)); len(step.Rows) < mostRows; {
		_, err := e.Forward(engine.Train, step.Rows, nil)
		if errors.Is(err, errStopped) {
			return step
		}
		check(t, err)
		step.Rows = slices.Repeat(step.Rows, 8)
	}
	t.Fatal("Forward is never interrupted")
	return step
}
