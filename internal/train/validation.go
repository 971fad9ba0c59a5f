package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
)

func (t *Trainer) prepareValidation() {
	n, outputs := t.data.Valid.Rows(), t.plan.Spec.Outputs()
	t.validRows, t.History.ValidRows = rowNumbers(n), n
	t.valid = &answers{Rows: t.data.ValidRows, rows: n, outputs: outputs, objective: t.plan.Spec.Objective}
	t.valid.logits = model.NewLogits(n, outputs, n, t.meanLogits)
	if t.plan.Calibrate {
		t.valid.objective.Smoothing = 0
	}
}

// meanLogits writes the ensemble's logits for the validation rows from ≤ i < to.
func (t *Trainer) meanLogits(mean []float32, from, to int) error {
	_, err := t.meanOverMembers(func(m *member) (float64, error) {
		m.logits = slices.Grow(m.logits[:0], len(mean))[:len(mean)]
		return m.engine.Forward(engine.Valid, t.validRows[from:to], m.logits)
	})
	clear(mean)
	for _, m := range t.members {
		for i, z := range m.logits {
			mean[i] += z
		}
	}
	for i := range mean {
		mean[i] /= float32(len(t.members))
	}
	return err
}

// validate records the validation loss after an epoch, and keeps the weights if they are the
// best yet. It also reports whether the loss has turned: risen well beyond chance from its least.
func (t *Trainer) validate(epoch int) (loss float64, turned bool, err error) {
	h := &t.History
	var total, temperature float64
	err = t.withAverages(func() (err error) {
		total, temperature, err = t.validTotal()
		return err
	})
	if loss = t.plan.objective(total, h.ValidRows); err != nil {
		return 0, false, err
	}
	if !finite(loss) {
		return 0, false, t.diverged(epoch)
	}
	h.ValidLoss = append(h.ValidLoss, loss)
	keep := h.Best == 0 || loss < t.lossToBeat()
	if t.plan.Steady {
		// More training on more rows is to follow a reserve, so a tie goes to the later epoch.
		const tie, turn = 1, 3 // standard errors
		excess := t.excess()
		if turned = excess > turn; t.data.Reserved > 0 {
			keep = excess <= tie
		}
	}
	if keep {
		h.Best, h.Temperature = len(h.ValidLoss), temperature
		_, err = t.meanOverMembers(func(m *member) (float64, error) { return 0, m.keepBest() })
	}
	return loss, turned, err
}

// excess returns by how many standard errors the latest loss is above the least, comparing them row by row.
func (t *Trainer) excess() float64 {
	var sum, squares float64
	for row, least := range t.least {
		gap := float64(t.valid.losses[row] - least)
		sum, squares = sum+gap, squares+gap*gap
	}
	if !(sum > 0) {
		t.least = append(t.least[:0], t.valid.losses...)
		return 0
	}
	return sum / math.Sqrt(max(squares-sum*sum/float64(len(t.least)), math.SmallestNonzeroFloat64))
}

// lossToBeat returns the best epoch's validation loss. For a reserve it is less by a
// few rows' worth: over a few rows, one of many overfitted epochs can win by luck.
func (t *Trainer) lossToBeat() float64 {
	const rowsToWinBy = 4
	loss := t.History.ValidLoss[t.History.Best-1]
	if t.data.Reserved > 0 {
		loss -= math.Abs(loss) * rowsToWinBy / float64(t.data.Reserved+rowsToWinBy)
	}
	return loss
}

// An epoch is judged at its own temperature, within these. A network that needs less
// has barely started, and one that needs more has begun to memorise its rows; a few
// validation rows may favour either by chance.
const leastJudged, mostJudged = 0.5, 1.25

// validTotal returns Σ weight·loss over the validation rows for the members together,
// and the temperature that Calibrate would apply, or 0.
func (t *Trainer) validTotal() (total, temperature float64, err error) {
	if len(t.members) == 1 && !t.plan.Calibrate && !t.plan.Steady {
		total, err = t.members[0].engine.Forward(engine.Valid, t.validRows, nil)
		return total, 0, err
	}
	a, judged := t.valid, 1.0
	a.logits.Forget()
	if a.err = nil; t.plan.Calibrate {
		temperature = a.temperature(cmp.Or(t.History.Temperature, 1))
		judged = min(max(temperature, leastJudged), mostJudged)
	}
	total = a.loss(judged)
	return total, temperature, a.err
}
