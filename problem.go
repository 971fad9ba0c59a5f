package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/modelfile"
	"github.com/mlp/mlp/internal/tabular"
)

// A problem is a set and a Config made ready for an engine: split, encoded, and
// with every default settled.
type problem struct {
	config       Config
	train, valid *data.Set // valid may be nil; with Reserve it is the end of train
	inputs       *encode.Inputs
	target       *encode.Target
	parts        [2]engine.Rows
	stages       []stage
	spec         engine.Spec
	notices      []string
	fed          encode.Report // the surprises of all batches fed
	spread       *spread       // nil if train is all the rows
	ended        func() error  // the context's, during an epoch
}

// With fewer rows than this, a hold-out says too little to be worth its rows.
const fewestRowsForHoldout = 50

// newProblem takes a nil spread if the set is all the rows.
func newProblem(set *data.Set, c Config, s *spread) (*problem, error) {
	if set == nil || set.Rows() == 0 {
		return nil, errors.New("there are no rows to train on")
	}
	if c.Start != nil && c.Start.empty() {
		return nil, blame("Start", errNoModel)
	}
	p := &problem{config: c.withDefaults(set), train: set, valid: c.Valid, spread: s}
	if err := p.config.check(); err != nil {
		return nil, err
	}
	for _, prepare := range []func() error{p.split, p.fitEncoding, p.spill, p.plan, p.choosePrecision, p.encode, p.planWindows} {
		if err := prepare(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *problem) split() error {
	c, set := &p.config, p.train
	if c.Calibrate && c.Valid == nil && c.Holdout == 0 && c.Reserve == 0 {
		p.notices = append(p.notices, "the probabilities are not calibrated, as that needs validation rows")
	}
	if !c.usesReserve() {
		c.Reserve = 0
	}
	share := p.shareOfSample(cmp.Or(c.Holdout, c.Reserve))
	if share == 0 {
		return nil
	}
	split, err := set.HoldOut(share, c.Seed)
	if err != nil {
		return err
	}
	if set.Rows() < fewestRowsForHoldout || len(split.Test) == 0 {
		p.notices = append(p.notices, fmt.Sprintf("%d rows are too few to hold any out, so all are trained on", set.Rows()))
		c.Holdout, c.Reserve, c.Patience = 0, 0, 0
		return nil
	}
	if c.Reserve > 0 {
		split.Train = append(split.Train, split.Test...)
	}
	p.train, p.valid = set.Subset(split.Train), set.Subset(split.Test)
	return nil
}

func (p *problem) fitEncoding() (err error) {
	c := &p.config
	if c.Start != nil {
		p.inputs, p.target = c.Start.reusable(p.train)
	}
	if p.inputs == nil {
		if p.inputs, err = encode.Fit(p.train, encode.Options{Scale: string(c.Scale), Poly: c.Poly, Known: p.knownMoments()}); err != nil {
			return p.spread.qualify(err)
		}
		p.notices = append(p.notices, p.inputs.Notices()...)
	}
	if p.target == nil {
		if p.target, err = encode.FitTarget(p.train, c.Scale != ScaleNone && c.Loss != PoissonLoss); err != nil {
			return err
		}
		p.notices = append(p.notices, p.target.Notices()...)
	}
	return nil
}

// plan settles the network and the run's length.
func (p *problem) plan() error {
	p.planStages()
	c, rows, batch := &p.config, p.trainRows(), p.lastStage().batch

	outputs := p.target.Width()
	unitEach := c.Start != nil && c.Start.Outputs() == 2
	if p.target.Task == data.Classify && outputs == 2 && !unitEach && (c.Loss == SigmoidLoss || c.Loss == PerceptronLoss) {
		outputs = 1
	}
	n, in := engine.Network{InputScale: c.LearnScale}, p.inputs.Width()
	for _, units := range c.Hidden {
		n.Layers = append(n.Layers, engine.Layer{In: in, Out: units, Bias: !c.NoBias, Activation: engine.Activation(c.Activation)})
		in = units
	}
	n.Layers = append(n.Layers, engine.Layer{In: in, Out: outputs, Bias: !c.NoBias, Activation: engine.Identity})
	if err := cmp.Or(blame("Loss", modelfile.CheckLoss(engine.Loss(c.Loss), p.target.Task, outputs)), c.checkNetwork(n.Layers), c.matchStart(n.Layers)); err != nil {
		return err
	}
	p.notices = append(p.notices, p.pitfalls()...)

	objective := engine.Objective{
		Loss: engine.Loss(c.Loss), Sum: c.SumLoss, HuberDelta: c.HuberDelta, Smoothing: c.LabelSmoothing,
		L2: c.L2 / float64(rows),
	}
	if c.SumLoss {
		objective.L2 *= float64(batch) // a batch's share of λ
	}
	p.spec = engine.Spec{Network: n, Objective: objective, Optimizer: c.optimizer(n), Batch: batch}
	return nil
}

func (c *Config) optimizer(n engine.Network) engine.Optimizer {
	o := engine.Optimizer{
		Adam: c.Optimizer == Adam || c.Optimizer == AdamW, Nesterov: c.Optimizer == Nesterov,
		Beta1: c.Momentum, Beta2: c.Beta2, Epsilon: 1e-8,
		WeightRates: slices.Repeat([]float64{1}, len(n.Layers)), BiasRate: 1, ScaleRate: 1,
	}
	if o.Adam && c.LayerRates {
		// As if each layer were W·x/√inputs with standard-normal W, trained at 16 times
		// the rate: its biases at a tenth of that, and the input scale at six times.
		for l, layer := range n.Layers {
			o.WeightRates[l] = 16 / math.Sqrt(float64(layer.In))
		}
		o.BiasRate, o.ScaleRate = 16*0.1, 16*6
	}
	return o
}

func (p *problem) encode() (err error) {
	if p.parts[engine.Train], err = p.rows(p.train); err != nil {
		return err
	}
	classWeights, err := p.classWeights()
	if err != nil {
		return err
	}
	if err := p.weigh(&p.parts[engine.Train], p.train, classWeights); err != nil || p.valid == nil {
		return err
	}
	if p.valid.Rows() == 0 {
		return errors.New("the validation set has no rows")
	}
	if p.parts[engine.Valid], err = p.rows(p.valid); err != nil {
		return fmt.Errorf("the validation set: %w", err)
	}
	return p.weigh(&p.parts[engine.Valid], p.valid, classWeights)
}

func (p *problem) rows(set *data.Set) (engine.Rows, error) {
	inputs, _, err := p.inputs.Encode(set.Inputs())
	if err != nil {
		return engine.Rows{}, err
	}
	return p.withTargets(inputs, set)
}

// withTargets pairs a set's encoded inputs with its encoded targets.
func (p *problem) withTargets(inputs []float32, set *data.Set) (rows engine.Rows, err error) {
	rows.Inputs = inputs
	if p.target.Task == data.Classify {
		var unseen []string
		if rows.Labels, unseen, err = p.target.Labels(set); len(unseen) > 0 {
			err = fmt.Errorf("%s has the label %q, which is not one of the model's classes; remove those rows, or train afresh on rows that include it", cmp.Or(set.Inputs().Name(), "the set"), unseen[0])
		}
		return rows, err
	}
	rows.Targets, err = p.target.Values(set)
	if i := slices.IndexFunc(rows.Targets, func(t float32) bool { return t < 0 }); i >= 0 && p.config.Loss == PoissonLoss {
		err = fmt.Errorf("%s: the target is negative, but the Poisson loss is for counts; use the squared or Huber loss", tabular.Of(set.Inputs()).Place(i/p.target.Width()))
	}
	return rows, err
}

// objective turns Σ weight·loss over so many rows into the mean loss or, for a
// summed loss, into the sum that as many rows as are trained on would have.
func (p *problem) objective(total float64, rows int) float64 {
	if p.config.SumLoss {
		return total * (float64(p.trainRows()) / float64(rows))
	}
	return total / float64(rows)
}
