package kernel

import (
	"math"

	"github.com/mlp/mlp/internal/engine"
)

// A pass numbers one of the formulas in ./gen.
type pass int

// passArgs is read by assembly, at the offsets in gen/compile.go.
type passArgs struct {
	rows, columns int
	scalars       [8]float32
	operands      [7]Matrix
}

// perRow is an operand with one number for each row.
func perRow(values []float32, rows int) Matrix { return Matrix{values, 1}.holding(rows, 1) }

// perColumn is an operand with one number for each column.
func perColumn(values []float32, columns int) Matrix { return Matrix{values, 0}.holding(1, columns) }

// An Activation is the passes for one engine.Activation.
type Activation struct{ plain, withSlope pass }

// ActivationOf looks an activation's passes up.
func ActivationOf(f engine.Activation) Activation {
	return map[engine.Activation]Activation{
		engine.Identity: {identityPass, identitySlopePass}, engine.Sigmoid: {sigmoidPass, sigmoidSlopePass},
		engine.Tanh: {tanhPass, tanhSlopePass}, engine.ReLU: {reluPass, reluSlopePass},
		engine.LeakyReLU: {leakyReLUPass, leakyReLUSlopePass}, engine.ELU: {eluPass, eluSlopePass},
		engine.SELU: {seluPass, seluSlopePass}, engine.GELU: {geluPass, geluSlopePass},
		engine.SiLU: {siluPass, siluSlopePass}, engine.Mish: {mishPass, mishSlopePass},
	}[f]
}

// Activate replaces each z of values by f(z), and writes f′(z) to slopes unless
// that is the zero Matrix.
func (s *Set) Activate(f Activation, rows, columns int, values, slopes Matrix) {
	a := passArgs{rows: rows, columns: columns}
	a.operands[0] = values.holding(rows, columns)
	if slopes.Data == nil {
		s.pass(f.plain, &a)
		return
	}
	a.operands[1] = slopes.holding(rows, columns)
	s.pass(f.withSlope, &a)
}

// Link replaces sums by predictions. mask is 1 for each output and 0 for padding.
func (s *Set) Link(link engine.Link, rows int, values Matrix, mask []float32) {
	a := passArgs{rows: rows, columns: len(mask)}
	a.operands[0] = values.holding(rows, len(mask))
	switch link {
	case engine.SigmoidLink:
		s.pass(sigmoidPass, &a)
	case engine.ExpLink:
		s.pass(expPass, &a)
	case engine.SoftmaxLink:
		a.operands[1], a.operands[2] = values, perColumn(mask, len(mask))
		s.pass(belowTopPass, &a)
		s.pass(exponentialsPass, &a)
		s.pass(softmaxPass, &a)
	}
}

// Keys are 32-bit hash keys, held as the bits of float32 values.
type Keys []float32

// Set stores a key.
func (k Keys) Set(i int, key uint32) { k[i] = math.Float32frombits(key) }

// UnitKeys returns the keys that Dropout needs for so many columns.
func UnitKeys(columns int) Keys {
	keys := make(Keys, columns)
	for j := range keys {
		keys.Set(j, uint32(j)*engine.UnitStride)
	}
	return keys
}

// Dropout applies the mask of engine.Dropped to values and to slopes.
func (s *Set) Dropout(share float64, rowKeys, unitKeys Keys, values, slopes Matrix) {
	rows, columns := len(rowKeys), len(unitKeys)
	s.pass(dropoutPass, &passArgs{rows, columns,
		[8]float32{float32(engine.DropBelow(share)), float32(1 / (1 - share))},
		[7]Matrix{values.holding(rows, columns), slopes.holding(rows, columns), perRow(rowKeys, rows), perColumn(unitKeys, columns)},
	})
}

// A Loss is an objective made ready for rows with so many outputs.
type Loss struct {
	pass    pass
	scalars [8]float32
	mask    []float32
}

// Mask returns 1 for each output, then 0 up to a whole vector.
func (s *Set) Mask(outputs int) []float32 {
	mask := make([]float32, s.Pad(outputs))
	for j := range outputs {
		mask[j] = 1
	}
	return mask
}

// LossOf prepares an objective.
func (s *Set) LossOf(o engine.Objective, outputs int) *Loss {
	scale, shift := o.TargetMap(outputs)
	return &Loss{
		pass:    lossPasses[string(o.Loss)],
		scalars: [8]float32{float32(scale), float32(shift), 0, float32(o.ParameterValue())},
		mask:    s.Mask(outputs),
	}
}

// Compare writes the gradient of each row's weighted loss, times factor, to deltas,
// with zeros in the padding. It leaves in losses and totals what Losses needs.
func (s *Set) Compare(l *Loss, factor float32, sums, targets, deltas Matrix, weights, losses, totals []float32) {
	rows, columns := len(losses), len(l.mask)
	a := passArgs{rows, columns, l.scalars, [7]Matrix{
		deltas.holding(rows, columns), sums.holding(rows, columns), perColumn(l.mask, columns),
		targets.holding(rows, columns), perRow(weights, rows), perRow(losses, rows), perRow(totals, rows),
	}}
	a.scalars[2] = factor
	if l.pass == softmaxLossPass {
		s.pass(belowTopPass, &a)
		s.pass(lossExponentialsPass, &a)
	}
	s.pass(l.pass, &a)
}

// Losses leaves each row's weighted loss in losses, after Compare. The slices are
// padded to whole vectors.
func (s *Set) Losses(l *Loss, weights, losses, totals []float32) {
	if n := len(losses); l.pass == softmaxLossPass {
		s.pass(softmaxTotalsPass, &passArgs{rows: 1, columns: n,
			operands: [7]Matrix{4: perColumn(weights, n), perColumn(losses, n), perColumn(totals, n)},
		})
	}
}

// A Rule is one step of an optimizer, reduced to the numbers its pass needs.
type Rule struct {
	pass    pass
	scalars [8]float32
}

// RuleOf returns the rule at a step number, for rate 1 and no regularisation.
func RuleOf(o *engine.Optimizer, number int) Rule {
	switch {
	case o.Adam:
		// a·m/(√(b·v) + ε) = (a/√b) · m/(√v + ε/√b)
		a, b := o.AdamFactors(number)
		root := math.Sqrt(b)
		return Rule{adamPass, [8]float32{0, 1, float32(-a / root), float32(o.Beta1), float32(o.Beta2), float32(o.Epsilon / root)}}
	case o.Nesterov:
		return Rule{sgdPass, [8]float32{0, 1, -1, float32(o.Beta1), 1, float32(o.Beta1)}}
	}
	return Rule{sgdPass, [8]float32{0, 1, -1, float32(o.Beta1), 0, 1}}
}

// At returns the rule with a rate, an L2 coefficient and a decoupled shrinkage.
func (r Rule) At(rate, l2, shrink float64) Rule {
	r.scalars[0], r.scalars[1], r.scalars[2] = float32(l2), float32(1-shrink), float32(rate*float64(r.scalars[2]))
	return r
}

// Update moves weights along gradients, and advances the optimizer's sums.
func (s *Set) Update(r *Rule, weights, gradients, first, second []float32) {
	n := len(gradients)
	s.pass(r.pass, &passArgs{1, n, r.scalars,
		[7]Matrix{perColumn(weights, n), perColumn(gradients, n), perColumn(first, n), perColumn(second, n)},
	})
}

// Copy copies a matrix, from its first row to its last.
func (s *Set) Copy(rows, columns int, dst, src Matrix) {
	s.pass(copyPass, &passArgs{rows: rows, columns: columns, operands: [7]Matrix{dst.holding(rows, columns), src.holding(rows, columns)}})
}

// Add adds other to sums.
func (s *Set) Add(rows, columns int, sums, other Matrix) {
	a := passArgs{rows: rows, columns: columns}
	a.operands[0], a.operands[1] = sums.holding(rows, columns), other.holding(rows, columns)
	s.pass(addPass, &a)
}

// Pair rounds low and high to bfloat16, and stores each two in one value of dst.
func (s *Set) Pair(rows, columns int, dst, low, high Matrix) {
	s.pass(pairPass, &passArgs{rows: rows, columns: columns,
		operands: [7]Matrix{dst.holding(rows, columns), low.holding(rows, columns), high.holding(rows, columns)},
	})
}

// ScaleColumns computes out = in·diag(factors).
func (s *Set) ScaleColumns(rows int, out, in Matrix, factors []float32) {
	n := len(factors)
	s.pass(scaleColumnsPass, &passArgs{rows: rows, columns: n,
		operands: [7]Matrix{out.holding(rows, n), in.holding(rows, n), perColumn(factors, n)},
	})
}

// SplitScale turns gradients, taken with respect to diag(scales)·weights, into
// those of the weights, and writes those of the scales.
func (s *Set) SplitScale(columns int, gradients, weights Matrix, scales, scaleGradients []float32) {
	rows := len(scaleGradients)
	s.pass(splitScalePass, &passArgs{rows: rows, columns: columns, operands: [7]Matrix{
		gradients.holding(rows, columns), weights.holding(rows, columns), perRow(scales, rows), perRow(scaleGradients, rows),
	}})
}

// Finite reports whether no value is NaN or infinite. The length may be any.
func (s *Set) Finite(values []float32) bool {
	var result [1]float32
	whole := len(values) &^ (s.lanes - 1)
	if whole > 0 {
		s.pass(notFinitePass, &passArgs{rows: 1, columns: whole, operands: [7]Matrix{{Data: values}, {Data: result[:]}}})
	}
	for _, x := range values[whole:] {
		if x-x != 0 {
			return false
		}
	}
	return result[0] == 0
}
