package engine

// Dropout masks are a hash of where a unit is, not a stream of random numbers,
// so every engine and every split of the work draws the same ones.

// The multipliers of the hash: the golden ratio, and MurmurHash3's finaliser.
const (
	UnitStride = 0x9e3779b9
	MixFirst   = 0x85ebca6b
	MixSecond  = 0xc2b2ae35
)

func mix(h uint32) uint32 {
	h = (h ^ h>>16) * MixFirst
	h = (h ^ h>>13) * MixSecond
	return h ^ h>>16
}

// LayerKey identifies a layer's outputs in a step.
func LayerKey(seed uint64, step, layer int) uint32 {
	h := mix(mix(uint32(seed>>32)+UnitStride) + uint32(seed))
	return mix(mix(h+uint32(step)*UnitStride) + uint32(layer))
}

// RowKey identifies the outputs for the row at a position in the batch.
func RowKey(layerKey uint32, position int) uint32 {
	return mix(layerKey + uint32(position)*UnitStride)
}

// DropBelow returns the 24-bit draw below which a unit is dropped.
func DropBelow(share float64) uint32 { return uint32(share * (1 << 24)) }

// Dropped reports whether a unit is set to zero. The others are divided by 1−share.
func Dropped(rowKey uint32, unit int, share float64) bool {
	return mix(rowKey+uint32(unit)*UnitStride)>>8 < DropBelow(share)
}
