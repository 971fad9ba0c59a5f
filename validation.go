package mlp

import (
	"cmp"
	"math"

	"github.com/mlp/mlp/internal/engine"
)

// validate records the validation loss after an epoch, and keeps the weights if
// they are the best yet.
func (t *Trainer) validate(epoch int) (float64, error) {
	h := &t.history
	total, temperature, err := t.measure()
	loss := t.problem.objective(total, len(t.validRows))
	if err != nil || !finite(loss) {
		return 0, cmp.Or(err, t.problem.config.diverged(epoch))
	}
	h.ValidLoss = append(h.ValidLoss, loss)
	if h.Kept == 0 || loss < t.lossToBeat() {
		h.Kept, h.Temperature = epoch, temperature
		_, err = t.mean(func(l *learner) (float64, error) { return 0, l.keepBest() })
	}
	return loss, err
}

// lossToBeat returns the kept epoch's validation loss. For a reserve it is less by a
// few rows' worth: over a few rows, one of many overfitted epochs can win by luck.
func (t *Trainer) lossToBeat() float64 {
	const rowsToWinBy = 4
	h := &t.history
	loss := h.ValidLoss[h.Kept-1]
	if t.problem.config.Reserve > 0 {
		loss -= math.Abs(loss) * rowsToWinBy / float64(h.ValidRows+rowsToWinBy)
	}
	return loss
}

// measure returns Σ weight·loss over the validation rows for the members together,
// and the temperature that Calibrate would apply, or 0.
func (t *Trainer) measure() (total, temperature float64, err error) {
	p, outputs := t.problem, t.problem.spec.Outputs()
	if len(t.learners) == 1 && !p.config.Calibrate {
		total, err = t.learners[0].engine.Forward(engine.Valid, t.validRows, nil)
		return total, 0, err
	}
	_, err = t.mean(func(l *learner) (float64, error) {
		if l.sums == nil {
			l.sums = make([]float32, len(t.validRows)*outputs)
		}
		return l.engine.Forward(engine.Valid, t.validRows, l.sums)
	})
	if err != nil {
		return 0, 0, err
	}
	a := answers{p.parts[engine.Valid], t.learners[0].sums, outputs, p.spec.Objective}
	for i := range a.sums {
		for _, l := range t.learners[1:] {
			a.sums[i] += l.sums[i]
		}
		a.sums[i] /= float32(len(t.learners))
	}
	if !p.config.Calibrate {
		return a.loss(1), 0, nil
	}
	a.objective.Smoothing = 0
	temperature = a.temperature(cmp.Or(t.history.Temperature, 1))
	return a.loss(min(max(temperature, leastJudged), mostJudged)), temperature, nil
}

// An epoch is judged at its own temperature, within these. A network that needs less
// has barely started, and one that needs more has begun to memorise its rows; a few
// validation rows may favour either by chance.
const leastJudged, mostJudged = 0.5, 1.25
