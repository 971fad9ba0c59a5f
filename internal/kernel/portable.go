package kernel

import "math"

var shapePortable = shape{lanes: 4, panel: 16}

func ifLess(a, b, yes, no float32) float32 {
	if a < b {
		return yes
	}
	return no
}

// multiplyPortable works on 2×4 sums at a time. An odd last row is computed twice.
func multiplyPortable(p *Product) {
	for i := 0; i < p.Rows; i += 2 {
		next := min(i+1, p.Rows-1)
		for j := 0; j < p.Columns; j += 4 {
			upper, lower := [4]float32(p.Start.row(i)[j:]), [4]float32(p.Start.row(next)[j:])
			if p.Paired {
				p.accumulatePairs(&upper, p.A[i*p.RowStride:], p.B.Data[j:])
				p.accumulatePairs(&lower, p.A[next*p.RowStride:], p.B.Data[j:])
			} else {
				p.accumulate(&upper, &lower, p.A[i*p.RowStride:], p.A[next*p.RowStride:], p.B.Data[j:])
			}
			p.store(i, j, upper)
			p.store(next, j, lower)
		}
	}
}

func (p *Product) accumulate(upper, lower *[4]float32, x, y, b []float32) {
	u0, u1, u2, u3 := upper[0], upper[1], upper[2], upper[3]
	l0, l1, l2, l3 := lower[0], lower[1], lower[2], lower[3]
	depthStride, bStride := p.DepthStride, p.B.Stride
	for k := range p.Depth {
		s, t, w := x[k*depthStride], y[k*depthStride], (*[4]float32)(b[k*bStride:])
		u0, l0 = u0+s*w[0], l0+t*w[0]
		u1, l1 = u1+s*w[1], l1+t*w[1]
		u2, l2 = u2+s*w[2], l2+t*w[2]
		u3, l3 = u3+s*w[3], l3+t*w[3]
	}
	*upper, *lower = [4]float32{u0, u1, u2, u3}, [4]float32{l0, l1, l2, l3}
}

// accumulatePairs states what VDPBF16PS does, so that code built on it can be
// tested on any processor.
func (p *Product) accumulatePairs(sums *[4]float32, x, b []float32) {
	for k := range p.Depth {
		for j := range sums {
			s, w := math.Float32bits(x[k*p.DepthStride]), math.Float32bits(b[k*p.B.Stride+j])
			sums[j] += math.Float32frombits(s&0xffff0000) * math.Float32frombits(w&0xffff0000)
			sums[j] += math.Float32frombits(s<<16) * math.Float32frombits(w<<16)
		}
	}
}

func (p *Product) store(i, j int, sums [4]float32) {
	for n, sum := range sums {
		switch p.Finish {
		case Rectify:
			sum = max(sum, 0)
		case Gate:
			sum = ifLess(0, p.Gate.row(i)[j+n], sum, 0)
		case Scale:
			sum = flush(sum*p.Gate.row(i)[j+n], Tiny)
		}
		p.Out.row(i)[j+n] = sum
	}
}

func multiplyRowPortable(out, start, x []float32, terms []int32, panel []float32, finish Finish) {
	copy(out, start)
	for _, k := range terms {
		factor := x[k]
		for j, w := range panel[int(k)*len(out):][:len(out)] {
			out[j] += factor * w
		}
	}
	if finish == Rectify {
		for j := range out {
			out[j] = max(out[j], 0)
		}
	}
}

func (s *Set) multiplyHalvesPortable(out, start, x []float32, first, second []int32, w []float32, height int, finish Finish) {
	var rest [len(zeroRow)]float32
	s.MultiplyRow(out, start, x, first, w, height, Keep)
	s.MultiplyRow(rest[:len(out)], zeroRow[:], x, second, w, height, Keep)
	for j := range out {
		if out[j] += rest[j]; finish == Rectify {
			out[j] = max(out[j], 0)
		}
	}
}

func sumRowsPortable(out, start []float32, m Matrix, indices []int32, factors []float32) {
	copy(out, start[:len(out)])
	for i, index := range indices {
		factor := factors[i]
		for j, x := range m.row(int(index))[:len(out)] {
			out[j] += factor * x
		}
	}
}

func transposePortable(a *passArgs) {
	for i := range a.rows {
		for j, x := range a.operands[1].row(i)[:a.columns] {
			a.operands[0].row(j)[i] = x
		}
	}
}
