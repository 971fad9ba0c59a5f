package cpu

import (
	"runtime"
	"sync"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/team"
)

// A Predictor runs trained networks of one shape, and averages their last
// layers' outputs. It is safe for concurrent use.
type Predictor struct {
	k       *kernel.Set
	layers  []layer
	members []*params
	mask    []float32

	widest, blockRows int
	work              int // multiply-adds in a row
	scratch           sync.Pool
}

// An Encoder turns rows of its Width into a network's inputs.
type Encoder struct {
	Width  int
	Encode func(inputs, rows []float32) // nil if the rows are the inputs
	// Identity says that Encode changes only NaN, so rows with none can skip it.
	Identity bool
}

// scratch is what one goroutine needs to take a block of rows through.
type scratch struct {
	inputs []float32
	values [2][]float32 // layers read one and write the other
	mean   []float32    // over the members
	terms  []int32
}

// NewPredictor takes each member's parameters, for a network with no input scale.
func NewPredictor(k *kernel.Set, n engine.Network, members [][]float32) *Predictor {
	p := &Predictor{k: k, layers: newLayers(k, n), mask: k.Mask(n.Outputs()), work: n.Size() * len(members)}
	for _, flat := range members {
		packed := newParams(k, n)
		packed.exchange(n, flat, pack)
		p.members = append(p.members, packed)
	}
	for _, l := range p.layers {
		p.widest = max(p.widest, strideFor(l.width))
	}
	p.blockRows = max(1, min(96, 1<<18/max(p.widest, n.Inputs())))
	p.scratch.New = func() any {
		return &scratch{
			inputs: aligned(p.blockRows * n.Inputs()),
			values: [2][]float32{aligned(p.blockRows * p.widest), aligned(p.blockRows * p.widest)},
			mean:   aligned(p.blockRows * strideFor(len(p.mask))),
			terms:  make([]int32, max(p.widest, n.Inputs())),
		}
	}
	return p
}

// A request is one call's work, as a job whose tasks are blocks of rows.
type request struct {
	*Predictor
	Encoder
	link      engine.Link
	out, rows []float32
	count     int
	blocks    int
}

// crew is the one team that large requests share. A request that finds it busy
// runs on its own goroutine: the cores are then in use anyway.
var crew struct {
	sync.Mutex
	team    *team.Team
	bounds  []int
	request request
}

// Predict writes a row of out for each of rows. The lengths must agree.
func (p *Predictor) Predict(out, rows []float32, encoder Encoder, link engine.Link) {
	r := request{Predictor: p, Encoder: encoder, link: link, out: out, rows: rows, count: len(rows) / encoder.Width}
	r.blocks = ceilDiv(r.count, p.blockRows)
	// Helpers may have to be woken, so each must find more work than in training.
	useful := int(min(float64(r.count)*float64(p.work)/(4*workPerThread), float64(r.count/4)))
	if useful < 2 || !crew.TryLock() {
		for block := range r.blocks {
			r.Do(0, block)
		}
		return
	}
	defer crew.Unlock()
	if crew.team == nil {
		crew.team, crew.bounds = team.New(runtime.NumCPU()), make([]int, runtime.NumCPU()+1)
	}
	threads := min(useful, runtime.GOMAXPROCS(0), crew.team.Size())
	r.blocks = threads * ceilDiv(r.blocks, threads)
	crew.request = r
	crew.team.Run(&crew.request, team.Even(crew.bounds, r.blocks, threads))
	crew.request = request{}
}

// Do implements team.Job.
func (r *request) Do(_, block int) {
	from, to := r.count*block/r.blocks, r.count*(block+1)/r.blocks
	if from == to {
		return
	}
	in, outputs := r.layers[0].In, r.layers[len(r.layers)-1].Out
	s := r.scratch.Get().(*scratch)
	inputs, following := r.rows[from*r.Width:to*r.Width], r.rows[to*r.Width:]
	if r.Encode != nil && (!r.Identity || !r.k.Finite(inputs)) {
		r.Encode(s.inputs[:(to-from)*in], inputs)
		inputs = s.inputs
	}
	var y kernel.Matrix
	for m, member := range r.members {
		if to-from == 1 {
			y = r.forwardRow(s, member, inputs[:in])
		} else {
			y = r.forward(s, member, to-from, kernel.Matrix{Data: inputs, Stride: in}, following)
		}
		if len(r.members) > 1 {
			y.Data = average(s.mean, y.Data[:(to-from-1)*y.Stride+len(r.mask)], m)
		}
	}
	r.k.Link(r.link, to-from, y, r.mask)
	for i := range to - from {
		copy(r.out[(from+i)*outputs:][:outputs], y.Data[i*y.Stride:])
	}
	r.scratch.Put(s)
}

// average folds values into mean, which is the mean of so many others.
func average(mean, values []float32, others int) []float32 {
	if others == 0 {
		copy(mean, values)
		return mean
	}
	share := 1 / float32(others+1)
	for j, v := range values {
		mean[j] += (v - mean[j]) * share
	}
	return mean
}

func (p *Predictor) forward(s *scratch, member *params, rows int, x kernel.Matrix, following []float32) kernel.Matrix {
	for l := range p.layers {
		y, next := kernel.Matrix{Data: s.values[l%2], Stride: strideFor(p.layers[l].width)}, following
		if l+1 < len(p.layers) {
			next = member.weights[l+1].data
		}
		p.layers[l].forward(p.k, rows, x, &member.weights[l], member.biases[l], y, kernel.Matrix{}, next)
		x = y
	}
	return x
}

// forwardRow is bound by reading the weights, so it skips those of inputs that
// are zero: half of them after a ReLU. The sums are the same.
func (p *Predictor) forwardRow(s *scratch, member *params, x []float32) kernel.Matrix {
	for i := range p.layers {
		l, w := &p.layers[i], &member.weights[i]
		y, finish := s.values[i%2][:l.width], kernel.Keep
		if l.rectified {
			finish = kernel.Rectify
		}
		p.k.MultiplyRow(y, member.biases[i], x, p.k.Terms(s.terms, x[:l.In]), w.data, w.height, finish)
		if !l.rectified && !l.linear {
			p.k.Activate(l.activate, 1, l.width, kernel.Matrix{Data: y}, kernel.Matrix{})
		}
		x = y
	}
	return kernel.Matrix{Data: x}
}
