package gpu

import "structs"

// These are the structures of kernels/model.cuh, which explains them.

// An address is in the card's memory; 0 is none.
type address uint64

const (
	optimizerSGD = iota
	optimizerNesterov
	optimizerAdam
)

const (
	pieceContinues = 1 << iota
	pieceCompletes
	pieceUpdates
	pieceMeasures
)

// sharedFloats is the size of a block's shared memory.
const sharedFloats = 12 * 1024

type piece struct {
	_                                                       structs.HostLayout
	first, rows, position, number, flags                    int32
	firstTouched, touched                                   int32
	dropBelow                                               uint32
	dropScale, rowFactor, rate, keep, adamFirst, adamSecond float32
}

type run struct {
	_ structs.HostLayout
	source
	order, pieces, sums, gradient address
	sparse                        sparseRows
	touched                       address
	byInput                       sparseRows
	deltas                        address
	count, next                   int32
	_                             piece
}

type source struct {
	_                                structs.HostLayout
	inputs, targets, weights, labels address
}

type sparseRows struct {
	_                       structs.HostLayout
	starts, indices, values address
}

type layer struct {
	_                                structs.HostLayout
	in, out, inStride, outStride     int32
	bias, activation, number, hidden int32
	afterSparse                      int32
	w, x, below, y, delta            int32
	firstTile                        int32
	rate, biasRate                   float32
}

type model struct {
	_                                       structs.HostLayout
	arena, run, layers, losses              address
	seed                                    uint64
	depth, groups, scale                    int32
	stateSize, arenaSize                    int32
	loss, optimizer                         int32
	targetScale, targetShift, lossParameter float32
	l2, beta1, beta2, epsilon               float32
}

type launch struct {
	_     structs.HostLayout
	model model
	layer layer
}
