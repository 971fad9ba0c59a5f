package mlp

import (
	"reflect"
	"slices"

	"github.com/mlp/mlp/internal/rows"
	"github.com/mlp/mlp/internal/safetensors"
)

// An origin is what a trainer was made from.
type origin struct {
	all     population
	asked   Config
	prepare func(rows.Options) (*rows.Data, error)
}

// recipeFields are those in which the two recipes can differ.
var recipeFields = []string{
	"Hidden", "Ensemble", "Scale", "AutoFeatures", "LabelSmoothing", "Dropout", "Rate", "Schedule", "Beta2", "WeightDecay",
	"Epochs", "Effort", "Reserve", "Precision",
}

// resumeVersion1 resumes a run that began under the [Auto] of format version 1, which was another
// recipe. The trainer is made anew, with the checkpoint's value for each setting that is
// as Auto gives it today. The user's own settings must match, as ever.
func (t *Trainer) resumeVersion1(run *savedRun, tensors *safetensors.File) error {
	c, today := t.origin.asked, auto(t.origin.all)
	fixed := today
	fixed.fixLength(scouts)
	now, then := reflect.ValueOf(&c).Elem(), reflect.ValueOf(run.Config)
	for i := range now.NumField() {
		is := func(other Config) bool {
			return reflect.DeepEqual(now.Field(i).Interface(), reflect.ValueOf(other).Field(i).Interface())
		}
		decided := slices.Contains(recipeFields, now.Type().Field(i).Name)
		if decided && (is(today) || is(fixed)) {
			now.Field(i).Set(then.Field(i))
		}
	}
	old, err := newTrainer(t.origin.all, c, t.origin.prepare)
	if err != nil {
		return err
	}
	if err := old.resume(run, tensors); err != nil {
		old.Close()
		return err
	}
	t.Close()
	*t = *old
	return nil
}
