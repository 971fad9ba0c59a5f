package encode

import (
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

// Admitting returns the target for going on with a set, less the floors that its values pass.
// lostLog says that the logarithm has gone too, so that the outputs mean something else.
// known is as in TargetOptions.
func (t *Target) Admitting(set *data.Set, known map[int]Moments) (_ *Target, lostLog bool, _ error) {
	if !slices.Contains(t.NonNegative, true) {
		return t, false, nil
	}
	values, err := t.Raw(set)
	if err != nil {
		return nil, false, err
	}
	wider := *t
	wider.NonNegative = slices.Clone(t.NonNegative)
	for target := range t.Width() {
		position, _ := tabular.Of(set.Targets()).Position(target)
		least := known[position].Min
		for i := target; i < len(values); i += t.Width() {
			least = min(least, values[i])
		}
		if least < 0 {
			wider.NonNegative[target], wider.Log = false, nil
		}
	}
	return &wider, t.Log != wider.Log, nil
}
