package study

import (
	"context"
	"errors"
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

// try runs a trial, and records it.
func (s *search) try(ctx context.Context, trial Trial) {
	model, err := s.train(ctx, &trial)
	switch {
	case model != nil:
		trial.Outcome, trial.Score = Finished, model.History().ValidScore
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
	if model != nil && (s.Model == nil || trial.Loss < s.Best.Loss) {
		s.Model, s.Best = model, trial
	}
	if s.options.Progress != nil {
		s.options.Progress(trial)
	}
}

// train fills in the trial's Epochs and Loss. It returns no model and no error if
// the trial is dropped.
func (s *search) train(ctx context.Context, trial *Trial) (*mlp.Model, error) {
	c := trial.Config
	c.Threads = 1
	trainer, err := mlp.NewTrainer(s.set, c)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	validated := float64(c.Epochs)
	if c.Reserve > 0 {
		validated = math.Ceil(validated * 4 / 5)
	}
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
		for rung, share := range rungs {
			if epoch.Number == int(math.Ceil(share*validated)) && s.behind(rung, trial.Loss) && trial.Number > 1 {
				return nil, nil
			}
		}
	}
	return trainer.Model()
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

// behind records a loss at a rung, and reports whether most trials before it did
// better there. It takes three of those to say so.
func (s *search) behind(rung int, loss float64) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	earlier, better := s.rungs[rung], 0
	for _, other := range earlier {
		if other < loss {
			better++
		}
	}
	s.rungs[rung] = append(earlier, loss)
	return len(earlier) >= 3 && 2*better > len(earlier)
}
