package mlp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

// lbfgs drives gonum's L-BFGS over a learner's gradient, an iteration at a time.
type lbfgs struct {
	*learner
	method    *optimize.LinesearchMethod // nil until started, and after a stall
	at        optimize.Location
	accepted  optimize.Location
	gradient  []float32
	converged bool
}

// iterate moves to a better point if it can, and returns the objective there.
//
// Near the minimum the line search stalls, since float32 cannot tell the losses
// apart. It then starts afresh down the gradient; a second stall is convergence.
func (s *lbfgs) iterate() (float64, error) {
	if s.gradient == nil {
		s.gradient = make([]float32, len(s.params))
		s.at = optimize.Location{X: ref.Widen(s.params), Gradient: make([]float64, len(s.params))}
		if err := s.evaluate(); err != nil {
			return 0, err
		}
		copyLocation(&s.accepted, &s.at)
	}
	for !s.converged {
		fresh := s.method == nil
		moved, err := s.lineSearch()
		if err != nil || moved {
			copyLocation(&s.accepted, &s.at)
			return s.at.F, err
		}
		s.method, s.converged = nil, fresh
		copyLocation(&s.at, &s.accepted)
	}
	err := s.evaluate()
	return s.at.F, err
}

func copyLocation(dst, src *optimize.Location) {
	dst.F, dst.X, dst.Gradient = src.F, append(dst.X[:0], src.X...), append(dst.Gradient[:0], src.Gradient...)
}

func (s *lbfgs) lineSearch() (moved bool, _ error) {
	const mostEvaluations = 30
	if !finite(s.at.F) || !slices.ContainsFunc(s.at.Gradient, func(g float64) bool { return g != 0 }) {
		return false, nil
	}
	var next optimize.Operation
	var stall error
	if s.method == nil {
		s.method = &optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: 15}, Linesearcher: &optimize.Bisection{}}
		next, stall = s.method.Init(&s.at)
	} else {
		next, stall = s.method.Iterate(&s.at)
	}
	for range mostEvaluations {
		if stall != nil || next == optimize.MajorIteration {
			break
		}
		if next&optimize.FuncEvaluation != 0 { // the gradient comes with every value
			if err := s.evaluate(); err != nil {
				return false, err
			}
		}
		next, stall = s.method.Iterate(&s.at)
	}
	return stall == nil && next == optimize.MajorIteration && s.at.F < s.accepted.F, nil
}

// evaluate sets the engine's weights to s.at.X, and fills in the rest of s.at.
func (s *lbfgs) evaluate() error {
	for i, x := range s.at.X {
		s.params[i] = float32(x)
	}
	if err := s.engine.Restore(engine.State{Params: s.params}); err != nil {
		return err
	}
	total, err := s.engine.Gradient(engine.Step{Rows: s.order}, s.gradient)
	s.at.F = s.objective(total, len(s.order)) + s.penalty(s.params)
	if math.IsNaN(s.at.F) {
		s.at.F = math.Inf(1) // the line search then takes a shorter step
	}
	for i, g := range s.gradient {
		s.at.Gradient[i] = float64(g)
	}
	return err
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
