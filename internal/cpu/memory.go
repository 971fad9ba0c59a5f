package cpu

import (
	"slices"
	"unsafe"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// line is the number of values in a cache line.
const line = 16

// aligned returns n zeros that start on a cache line and share none.
func aligned(n int) []float32 {
	block := make([]float32, n+2*line)
	skip := int(-uintptr(unsafe.Pointer(&block[0])) % (4 * line) / 4)
	return block[skip : skip+n : skip+n]
}

// strideFor puts long rows an odd number of cache lines apart, so that a column
// spreads over all the cache's sets.
func strideFor(columns int) int {
	if columns <= 4*line {
		return columns
	}
	return (ceilDiv(columns, line) | 1) * line
}

func newMatrix(rows, columns int) kernel.Matrix {
	return kernel.Matrix{Data: aligned(rows * strideFor(columns)), Stride: strideFor(columns)}
}

// panels is a matrix cut into strips of columns, each row-major and as wide as
// the kernel's tile, laid end to end. Weights stay in this form, so no product
// packs them. Both dimensions are padded with zeros to whole vectors.
type panels struct {
	data                 []float32
	height, width, panel int
	packed               *kernel.Packed // a copy for the matrix unit, or nil
}

func newPanels(k *kernel.Set, rows, columns int) panels {
	p := panels{height: k.Pad(rows), width: k.Pad(columns), panel: k.Panel()}
	p.data = aligned(p.height * p.width)
	return p
}

// strip returns the panel that starts at a column. Its stride is its width.
func (p *panels) strip(column int) kernel.Matrix {
	width := min(p.panel, p.width-column)
	return kernel.Matrix{Data: p.data[column*p.height:][:p.height*width], Stride: width}
}

// span returns where in data rows [top, bottom) of the panel at a column lie.
func (p *panels) span(top, bottom, column int) (from, to int) {
	width := min(p.panel, p.width-column)
	return column*p.height + top*width, column*p.height + bottom*width
}

// columns returns the panels from one column, which starts a panel, up to another.
func (p *panels) columns(from, to int) panels {
	return panels{data: p.data[from*p.height : to*p.height], height: p.height, width: to - from, panel: p.panel}
}

// exchange copies between the panels and a row-major matrix with so many columns.
func (p *panels) exchange(plain []float32, columns int, move func(plain, packed []float32)) {
	for j := 0; j < columns; j += p.panel {
		strip, width := p.strip(j), min(p.panel, columns-j)
		for i := range len(plain) / columns {
			move(plain[i*columns+j:][:width], strip.Data[i*strip.Stride:][:width])
		}
	}
}

func pack(plain, packed []float32)   { copy(packed, plain) }
func unpack(plain, packed []float32) { copy(plain, packed) }

// params has one number for each parameter of a network, laid out for the kernels.
type params struct {
	weights []panels
	biases  [][]float32 // all zero for a layer without
	scale   []float32
	// sparse is row-major with no padding, as the seam has it, so that it can lie in a
	// caller's slice. It is nil, and stands for zeros, until it is needed.
	sparse []float32
}

func newParams(k *kernel.Set, whole engine.Network) *params {
	p, n := &params{}, whole.Dense()
	for _, l := range n.Layers {
		p.weights = append(p.weights, newPanels(k, l.In, l.Out))
		p.biases = append(p.biases, aligned(k.Pad(l.Out)))
	}
	if n.InputScale {
		p.scale = aligned(k.Pad(n.Inputs()))
	}
	return p
}

// exchange copies between p and a flat slice in the seam's order, unless that is nil.
// It leaves out the sparse weights.
func (p *params) exchange(n engine.Network, flat []float32, move func(plain, packed []float32)) {
	if flat == nil {
		return
	}
	groups := engine.Split(n, flat)
	groups.Weights[0] = groups.Weights[0][:n.DenseInputs()*n.Layers[0].Out]
	for l, layer := range n.Layers {
		p.weights[l].exchange(groups.Weights[l], layer.Out, move)
		move(groups.Biases[l], p.biases[l])
	}
	move(groups.InputScale, p.scale)
}

// sparseWeights returns their part of a flat slice, which may be nil.
func sparseWeights(n engine.Network, flat []float32) []float32 {
	if flat == nil {
		return nil
	}
	return engine.Split(n, flat).SparseWeights
}

func (p *params) needSparse(n engine.Network) {
	if p.sparse == nil {
		p.sparse = aligned(n.SparseInputs * n.Layers[0].Out)
	}
}

// keepsSparseIn reports whether p's sparse weights are that very memory.
func (p *params) keepsSparseIn(block []float32) bool {
	return p.sparse != nil && &p.sparse[0] == &block[0]
}

// export writes all of p to a flat slice, unless that is nil.
func (p *params) export(n engine.Network, flat []float32) {
	p.exchange(n, flat, unpack)
	if block := sparseWeights(n, flat); block != nil && !p.keepsSparseIn(block) {
		clear(block[copy(block, p.sparse):])
	}
}

// restore reads all of p from a flat slice, unless that is nil.
func (p *params) restore(n engine.Network, flat []float32) {
	p.exchange(n, flat, pack)
	block := sparseWeights(n, flat)
	if block == nil || p.keepsSparseIn(block) {
		return
	}
	if p.sparse != nil || slices.ContainsFunc(block, func(x float32) bool { return x != 0 }) {
		p.needSparse(n)
		copy(p.sparse, block)
	}
}
