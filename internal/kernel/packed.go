package kernel

import "unsafe"

// PackedStrip is the side of a Packed cell. Blocks of a Packed start at its multiples.
const PackedStrip = 32

const (
	tileSide   = PackedStrip / 2
	cellValues = PackedStrip * tileSide
	// So many cells of B, 32 KiB, stay in a first-level cache of 48.
	blockSteps = 16
)

// A Role says which factor of a product a matrix is packed as.
type Role int

// The roles.
const (
	AsA Role = iota
	AsB
	TransposedAsA
	TransposedAsB
)

// A Packed is a factor of a MatrixUnit's products, in bfloat16. It is cut into strips of 32
// rows of A or columns of B, and these into cells of 32 terms. Term k of a cell shares a
// value with term k+16, as Pair leaves them, so a cell is two tiles: 32×16 values for A, and
// 16×32 for B.
//
// The cells lie in the order in which a product reads them: by blocks of 16 steps along
// the depth, then by strips, then by steps.
type Packed struct {
	data          []float32
	role          Role
	strips, steps int
	first         int // the strip that a product starts at
}

// NewPacked returns room for a matrix, before any transposing, of so many rows and columns.
func NewPacked(role Role, rows, columns int) *Packed {
	p := &Packed{role: role, strips: cells(rows), steps: cells(columns)}
	if p.pairsRows() {
		p.strips, p.steps = p.steps, p.strips
	}
	p.data = onALine(make([]float32, p.strips*p.steps*cellValues+tileSide))
	return p
}

func cells(n int) int { return (n + PackedStrip - 1) / PackedStrip }

// onALine drops the values before the first that starts a cache line.
func onALine(values []float32) []float32 {
	return values[-uintptr(unsafe.Pointer(&values[0]))%64/4:]
}

// pairsRows reports whether the depth runs down the rows of the matrix that is packed.
func (p *Packed) pairsRows() bool { return p.role == AsB || p.role == TransposedAsA }

// From returns the factor from a row of A, or a column of B, on.
func (p *Packed) From(index int) Packed {
	rest := *p
	rest.first += index / PackedStrip
	return rest
}

// stripValues returns how far apart the strips lie at a step.
func (p *Packed) stripValues(step int) int {
	return min(blockSteps, p.steps-step/blockSteps*blockSteps) * cellValues
}

// cell panics unless it exists: assembly checks no bounds.
func (p *Packed) cell(strip, step int) []float32 {
	if strip += p.first; strip >= p.strips || step >= p.steps {
		panic("kernel: a cell outside a packed matrix")
	}
	within := step % blockSteps
	return p.data[((step-within)*p.strips+within)*cellValues+strip*p.stripValues(step):][:cellValues]
}

var zeroRow [PackedStrip]float32

// Pack rounds a block of a matrix into dst. src is the block, and top and left are its place.
// rows and columns are multiples of 16; the terms that a last cell lacks become zeros.
func (u *MatrixUnit) Pack(dst *Packed, top, left int, src Matrix, rows, columns int) {
	var room [cellValues + tileSide]float32
	for i := 0; i < rows; i += PackedStrip {
		for j := 0; j < columns; j += PackedStrip {
			height, width := min(PackedStrip, rows-i), min(PackedStrip, columns-j)
			strip, step := (top+i)/PackedStrip, (left+j)/PackedStrip
			low, high := src.From(i, j), Matrix{Data: zeroRow[:]}
			stride, otherStride := tileSide, PackedStrip
			if dst.pairsRows() {
				if height > tileSide {
					high = low.From(tileSide, 0)
				}
				strip, step, height, stride, otherStride = step, strip, tileSide, otherStride, stride
			} else {
				if width > tileSide {
					high = low.From(0, tileSide)
				}
				width = tileSide
			}
			cell := dst.cell(strip, step)
			if dst.role < TransposedAsA {
				u.set.Pair(height, width, Matrix{cell, stride}, low, high)
				continue
			}
			pairs := Matrix{onALine(room[:]), stride}
			u.set.Pair(height, width, pairs, low, high)
			for row := 0; row < height; row += tileSide {
				u.set.Transpose(Matrix{cell[row:], otherStride}, pairs.From(row, 0), width)
			}
		}
	}
}
