package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/mlp/mlp"
)

// A duel is our time for some work, and the best of the peers': nil if none ran.
type duel struct{ ours, theirs *contender }

type predictionResult struct {
	workload
	oneRow, bulk duel
}

// prediction times the plain workloads.
func (b *bench) prediction(ctx context.Context, workloads []workload, peers []peer) error {
	workloads = slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool { return w.recipe != plain })
	if len(workloads) == 0 {
		return nil
	}
	running, err := b.start(ctx, peers)
	defer running.stop()
	if err != nil {
		return err
	}
	var results []predictionResult
	for _, w := range workloads {
		fmt.Fprintln(os.Stderr, "prediction:", w)
		r, err := b.predict(ctx, w, running)
		if err != nil {
			return fmt.Errorf("%s: %w", w, err)
		}
		results = append(results, r)
	}
	printPrediction(results)
	printVersions(running)
	return nil
}

// predict times a trained model's probabilities. A peer is given our answers, and
// fails unless its own agree.
func (b *bench) predict(ctx context.Context, w workload, running processes) (predictionResult, error) {
	r := predictionResult{workload: w}
	s, err := w.draw()
	if err != nil {
		return r, err
	}
	s.config.Epochs = 1
	model, err := mlp.Fit(ctx, s.set, s.config)
	if err != nil {
		return r, err
	}
	out, single := make([]float32, w.Rows*w.classes()), make([]float32, w.classes())
	r.bulk.ours = local(func(repeats int) (err error) {
		for ; repeats > 0 && err == nil; repeats-- {
			err = model.Predict(out, s.inputs)
		}
		return err
	})
	r.oneRow.ours = local(func(repeats int) (err error) {
		// Rows vary, or the processor would learn which units are zero.
		width, rows := w.Layers[0], min(w.Rows, 256)
		for row := 0; repeats > 0 && err == nil; repeats-- {
			err = model.Predict(single, s.inputs[row*width:][:width])
			if row++; row == rows {
				row = 0
			}
		}
		return err
	})
	if err := model.Predict(out, s.inputs); err != nil {
		return r, err
	}
	if err := model.Predict(single, s.inputs[:w.Layers[0]]); err != nil {
		return r, err
	}
	if err := b.share(model, map[string]any{"inputs": s.inputs, "bulk": out, "one-row": single}); err != nil {
		return r, err
	}
	if err := b.settle(ctx, &r.oneRow, running, job{workload: w, Folder: b.folder, Task: "one-row"}); err != nil {
		return r, err
	}
	err = b.settle(ctx, &r.bulk, running, job{workload: w, Folder: b.folder, Task: "bulk"})
	return r, err
}

func (b *bench) settle(ctx context.Context, d *duel, running processes, j job) error {
	theirs, err := running.prepare(j)
	if err != nil {
		return err
	}
	err = b.schedule.race(ctx, append([]*contender{d.ours}, theirs...)...)
	d.theirs = fastest(theirs, "")
	return err
}
