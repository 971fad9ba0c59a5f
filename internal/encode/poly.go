package encode

import "github.com/mlp/mlp/data"

// A Term is the product of two earlier inputs of the same encoded row.
type Term struct{ A, B int }

// Terms returns the inputs that follow those of the columns: every monomial of
// degree 2 to Poly in the scaled number columns, in scikit-learn's order.
func (in *Inputs) Terms() []Term { return in.planned().terms }

func (in *Inputs) polyTerms(starts []int) (terms []Term) {
	if in.Poly < 2 {
		return nil
	}
	var bases []int
	for i := range in.Columns {
		if in.Columns[i].Kind() == data.KindNumber {
			bases = append(bases, starts[i])
		}
	}
	type monomial struct{ input, lastBase int }
	previous := make([]monomial, len(bases))
	for i, input := range bases {
		previous[i] = monomial{input, i}
	}
	first := starts[len(in.Columns)]
	for range in.Poly - 1 {
		var next []monomial
		for _, m := range previous {
			for i := m.lastBase; i < len(bases); i++ {
				next = append(next, monomial{first + len(terms), i})
				terms = append(terms, Term{m.input, bases[i]})
			}
		}
		previous = next
	}
	return terms
}

// countTerms returns C(n+degree, degree) − 1 − n.
func countTerms(n, degree int) float64 {
	if degree < 2 {
		return 0
	}
	all := 1.0
	for d := 1; d <= degree; d++ {
		all = all * float64(n+d) / float64(d)
	}
	return all - 1 - float64(n)
}

// FillTerms computes the polynomial terms and the contrasts of encoded rows from their other
// inputs. Call it after changing a column's Span, as permutation importance does.
func (in *Inputs) FillTerms(rows []float32) {
	p := in.planned()
	if len(p.terms) == 0 && in.Contrasts == nil {
		return
	}
	for ; len(rows) >= p.width; rows = rows[p.width:] {
		dst := rows[p.starts[len(in.Columns)]:p.width]
		for i, term := range p.terms {
			dst[i] = rows[term.A] * rows[term.B]
		}
		if in.Contrasts != nil {
			in.Contrasts.fill(dst[len(p.terms):], rows, p.starts)
		}
	}
}
