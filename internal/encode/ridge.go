package encode

import (
	"slices"

	"github.com/mlp/mlp/internal/kernel"
)

// A ridge solves so many regressions on one sparse matrix A at once, each with its own row
// weights D: (AᵀDA + λI)·w = AᵀD·t.
type ridge struct {
	kernel        *kernel.Set
	rows, columns sparseMatrix // A and Aᵀ
	width         int          // the number of regressions
}

// solve takes rows×width weights and targets, and returns columns×width, by conjugate gradients.
func (r *ridge) solve(weights, targets []float32) []float32 {
	const lambda, iterations = 2, 10
	back := func(byRow []float32) []float32 {
		for i, weight := range weights {
			byRow[i] *= weight
		}
		return r.columns.times(r.kernel, byRow, r.width)
	}
	residual := back(targets)
	solution, direction, squares := make([]float32, len(residual)), slices.Clone(residual), r.dots(residual, residual)
	for range iterations {
		image := back(r.rows.times(r.kernel, direction, r.width))
		for i, d := range direction {
			image[i] += lambda * d
		}
		steps := ratios(squares, r.dots(direction, image))
		for from := 0; from < len(solution); from += r.width {
			for j, step := range steps {
				solution[from+j] += step * direction[from+j]
				residual[from+j] -= step * image[from+j]
			}
		}
		next := r.dots(residual, residual)
		turns := ratios(next, squares)
		for from := 0; from < len(solution); from += r.width {
			for j, turn := range turns {
				direction[from+j] = residual[from+j] + turn*direction[from+j]
			}
		}
		squares = next
	}
	return solution
}

// dots returns the dot product of a and b in each regression.
func (r *ridge) dots(a, b []float32) []float64 {
	sums := make([]float64, r.width)
	for from := 0; from < len(a); from += r.width {
		for j := range sums {
			sums[j] += float64(a[from+j]) * float64(b[from+j])
		}
	}
	return sums
}

// ratios gives 0 for a regression that is already solved.
func ratios(above, below []float64) []float32 {
	quotients := make([]float32, len(above))
	for j := range above {
		if below[j] > 1e-30 {
			quotients[j] = float32(above[j] / below[j])
		}
	}
	return quotients
}

// A sparseMatrix has row i's non-zeros at starts[i] ≤ j < starts[i+1].
type sparseMatrix struct {
	starts  []int
	indices []int32
	values  []float32
}

func (m *sparseMatrix) add(indices []int32, values []float32) {
	m.indices, m.values = append(m.indices, indices...), append(m.values, values...)
	m.starts = append(m.starts, len(m.values))
}

func (m *sparseMatrix) transposed(columns int) sparseMatrix {
	t := sparseMatrix{make([]int, columns+1), make([]int32, len(m.indices)), make([]float32, len(m.values))}
	for _, column := range m.indices {
		t.starts[column+1]++
	}
	for column := range columns {
		t.starts[column+1] += t.starts[column]
	}
	next := slices.Clone(t.starts)
	for row := range len(m.starts) - 1 {
		for j := m.starts[row]; j < m.starts[row+1]; j++ {
			to := &next[m.indices[j]]
			t.indices[*to], t.values[*to] = int32(row), m.values[j]
			*to++
		}
	}
	return t
}

// times returns the product with a dense matrix that is so wide.
func (m *sparseMatrix) times(k *kernel.Set, dense []float32, width int) []float32 {
	product, zeros := make([]float32, (len(m.starts)-1)*width), make([]float32, width)
	for row := range len(m.starts) - 1 {
		from, to := m.starts[row], m.starts[row+1]
		k.SumRows(product[row*width:][:width], zeros, kernel.Matrix{Data: dense, Stride: width}, m.indices[from:to], m.values[from:to])
	}
	return product
}
