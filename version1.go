package mlp

import (
	"reflect"
	"strings"

	"github.com/mlp/mlp/internal/rows"
	"github.com/mlp/mlp/internal/safetensors"
)

// An origin is what a trainer was made from.
type origin struct {
	all     population
	asked   Config
	prepare func(rows.Options) (*rows.Data, error)
}

// recipeFields are those that Auto sets.
var recipeFields = strings.Fields(`Hidden Activation Initializer Ensemble Scale AutoFeatures LearnScale LabelSmoothing Dropout
	Optimizer Rate Schedule Beta2 WeightDecay LayerRates Batch Epochs Effort Reserve Precision`)

// underVersion1 returns a config that is today's [Auto], with the checkpoint's value for each setting
// that the user has not changed. Any other config stays as it is.
func (o origin) underVersion1(saved Config) Config {
	c, today := o.asked, auto(o.all)
	if c.Effort != 1 && c.Precision != PrecisionAuto { // version 1 had neither
		return c
	}
	fixed := today
	fixed.fixLength(scouts)
	now := reflect.ValueOf(&c).Elem()
	for _, name := range recipeFields {
		is := func(other Config) bool {
			return reflect.DeepEqual(now.FieldByName(name).Interface(), reflect.ValueOf(other).FieldByName(name).Interface())
		}
		if is(today) || is(fixed) {
			now.FieldByName(name).Set(reflect.ValueOf(saved).FieldByName(name))
		}
	}
	return c
}

// resumeVersion1 makes the trainer anew, with the recipe and the encoding of format version 1.
func (t *Trainer) resumeVersion1(run *savedRun, tensors *safetensors.File) error {
	old, err := newTrainer(t.origin.all, t.origin.underVersion1(run.Config), func(o rows.Options) (*rows.Data, error) {
		o.Encoding.Version1, o.Encoding.Dense = run.Data.Columns, true
		return t.origin.prepare(o)
	})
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
