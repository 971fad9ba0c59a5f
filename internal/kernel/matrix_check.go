package kernel

import "slices"

// agreesWithFloat32 takes a product through every kernel, role and finish. Its numbers are
// small and whole, so the answers are exact and must be equal.
func (u *MatrixUnit) agreesWithFloat32() bool {
	const side, depth = 3 * tileSide, 3 * tileSide // a strip and a half
	draw := func(seed uint32) (plain, transposed Matrix) {
		plain, transposed = Matrix{make([]float32, side*side), side}, Matrix{make([]float32, side*side), side}
		for i := range plain.Data {
			seed = seed*1664525 + 1013904223
			plain.Data[i] = float32(int32(seed) >> 26)
			transposed.Data[i%side*side+i/side] = plain.Data[i]
		}
		return plain, transposed
	}
	packed := func(role Role, m Matrix) Packed {
		p := NewPacked(role, side, side)
		u.Pack(p, 0, 0, m, side, side)
		return *p
	}
	a, aTransposed := draw(1)
	b, bTransposed := draw(2)
	start, gate := draw(3)
	for _, finish := range []Finish{Keep, Rectify, Gate, Scale} {
		got, want := make([]float32, side*side), make([]float32, side*side)
		p := Product{
			Rows: side, Columns: side, Depth: depth, A: a.Data, RowStride: side, DepthStride: 1,
			B: b, Start: start, Out: Matrix{want, side}, Gate: gate, Finish: finish,
		}
		packedA, packedB := packed(AsA, a), packed(AsB, b)
		if finish >= Gate {
			packedA, packedB = packed(TransposedAsA, aTransposed), packed(TransposedAsB, bTransposed)
			p.Start.Stride = 0 // as for biases
		}
		u.set.Multiply(&p)
		p.Out.Data = got
		if u.Multiply(&p, packedA, packedB); !slices.Equal(got, want) {
			return false
		}
	}
	return true
}
