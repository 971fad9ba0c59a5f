package testamx

import (
	"bytes"
	"encoding/binary"
	"math"
)

const mostRows, mostRowBytes = 16, 64

type tile struct {
	rows, rowBytes int
	values         [mostRows][mostRowBytes / 4]uint32
}

type tiles [8]tile

// The values of VEX.pp.
const (
	noPrefix = iota
	prefix66
	prefixF3
	prefixF2
)

// tileInstruction executes one whose first byte, that of a three-byte VEX prefix, has been fetched.
func (p *processor) tileInstruction() {
	first, second, opcode := p.fetch(), p.fetch(), p.fetch()
	prefix, vvvv, o := second&3, ^second>>3&15, p.operand(^first>>5&7)
	switch {
	case first&31 != 2 || second&0x84 != 0:
		p.fault("the prefix is not VEX.128.0F38.W0")
	case opcode == 0x5c && prefix == prefixF3 && !o.inMemory:
		p.multiply(p.tile(o.reg), p.tile(o.rm), p.tile(vvvv))
	case vvvv != 0:
		p.fault("the VEX opcode %#x with prefix %d and a second source is unknown", opcode, prefix)
	case opcode == 0x49 && prefix == noPrefix && o.reg == 0 && o.inMemory:
		p.configure(p.bytesAt(o.base+o.step, 64))
	case opcode == 0x49 && prefix == noPrefix && o.reg == 0 && o.rm == 0: // TILERELEASE
		p.tiles = nil
	case opcode == 0x4b && prefix != noPrefix && o.hasIndex:
		p.move(p.tile(o.reg), o, prefix == prefixF3)
	default:
		p.fault("the VEX opcode %#x with prefix %d is unknown", opcode, prefix)
	}
}

// configure is LDTILECFG.
func (p *processor) configure(config []byte) {
	const rowBytesAt, rowsAt = 16, 48
	zeros := func(part []byte) bool { return len(bytes.Trim(part, "\x00")) == 0 }
	if config[0] != 1 || !zeros(config[1:rowBytesAt]) || !zeros(config[32:rowsAt]) || !zeros(config[56:]) {
		p.fault("the configuration %x is not one of palette 1", config)
	}
	p.tiles = new(tiles)
	for i := range p.tiles {
		t := &p.tiles[i]
		t.rows, t.rowBytes = int(config[rowsAt+i]), int(binary.LittleEndian.Uint16(config[rowBytesAt+2*i:]))
		if t.rows > mostRows || t.rowBytes > mostRowBytes || (t.rows == 0) != (t.rowBytes == 0) {
			p.fault("tile %d cannot have %d rows of %d bytes", i, t.rows, t.rowBytes)
		}
	}
}

func (p *processor) tile(number int) *tile {
	if p.tiles == nil || number >= len(p.tiles) || p.tiles[number].rows == 0 || p.tiles[number].rowBytes%4 != 0 {
		p.fault("tile %d is not configured for use", number)
	}
	return &p.tiles[number]
}

// move is TILESTORED, or else TILELOADD and TILELOADDT1.
func (p *processor) move(t *tile, o operand, store bool) {
	for i := range t.rows {
		row := p.bytesAt(o.base+uint64(i)*o.step, t.rowBytes)
		for j := range t.rowBytes / 4 {
			if store {
				binary.LittleEndian.PutUint32(row[4*j:], t.values[i][j])
			} else {
				t.values[i][j] = binary.LittleEndian.Uint32(row[4*j:])
			}
		}
	}
}

// normal returns the number with these bits, or zero if that is subnormal.
func normal(bits uint32) float32 {
	if bits&0x7f800000 == 0 {
		bits &= 1 << 31
	}
	return math.Float32frombits(bits)
}

// multiply is TDPBF16PS. The pairs' low and high halves are summed apart, in float32, which
// holds each product exactly. Subnormal factors and results count as zero.
func (p *processor) multiply(sums, a, b *tile) {
	if sums == a || sums == b || a == b || sums.rows != a.rows || sums.rowBytes != b.rowBytes || a.rowBytes != 4*b.rows {
		p.fault("the tiles of a product do not fit each other")
	}
	var columns [mostRowBytes / 4][mostRows][2]float32
	for k := range b.rows {
		for j, pair := range b.values[k] {
			columns[j][k] = [2]float32{normal(pair << 16), normal(pair &^ 0xffff)}
		}
	}
	for i := range sums.rows {
		var row [mostRows][2]float32
		for k, pair := range a.values[i] {
			row[k] = [2]float32{normal(pair << 16), normal(pair &^ 0xffff)}
		}
		for j := range sums.rowBytes / 4 {
			var low, high float32
			column := &columns[j]
			for k := range row {
				low, high = low+row[k][0]*column[k][0], high+row[k][1]*column[k][1]
			}
			sum := normal(sums.values[i][j]) + normal(math.Float32bits(low+high))
			sums.values[i][j] = math.Float32bits(normal(math.Float32bits(sum)))
		}
	}
}
