package mlp

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
)

// Override returns c, which as a rule is a preset, with other settings on top, as the
// command puts its flags. It takes the fields of changes that are not zero, and also the
// named ones, so that "Dropout" turns dropout off.
//
// Unlike assigning to a field, it drops the settings of c that made sense only with one
// that is replaced: another Optimizer comes with its own usual Rate, Momentum and
// WeightDecay. A change that would have no effect is an error.
func (c Config) Override(changes Config, fields ...string) (Config, error) {
	o := override{changes, map[string]bool{}}
	from, to := reflect.ValueOf(changes), reflect.ValueOf(&c).Elem()
	for field, value := range from.Fields() {
		o.given[field.Name] = !value.IsZero()
	}
	for _, field := range fields {
		if _, exists := o.given[field]; !exists {
			return c, fmt.Errorf("%q is not a field of Config", field)
		}
		o.given[field] = true
	}
	o.clearDisplaced(&c)
	for field, given := range o.given {
		if given {
			to.FieldByName(field).Set(from.FieldByName(field))
		}
	}
	err := cmp.Or(o.keepZeros(&c), o.checkApplies(c))
	return c.clone(), err
}

type override struct {
	Config
	given map[string]bool // by field
}

func (o override) clearDisplaced(c *Config) {
	if len(o.Hidden) > 0 && c.Initializer == InitZeros { // hidden units would never move
		c.Initializer = ""
	}
	if o.given["Optimizer"] && o.Optimizer != c.Optimizer {
		c.Rate, c.Momentum, c.Beta2, c.WeightDecay, c.LayerRates = 0, 0, 0, 0, false
	}
	if o.Optimizer == LBFGS {
		c.Batch, c.Dropout, c.Schedule = 0, 0, ""
	}
	if o.given["Loss"] && o.Loss != SoftmaxLoss && o.Loss != SigmoidLoss {
		c.LabelSmoothing = 0
	}
	switch open := c.Effort > 0 && c.Ensemble == 0; {
	case open && o.Start != nil:
		c.fixLength(max(scouts, len(model.Of(o.Start).Members)))
	case open && (o.Ensemble > 0 || o.Optimizer == LBFGS || o.Loss == PerceptronLoss):
		c.fixLength(scouts)
	case open && o.Epochs > 0 && !o.given["Effort"]: // so that exactly so many are run
		c.Ensemble = scouts
	}
	if o.Start != nil {
		c.Hidden, c.Activation, c.Scale, c.Ensemble = nil, "", "", 0
	}
	if o.given["Holdout"] {
		c.Reserve = 0
	}
	if o.Valid != nil {
		c.Holdout = 0
	} else if o.given["Holdout"] && o.Holdout == 0 {
		c.Patience = 0
	}
}

// keepZeros says in another way a zero that would be taken for the default.
func (o override) keepZeros(c *Config) error {
	if o.given["WeightDecay"] && c.WeightDecay == 0 && c.Optimizer == AdamW {
		c.Optimizer = Adam
	}
	if o.given["Momentum"] && c.Momentum == 0 {
		switch c.Optimizer {
		case Nesterov:
			c.Optimizer = SGD
		case Adam, AdamW, "":
			return message.New("%v is Adam's β₁, which must be above 0", message.Momentum).
				Advise("give a small one").Advise("%v", message.Optimizer.To(SGD))
		}
	}
	return nil
}

func (o override) checkApplies(c Config) error {
	adam, trained := slices.Contains([]Optimizer{"", Adam, AdamW}, c.Optimizer), c.Start.Config()
	rescales := o.given["Scale"] && c.Scale != trained.Scale || o.given["Poly"] && c.Poly != max(1, trained.Poly)
	switch {
	case !adam && (o.Beta2 > 0 || o.LayerRates):
		return message.New("%v and %v are Adam's, but the optimizer is %s", message.Beta2, message.LayerRates, c.Optimizer).
			Advise("leave them out").Advise("pass %v", message.Optimizer.To(Adam))
	case o.LearnScale && c.L2 > 0:
		return message.New("%v cannot go with %v, which its factors would evade", message.LearnScale, message.L2).
			Advise("use %v", message.WeightDecay).Advise("leave one out")
	case o.HuberDelta > 0 && cmp.Or(c.Loss, trained.Loss) != HuberLoss:
		return message.New("%v needs %v", message.HuberDelta, message.Loss.To(HuberLoss))
	case c.Start != nil && o.Initializer != "":
		return message.New("%v and %v both give the first weights", message.Start, message.Initializer).Advise("give one")
	case trained.Scale != "" && rescales:
		return message.New("the weights of %v are tied to the scaling they were trained with", message.Start).
			Advise("leave out %v and %v", message.Scale, message.Poly)
	}
	return nil
}
