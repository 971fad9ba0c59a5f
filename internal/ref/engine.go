package ref

import (
	"math"

	"github.com/mlp/mlp/internal/engine"
)

// Engine trains a row at a time. It implements engine.Engine.
type Engine struct {
	Rounded Rounded

	spec                  engine.Spec
	parts                 [2]engine.Rows
	params, first, second []float64
}

// New returns an engine whose state is all zeros.
func New(spec engine.Spec) *Engine {
	n := spec.Size()
	return &Engine{spec: spec, params: make([]float64, n), first: make([]float64, n), second: make([]float64, n)}
}

// Load implements engine.Engine.
func (e *Engine) Load(part engine.Part, rows engine.Rows) error {
	e.parts[part] = rows
	return nil
}

// example returns row r of a part.
func (e *Engine) example(part engine.Part, r int32) (inputs input, targets []float64, weight float64) {
	rows, in, out := e.parts[part], e.spec.DenseInputs(), e.spec.Outputs()
	switch {
	case rows.Labels == nil:
		targets = Widen(rows.Targets[int(r)*out:][:out])
	case out == 1:
		targets = []float64{float64(rows.Labels[r])}
	default:
		targets = make([]float64, out)
		targets[rows.Labels[r]] = 1
	}
	weight = 1
	if rows.Weights != nil {
		weight = float64(rows.Weights[r])
	}
	inputs.dense = rows.Inputs[int(r)*in:][:in]
	if e.spec.SparseInputs > 0 {
		inputs.indices, inputs.values = rows.Sparse.Row(int(r))
	}
	return inputs, targets, weight
}

// batch returns the step's summed loss and, unless it is nil, adds to gradient.
func (e *Engine) batch(step engine.Step, gradient []float64) (total float64) {
	p := engine.Split(e.spec.Network, e.params)
	for position, r := range step.Rows {
		mask := func(layer, unit int) float64 {
			key := engine.RowKey(engine.LayerKey(e.spec.Seed, step.Number, layer), position)
			if engine.Dropped(key, unit, step.Dropout) {
				return 0
			}
			return 1 / (1 - step.Dropout)
		}
		inputs, targets, weight := e.example(engine.Train, r)
		t := forward(e.spec.Network, p, inputs, mask, e.Rounded)
		loss, delta := Loss(e.spec.Objective, t.output(), targets)
		total += weight * loss
		if gradient == nil {
			continue
		}
		for j := range delta {
			delta[j] *= weight * e.spec.RowFactor(len(step.Rows))
		}
		backward(e.spec.Network, p, engine.Split(e.spec.Network, gradient), inputs, t, delta, e.Rounded)
	}
	return total
}

func (e *Engine) gradient(step engine.Step) (loss float64, gradient []float64) {
	gradient = make([]float64, len(e.params))
	loss = e.batch(step, gradient)
	g := engine.Split(e.spec.Network, gradient)
	for l, weights := range engine.Split(e.spec.Network, e.params).Weights {
		for i, w := range weights {
			g.Weights[l][i] += e.spec.L2 * w
		}
	}
	return loss, gradient
}

// Gradient implements engine.Engine.
func (e *Engine) Gradient(step engine.Step, gradient []float32) (float64, error) {
	loss, wide := e.gradient(step)
	narrow(gradient, wide)
	return loss, nil
}

// Difference estimates the derivative of a step's objective with respect to one
// parameter, as (J(w+h) − J(w−h)) / 2h. It uses no backpropagation.
func (e *Engine) Difference(step engine.Step, param int, h float64) float64 {
	w := e.params[param]
	objective := func(at float64) float64 {
		e.params[param] = at
		return e.batch(step, nil)*e.spec.RowFactor(len(step.Rows)) + Penalty(e.spec.Network, e.params, e.spec.L2)
	}
	slope := (objective(w+h) - objective(w-h)) / (2 * h)
	e.params[param] = w
	return slope
}

// Run implements engine.Engine.
func (e *Engine) Run(steps []engine.Step) (total float64, _ error) {
	n, o := e.spec.Network, e.spec.Optimizer
	for _, step := range steps {
		loss, gradient := e.gradient(step)
		total += loss
		w, g := engine.Split(n, e.params), engine.Split(n, gradient)
		m, v := engine.Split(n, e.first), engine.Split(n, e.second)
		// moveWeights updates rows [top, bottom) of a layer's W.
		moveWeights := func(l, top, bottom int) {
			rows := func(of engine.Groups[float64]) []float64 {
				return of.Weights[l][top*n.Layers[l].Out : bottom*n.Layers[l].Out]
			}
			update(o, step.Number, step.Rate*o.WeightRates[l], step.Shrink, rows(w), rows(g), rows(m), rows(v))
		}
		for l, layer := range n.Dense().Layers {
			moveWeights(l, 0, layer.In)
			update(o, step.Number, step.Rate*o.BiasRate, 0, w.Biases[l], g.Biases[l], m.Biases[l], v.Biases[l])
		}
		for index := range e.touched(step) {
			moveWeights(0, n.DenseInputs()+index, n.DenseInputs()+index+1)
		}
		update(o, step.Number, step.Rate*o.ScaleRate, 0, w.InputScale, g.InputScale, m.InputScale, v.InputScale)
	}
	return total, nil
}

// touched returns the sparse inputs that a row of the step lists. The others' weights rest.
func (e *Engine) touched(step engine.Step) map[int]bool {
	listed := map[int]bool{}
	for _, r := range step.Rows {
		inputs, _, _ := e.example(engine.Train, r)
		for _, index := range inputs.indices {
			listed[int(index)] = true
		}
	}
	return listed
}

func update(o engine.Optimizer, number int, rate, shrink float64, w, g, m, v []float64) {
	a, b := o.AdamFactors(number)
	for i := range w {
		m[i] = o.Beta1*m[i] + g[i]
		direction := m[i]
		switch {
		case o.Adam:
			v[i] = o.Beta2*v[i] + g[i]*g[i]
			direction = a * m[i] / (math.Sqrt(b*v[i]) + o.Epsilon)
		case o.Nesterov:
			direction = g[i] + o.Beta1*m[i]
		}
		w[i] = (1-shrink)*w[i] - rate*direction
	}
}

// Forward implements engine.Engine.
func (e *Engine) Forward(part engine.Part, rows []int32, sums []float32) (total float64, _ error) {
	for i, r := range rows {
		inputs, targets, weight := e.example(part, r)
		z := forward(e.spec.Network, engine.Split(e.spec.Network, e.params), inputs, nil, nil).output()
		loss, _ := Loss(e.spec.Objective, z, targets)
		total += weight * loss
		if sums != nil {
			narrow(sums[i*len(z):][:len(z)], z)
		}
	}
	return total, nil
}

// Export implements engine.Engine.
func (e *Engine) Export(s engine.State) error {
	narrow(s.Params, e.params)
	narrow(s.First, e.first)
	narrow(s.Second, e.second)
	return nil
}

// Restore implements engine.Engine.
func (e *Engine) Restore(s engine.State) error {
	copy(e.params, Widen(s.Params))
	copy(e.first, Widen(s.First))
	copy(e.second, Widen(s.Second))
	return nil
}

// Close implements engine.Engine.
func (e *Engine) Close() error { return nil }
