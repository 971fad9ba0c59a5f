package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/mlp/mlp"
)

// All sides start from the same weights. Their losses are compared in the last of
// so many epochs, and timing begins after it.
const warmUpEpochs = 2

type trainingResult struct {
	workload
	ours      *contender
	theirs    []*contender
	firstLoss float64 // before any step
	peak      float64 // operations a second; 0 if unknown
}

func (b *bench) training(ctx context.Context, workloads []workload, peers []peer) error {
	running, err := b.start(ctx, peers)
	defer running.stop()
	if err != nil {
		return err
	}
	var results []trainingResult
	var faults []error
	for _, w := range workloads {
		fmt.Fprintln(os.Stderr, "training:", w)
		r, err := b.train(ctx, w, running)
		if err != nil {
			return fmt.Errorf("%s: %w", w, err)
		}
		results, faults = append(results, r), append(faults, r.checkLosses())
	}
	if b.againstFloat32() {
		peers = append(peers, peer{title: ownFloat32})
	}
	printTraining(results, peers)
	printVersions(running)
	return errors.Join(faults...)
}

func (b *bench) train(ctx context.Context, w workload, running processes) (trainingResult, error) {
	r := trainingResult{workload: w}
	s, err := w.draw()
	if err != nil {
		return r, err
	}
	s.config.Epochs = 1_000_000 // more than are ever run
	s.config.Device, s.config.Precision = b.device, b.precision
	trainer, err := mlp.NewTrainer(s.set, s.config)
	if err != nil {
		return r, err
	}
	defer trainer.Close()
	if b.againstFloat32() && trainer.Config().Precision != mlp.BF16 {
		return r, fmt.Errorf("%s; leave out -precision", strings.Join(trainer.Notices(), "; "))
	}
	untrained, err := trainer.Model()
	if err != nil {
		return r, err
	}
	if err := b.share(untrained, map[string]any{"inputs": s.inputs, "labels": s.labels}); err != nil {
		return r, err
	}
	if r.theirs, err = running.prepare(job{w, b.folder, "train", warmUpEpochs, b.againstFloat32()}); err != nil {
		return r, err
	}
	r.firstLoss = untrained.History().Objective
	if r.ours, err = warmedUp(ctx, trainer); err != nil {
		return r, err
	}
	if b.againstFloat32() {
		s.config.Precision = mlp.F32
		single, err := mlp.NewTrainer(s.set, s.config)
		if err != nil {
			return r, err
		}
		defer single.Close()
		rival, err := warmedUp(ctx, single)
		if err != nil {
			return r, err
		}
		rival.side, rival.form = ownFloat32, "the same settings"
		r.theirs, r.trainTarget = append(r.theirs, rival), 0
	}
	if b.device != nil { // the peak is the processor's
		return r, b.schedule.race(ctx, append([]*contender{r.ours}, r.theirs...)...)
	}
	burn, operations := b.peak()
	err = b.schedule.race(ctx, append([]*contender{burn, r.ours}, r.theirs...)...)
	r.peak = operations / burn.best
	return r, err
}

// On a CPU, bfloat16 has our own float32 to beat, and the peers' bfloat16.
const ownFloat32 = "mlp in float32"

func (b *bench) againstFloat32() bool { return b.device == nil && b.precision == mlp.BF16 }

// warmedUp makes a contender whose piece of work is an epoch.
func warmedUp(ctx context.Context, trainer *mlp.Trainer) (c *contender, err error) {
	c = local(func(epochs int) error {
		_, err := advance(ctx, trainer, epochs)
		return err
	})
	c.loss, err = advance(ctx, trainer, warmUpEpochs)
	return c, err
}

// advance trains for so many more epochs, and returns the last one's loss.
func advance(ctx context.Context, trainer *mlp.Trainer, epochs int) (float64, error) {
	for epoch, err := range trainer.Epochs(ctx) {
		if epochs--; err != nil || epochs == 0 {
			return epoch.Loss, err
		}
	}
	return 0, errors.New("training ended before it was timed")
}

// checkLosses fails unless all sides learned, and about equally. Only the order
// of the rows differs among them.
func (r trainingResult) checkLosses() error {
	const tolerance = 0.25 // of what was learned
	learned := r.firstLoss - r.ours.loss
	if !(learned > 0) {
		return fmt.Errorf("%s: mlp did not learn: its loss went from %.4g to %.4g", r.name, r.firstLoss, r.ours.loss)
	}
	for _, c := range r.theirs {
		if !(math.Abs(c.loss-r.ours.loss) <= tolerance*learned) {
			return fmt.Errorf("%s: the work is not the same: from a loss of %.4g, mlp reached %.4g but %s (%s) %.4g", r.name, r.firstLoss, r.ours.loss, c.side, c.form, c.loss)
		}
	}
	return nil
}
