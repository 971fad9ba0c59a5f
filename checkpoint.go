package mlp

import (
	"fmt"
	"io"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/modelfile"
	"github.com/mlp/mlp/internal/safetensors"
)

// A savedRun is a checkpoint less its tensors; see docs/checkpoints.md.
type savedRun struct {
	Config  Config       `json:"config"`
	Data    *fingerprint `json:"data"`
	History History      `json:"history"`
	Step    int          `json:"step"`
	Total   float64      `json:"total"`
	Penalty float64      `json:"penalty"`
	// Ahead has, by member, the loss of a step that it took and others were stopped in.
	Ahead map[int]float64 `json:"ahead,omitempty"`
}

// Checkpoint writes all that [Trainer.Resume] needs: the weights, the optimizer's
// state, the best weights so far and the place in the run. Call it between epochs,
// after a context has ended them, or from Config.Progress. The first call also reads
// through the rows, to know them again.
func (t *Trainer) Checkpoint(w io.Writer) error {
	rows, err := t.fingerprint()
	if err != nil {
		return err
	}
	run := savedRun{t.problem.config, rows, t.history, t.step, t.total, t.penalty, map[int]float64{}}
	var tensors []safetensors.Tensor
	for member, l := range t.learners {
		var state memberState
		for _, kept := range state.tensors(t.problem, member, l.best != nil) {
			*kept.values = make([]float32, len(l.params))
			tensors = append(tensors, safetensors.Tensor{Name: kept.name, Shape: []int{len(l.params)}, Values: *kept.values})
		}
		if err := l.engine.Export(state.State); err != nil {
			return err
		}
		if !allFinite(state.Params) || !finite(t.total) || l.ahead && !finite(l.aheadLoss) {
			return run.Config.diverged(len(t.history.Loss) + 1)
		}
		if copy(state.best, l.best); l.ahead {
			run.Ahead[member] = l.aheadLoss
		}
	}
	file, err := modelfile.CheckpointBytes(run, tensors)
	if err == nil {
		_, err = w.Write(file)
	}
	return err
}

func allFinite(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return x-x != 0 })
}

type memberState struct {
	engine.State
	best []float32
}

type namedValues struct {
	name   string
	values *[]float32
}

// tensors lists the parts of s that a checkpoint holds.
func (s *memberState) tensors(p *problem, member int, validated bool) (list []namedValues) {
	add := func(held bool, name string, values *[]float32) {
		if held {
			list = append(list, namedValues{fmt.Sprintf("member.%d.%s", member, name), values})
		}
	}
	add(true, "params", &s.Params)
	add(p.spec.Optimizer.Beta1 > 0, "first", &s.First)
	add(p.spec.Optimizer.Adam, "second", &s.Second)
	add(validated, "best", &s.best)
	return list
}
