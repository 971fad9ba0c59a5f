package train

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

// lbfgs drives gonum's L-BFGS over a member's gradient, an iteration at a time.
type lbfgs struct {
	*member
	all         []int32 // the training rows
	interrupted func() error
	method      *optimize.LinesearchMethod // nil until started, and after a stall
	at          optimize.Location
	accepted    optimize.Location
	gradient    []float32
	converged   bool

	// The line search under way, which an interruption leaves to be taken up again.
	next  optimize.Operation // 0 if there is none
	left  int                // evaluations
	fresh bool               // whether it began down the gradient
}

// iterate moves to a better point if it can, and returns the objective there.
//
// Near the minimum the line search stalls, since float32 cannot tell the losses
// apart. It then starts afresh down the gradient; a second stall is convergence.
func (s *lbfgs) iterate() (float64, error) {
	if s.accepted.X == nil {
		s.gradient = make([]float32, len(s.params))
		s.at = optimize.Location{X: ref.Widen(s.params), Gradient: make([]float64, len(s.params))}
		if err := s.evaluate(); err != nil {
			return 0, err
		}
		copyLocation(&s.accepted, &s.at)
	}
	for !s.converged {
		moved, err := s.lineSearch()
		if err != nil {
			return 0, cmp.Or(s.moveTo(s.accepted.X), err)
		}
		if moved {
			copyLocation(&s.accepted, &s.at)
			return s.at.F, nil
		}
		s.method, s.converged = nil, s.fresh
		copyLocation(&s.at, &s.accepted)
	}
	return s.at.F, s.moveTo(s.at.X)
}

func copyLocation(dst, src *optimize.Location) {
	dst.F, dst.X, dst.Gradient = src.F, append(dst.X[:0], src.X...), append(dst.Gradient[:0], src.Gradient...)
}

func (s *lbfgs) lineSearch() (moved bool, _ error) {
	var stall error
	if s.next == 0 {
		s.left, s.fresh = 30, s.method == nil
		switch {
		case !finite(s.at.F) || !slices.ContainsFunc(s.at.Gradient, func(g float64) bool { return g != 0 }):
			return false, nil
		case s.fresh:
			s.left += s.halvings()
			s.method = &optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: 15}, Linesearcher: &optimize.Bisection{}}
			s.next, stall = s.method.Init(&s.at)
		default:
			s.next, stall = s.method.Iterate(&s.at)
		}
	}
	for ; s.left > 0 && stall == nil && s.next != optimize.MajorIteration; s.left-- {
		if s.next&optimize.FuncEvaluation != 0 { // the gradient comes with every value
			if err := cmp.Or(s.evaluate(), s.interrupted()); err != nil {
				return false, err
			}
		}
		s.next, stall = s.method.Iterate(&s.at)
	}
	moved, s.next = stall == nil && s.next == optimize.MajorIteration && s.at.F < s.accepted.F, 0
	return moved, nil
}

// halvings counts those that shorten a fresh search's first step, of length 1, to
// loss / ‖gradient‖, where the tangent reaches zero. Large inputs need dozens.
func (s *lbfgs) halvings() int {
	_, exponent := math.Frexp(floats.Norm(s.at.Gradient, 2) / max(s.at.F, 1))
	return max(exponent, 0)
}

// moveTo sets the engine's weights.
func (s *lbfgs) moveTo(point []float64) error {
	for i, x := range point {
		s.params[i] = float32(x)
	}
	return s.engine.Restore(engine.State{Params: s.params})
}

// evaluate sets the engine's weights to s.at.X, and fills in the rest of s.at.
func (s *lbfgs) evaluate() error {
	if err := s.moveTo(s.at.X); err != nil {
		return err
	}
	total, err := s.engine.Gradient(engine.Step{Rows: s.all}, s.gradient)
	s.at.F = s.plan.objective(total, len(s.all)) + s.plan.penalty(s.params)
	if math.IsNaN(s.at.F) {
		s.at.F = math.Inf(1) // the line search then takes a shorter step
	}
	for i, g := range s.gradient {
		s.at.Gradient[i] = float64(g)
	}
	return err
}
