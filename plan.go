package mlp

import (
	"cmp"
	"maps"
	"math"
	"runtime"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/rows"
	"github.com/mlp/mlp/internal/train"
)

// newTrainer resolves a Config: into options for the rows, which prepare splits and fits an
// encoding to, and then into a plan for the training loop.
func newTrainer(all population, c Config, prepare func(rows.Options) (*rows.Data, error)) (_ *Trainer, err error) {
	set := all.Set
	if set == nil || set.Rows() == 0 {
		return nil, rows.ErrNoRows
	}
	if err := model.Of(c.Start).Err(); c.Start != nil && err != nil {
		return nil, blame("Start", err)
	}
	t := &Trainer{config: c.withDefaults(set), origin: origin{all, c, prepare}}
	if err := t.config.check(); err != nil {
		return nil, err
	}
	if err := t.prepareRows(set, prepare); err != nil {
		return nil, err
	}
	if err := t.start(); err != nil {
		return nil, err
	}
	if err := t.agreeWithCluster(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// prepareRows sets t.data, and turns off the validation that there are no rows for.
func (t *Trainer) prepareRows(set *data.Set, prepare func(rows.Options) (*rows.Data, error)) (err error) {
	c := &t.config
	if c.Calibrate && c.Valid == nil && c.Holdout == 0 && c.Reserve == 0 {
		t.note(message.New("the probabilities are not calibrated, as that needs validation rows"))
	}
	tooShort := c.Epochs > 0 && c.epochs() < train.RefitShare
	if c.Holdout > 0 || c.Valid != nil || c.Optimizer == LBFGS || c.Loss == PerceptronLoss || tooShort {
		c.Reserve = 0
	}
	o := rows.Options{
		Valid: c.Valid, Holdout: c.Holdout, Reserve: c.Reserve, Time: c.Time, Seed: c.Seed, InOrder: c.InOrder,
		Encoding: encode.Options{Scale: string(c.Scale), Poly: c.Poly, Auto: c.AutoFeatures, Dense: c.Start != nil},
		TargetEncoding: encode.TargetOptions{
			Standardise: c.Scale != ScaleNone && c.Loss != PoissonLoss, Guard: c.AutoFeatures, Log: c.Loss == SquaredLoss,
		},
		Counts: c.Loss == PoissonLoss, Trend: c.Loss != PoissonLoss, Tilt: c.Loss == SquaredLoss,
	}
	if c.Start != nil {
		o.Inputs, o.Target = c.Start.reusable(set)
	}
	if t.data, err = prepare(o); err != nil {
		return err
	}
	if o.Inputs != nil {
		t.note(c.Start.newCategories(set)...)
	}
	if t.note(t.data.Notices...); t.data.Valid == nil {
		c.Holdout, c.Reserve, c.Patience = 0, 0, 0
	}
	t.note(c.timePitfalls(set, t.data)...)
	if !t.data.InMemory {
		return c.checkSampled()
	}
	return nil
}

// start settles the rest of the Config, encodes the rows, and sets t.run.
func (t *Trainer) start() error {
	c, d := &t.config, t.data
	network, err := c.network(d.Inputs.Width(), d.Target)
	if err != nil {
		return err
	}
	network.SparseInputs = d.Inputs.SparseWidth()
	network.InputScale = network.InputScale && network.SparseInputs == 0
	if err := c.checkMemory(network, d); err != nil {
		return err
	}
	t.note(c.pitfalls(d)...)
	weighting, err := c.weighting(d.Target)
	if err != nil {
		return err
	}
	noted := len(d.Notices)
	if err := d.Encode(weighting); err != nil {
		return err
	}
	t.note(d.Notices[noted:]...)
	plan := c.plan(network, d)
	if most := d.Source.MostBatch(); plan.Spec.Batch > most {
		d.Source.Close()
		return refuse(true, "Batch", "is %d rows, but only %d can be held at a time; give a smaller one", plan.Spec.Batch, most)
	}
	if err := t.choosePrecision(&plan.Spec); err != nil {
		d.Source.Close()
		return err
	}
	t.run, err = train.New(plan, d)
	return err
}

// network returns the layers between so many inputs and a target.
func (c *Config) network(inputs int, target *encode.Target) (engine.Network, error) {
	outputs := target.Width()
	sharesUnit := c.Start.Outputs() != 2 && (c.Loss == SigmoidLoss || c.Loss == PerceptronLoss)
	if target.Task == data.Classify && outputs == 2 && sharesUnit {
		outputs = 1
	}
	n := engine.Network{InputScale: c.LearnScale}
	for _, units := range c.Hidden {
		n.Layers = append(n.Layers, engine.Layer{In: inputs, Out: units, Bias: !c.NoBias, Activation: engine.Activation(c.Activation)})
		inputs = units
	}
	n.Layers = append(n.Layers, engine.Layer{In: inputs, Out: outputs, Bias: !c.NoBias, Activation: engine.Identity})
	unsuited := model.CheckLoss(engine.Loss(c.Loss), target.Task, outputs)
	return n, cmp.Or(blame("Loss", unsuited), c.checkNetwork(n.Layers), c.matchStart(n.Layers))
}

// weighting finds the classes that ClassWeights names.
func (c *Config) weighting(target *encode.Target) (rows.Weighting, error) {
	w := rows.Weighting{Balance: c.BalanceClasses, Summed: c.SumLoss}
	if target.Task != data.Classify {
		const problem = "needs one class a row, but the task is %s; weight the rows instead"
		return w, cmp.Or(
			refuse(c.BalanceClasses, "BalanceClasses", problem, target.Task),
			refuse(len(c.ClassWeights) > 0, "ClassWeights", problem, target.Task))
	}
	if len(c.ClassWeights) > 0 {
		w.ByClass = slices.Repeat([]float64{1}, len(target.Classes))
	}
	for _, name := range slices.Sorted(maps.Keys(c.ClassWeights)) {
		class := slices.Index(target.Classes, name)
		unknown := refuse(class < 0, "ClassWeights", "names %q, but the classes are %q", name, target.Classes)
		if err := cmp.Or(unknown, checkAmount("ClassWeights", c.ClassWeights[name])); err != nil {
			return w, err
		}
		w.ByClass[class] = c.ClassWeights[name]
	}
	return w, nil
}

// plan also gives Epochs its default, which follows the number of rows.
func (c *Config) plan(network engine.Network, d *rows.Data) train.Plan {
	const leastEpochs, leastSteps = 30, 3000
	n, mostBatch := d.Source.Rows(), c.Batch
	if c.Batch == FullBatch {
		mostBatch = math.MaxInt
	}
	batch := min(mostBatch, n)
	c.Epochs = cmp.Or(c.Epochs, max(leastEpochs, ceilDiv(leastSteps, ceilDiv(n, batch))))

	objective := engine.Objective{
		Loss: engine.Loss(c.Loss), Sum: c.SumLoss, HuberDelta: c.HuberDelta, Smoothing: c.LabelSmoothing, L2: c.L2 / float64(n),
		QuantileLevel: c.Quantile,
	}
	if c.SumLoss {
		objective.L2 *= float64(batch) // a batch's share of λ
	}
	p := train.Plan{
		Spec: engine.Spec{
			Network: network, Objective: objective, Optimizer: c.optimizer(network), Batch: batch,
		},
		NewEngine: engineMaker(c.Device, d.Group), Accelerated: c.Device != nil,
		Threads: min(cmp.Or(c.Threads, math.MaxInt), runtime.GOMAXPROCS(0)),
		Seed:    c.Seed, Initializer: string(c.Initializer),
		SilentInputs: d.Inputs.TrendInputs(), Batch: mostBatch, Patience: c.Patience, Schedule: string(c.Schedule),
		Rate: c.Rate, WeightDecay: c.WeightDecay, Dropout: c.Dropout, L2: c.L2,
		LBFGS: c.Optimizer == LBFGS, Fade: c.Fade, Calibrate: c.Calibrate, Diverged: c.diverged,
	}
	if c.spendEffort(&p, n); c.Start != nil {
		p.Start = model.Of(c.Start)
	}
	if c.Progress != nil {
		p.Progress = func(progress train.Progress) { c.Progress(Progress(progress)) }
	}
	return p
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
		if last := len(n.Layers) - 1; last > 0 && c.isSteady() {
			o.WeightRates[last] *= 0.3
		}
	}
	return o
}

// agreeWithCluster refuses processes that would drift apart.
func (t *Trainer) agreeWithCluster() error {
	if t.data.Group.Size() == 1 {
		return nil
	}
	k, noKernel := kernel.Chosen()
	known, unread := t.fingerprint()
	if err := cmp.Or(noKernel, unread); err != nil {
		return err
	}
	return cluster.Agree(t.data.Group, t.config, known, k.Name())
}
