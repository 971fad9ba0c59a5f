package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/ref"
)

// rungs are the shares of the validated epochs at which a trial can be dropped.
// They are where the second and third of mlp.ScheduleWaves end, and the rate is least.
var rungs = [...]float64{3.0 / 15, 7.0 / 15}

var errUndefined = errors.New("is undefined on the validation rows, or for this loss")

// An ending is what a finished trial leaves.
type ending struct {
	model   *mlp.Model
	verdict mlp.Verdict
}

// try runs a trial, records it, and returns why it failed, if it did.
func (s *search) try(ctx context.Context, trial Trial) error {
	end, err := s.train(ctx, &trial)
	switch {
	case end != nil:
		trial.Outcome, trial.Score = Finished, end.model.History().ValidScore
	case err == nil:
		trial.Outcome = Dropped
	case errors.Is(err, ctx.Err()):
		trial.Outcome = Cut
	default:
		trial.Outcome, trial.Err = Failed, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.Trials = append(s.Trials, trial)
	if end != nil && (s.Model == nil || trial.Beats(s.Best, s.options.Metric)) {
		s.Model, s.Verdict, s.Best = end.model, end.verdict, trial
	}
	if s.options.Progress != nil {
		s.options.Progress(trial)
	}
	return trial.Err
}

// train fills in the trial's Epochs, Loss and Metric. It returns no ending and no error if
// the trial is dropped.
func (s *search) train(ctx context.Context, trial *Trial) (*ending, error) {
	c := trial.Config
	c.Threads = 1
	trainer, err := mlp.NewTrainer(s.set, c)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	least := math.Inf(1) // in the trial's own units
	for epoch, err := range trainer.Epochs(ctx) {
		if err != nil {
			return nil, err
		}
		if trial.Epochs = epoch.Number; epoch.Validated && epoch.ValidLoss < least {
			least = epoch.ValidLoss
			if trial.Loss, err = s.inBaseUnits(trainer, least); err != nil {
				return nil, err
			}
		}
		if dropped, err := s.drops(trainer, *trial); dropped || err != nil {
			return nil, err
		}
	}
	e, err := s.measure(trainer, trial)
	if err != nil {
		return nil, err
	}
	model, err := trainer.Model()
	if err != nil {
		return nil, err
	}
	return &ending{model, e.Verdict()}, nil
}

// measure scores the best epoch so far on the validation rows, and sets the trial's Metric.
func (s *search) measure(trainer *mlp.Trainer, trial *Trial) (*mlp.Evaluation, error) {
	best, valid, err := trainer.Validated()
	if err != nil {
		return nil, err
	}
	e, err := best.Score(valid)
	if err != nil || s.options.Metric == "" {
		return e, err
	}
	if trial.Metric = e.Metric(s.options.Metric); math.IsNaN(trial.Metric) {
		return nil, fmt.Errorf("the metric %s %w; hold out more rows, or choose another", s.options.Metric, errUndefined)
	}
	return e, nil
}

// drops reports whether a trial has just reached a rung, and is behind there.
func (s *search) drops(trainer *mlp.Trainer, trial Trial) (bool, error) {
	validated := float64(trial.Config.Epochs)
	if trial.Config.Reserve > 0 {
		validated = math.Ceil(validated * 4 / 5)
	}
	for rung, share := range rungs {
		if trial.Epochs != int(math.Ceil(share*validated)) {
			continue
		}
		if s.options.Metric != "" {
			if _, err := s.measure(trainer, &trial); err != nil {
				return false, err
			}
		}
		if s.behind(rung, trial) && trial.Number > 1 {
			return true, nil
		}
	}
	return false, nil
}

// inBaseUnits returns a trainer's least validation loss as the first trial would measure
// it. They differ if that one takes a regression's targets as they are, and this one
// standardises them; no trial does the reverse.
func (s *search) inBaseUnits(trainer *mlp.Trainer, loss float64) (float64, error) {
	c := trainer.Config()
	if s.set.Task() != data.Regress || s.base.Scale != mlp.ScaleNone || c.Scale == mlp.ScaleNone || c.Loss == mlp.PoissonLoss {
		return loss, nil
	}
	best, valid, err := trainer.Validated()
	if err != nil {
		return 0, err
	}
	e, err := best.Score(valid)
	if err != nil {
		return 0, err
	}
	objective, weights := model.Of(best).Objective(), valid.Weights()
	if weights == nil {
		weights = slices.Repeat([]float64{1}, e.Rows)
	}
	var total, weight float64
	for row, p := range e.Predictions {
		total += weights[row] * ref.RowLoss(objective, p.Values, e.Targets[row*len(p.Values):][:len(p.Values)])
		weight += weights[row]
	}
	if train, _ := trainer.Sets(); c.SumLoss { // as mlp.History scales it
		return total * float64(train.Rows()) / float64(e.Rows), nil
	}
	return total / weight, nil
}

// behind records a trial at a rung, and reports whether most trials before it did
// better there. It takes three of those to say so.
func (s *search) behind(rung int, trial Trial) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	earlier, better := s.rungs[rung], 0
	for _, other := range earlier {
		if other.Beats(trial, s.options.Metric) {
			better++
		}
	}
	s.rungs[rung] = append(earlier, trial)
	return len(earlier) >= 3 && 2*better > len(earlier)
}
