package main

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Offsets in kernel.amxArgs.
const (
	amxConfig = 8 * iota
	amxA
	amxAStrip
	amxB
	amxBStrip
	amxSteps
	amxRowStrips
	amxColumnBytes
	amxStart
	amxStartStride
	amxOut
	amxOutStride
	amxAheadStride
)

// See kernel.Packed for the cells. Each step of the depth takes one of each factor.
const (
	tileRowBytes  = 64
	tileBytes     = 16 * tileRowBytes
	cellBytes     = 2 * tileBytes
	amxPrefetches = 8 // in a step, which takes at least 64 cycles: about what the last-level cache can give
)

// A tmm is a tile register. The first four hold sums, then two hold A and two B.
type tmm int

func sumTile(i, j int) tmm { return tmm(2*i + j) }
func aTile(i int) tmm      { return tmm(4 + i) }
func bTile(j int) tmm      { return tmm(6 + j) }

// amxKernels returns the assembly for blocks of one or two tiles each way, and its declarations.
func amxKernels() (assembly, declarations string) {
	m := amx{newAVX512()}
	var decl, table text
	decl.line("func runAMX(which int, a *amxArgs) {\nswitch which {")
	var names []string
	for which := range 4 {
		names = append(names, m.kernel(1+which/2, 1+which%2))
		decl.line("case %d:\n%s(a)", which, names[which])
		table.line("DATA ·amxCode+%d(SB)/8, $·%s(SB)", 8*which, names[which])
	}
	decl.line("}\n}\n\n// amxCode points to each kernel's first instruction.\nvar amxCode [4]*byte\n")
	table.line("GLOBL ·amxCode(SB), NOPTR, $32")
	for _, name := range names {
		decl.line("//go:noescape\nfunc %s(a *amxArgs)\n", name)
	}
	return m.String() + "\n" + table.String(), decl.String()
}

// amx spells the tile instructions, which the assembler lacks, as bytes beside GNU's spelling.
type amx struct{ *x86 }

// kernel emits Out = Start + A·B, in blocks of so many tiles. A strip of B stays in the
// first-level cache while the strips of A stream past it, and the next is prefetched.
func (m amx) kernel(high, wide int) string {
	const (
		tileStride = constants + iota
		a
		b
		steps
		stride
		start
		out
		aStrip
		bStrip
		ahead
		rowStrips
		column // in bytes
	)
	// sums visits the tiles of sums in a matrix, and moves its pointer down past them.
	sums := func(pointer reg, strideArg int, visit func(tmm, address)) {
		m.loadArg(stride, strideArg)
		for i := range high {
			for j := range wide {
				visit(sumTile(i, j), address{base: pointer, index: stride, scale: 1, offset: j * tileRowBytes})
			}
			m.add(pointer, stride, 8)
			m.add(pointer, stride, 8)
		}
	}

	name := fmt.Sprintf("amx%dx%d", 16*high, 16*wide)
	m.begin(name)
	m.loadArg(a, amxConfig)
	m.configure(at(a, 0)) // in every call, since a goroutine may change threads between two
	m.set(tileStride, tileRowBytes)
	m.set(column, 0)
	m.loadArg(bStrip, amxB)

	m.label("columns")
	m.loadArg(start, amxStart)
	m.add(start, column, 1)
	m.loadArg(out, amxOut)
	m.add(out, column, 1)
	m.loadArg(aStrip, amxA)
	m.loadArg(rowStrips, amxRowStrips)
	m.move(ahead, bStrip)
	m.addArg(ahead, amxBStrip)

	m.label("rows")
	sums(start, amxStartStride, m.loadTile)
	m.move(a, aStrip)
	m.move(b, bStrip)
	m.loadArg(steps, amxSteps)

	m.label("depth")
	for i := range high {
		m.streamTile(aTile(i), address{base: a, index: tileStride, scale: 1, offset: i * tileBytes})
		for j := range wide {
			if i == 0 {
				m.loadTile(bTile(j), address{base: b, index: tileStride, scale: 2, offset: j * tileRowBytes})
			}
			m.multiplyTiles(sumTile(i, j), aTile(i), bTile(j))
		}
	}
	for range amxPrefetches {
		m.prefetch(at(ahead, 0), toSecondLevel)
		m.addArg(ahead, amxAheadStride)
	}
	m.addImmediate(a, cellBytes)
	m.addImmediate(b, cellBytes)
	m.countDown(steps, "depth")

	sums(out, amxOutStride, m.storeTile)
	m.addArg(aStrip, amxAStrip)
	m.countDown(rowStrips, "rows")
	m.addArg(bStrip, amxBStrip)
	m.addImmediate(column, wide*tileRowBytes)
	m.loadArg(stride, amxColumnBytes)
	m.jumpIfBelow(column, stride, "columns")
	m.release() // or the system would save 8 KiB at each switch of threads
	m.emit("RET")
	return name
}

// The values of VEX.pp.
const (
	noPrefix = iota
	prefix66
	prefixF3
	prefixF2
)

func (m amx) configure(a address) { m.inMemory(noPrefix, 0x49, 0, a, "ldtilecfg %s", m.gnu(a)) }

func (m amx) loadTile(t tmm, a address) {
	m.inMemory(prefixF2, 0x4b, t, a, "tileloadd %s, %%tmm%d", m.gnu(a), t)
}

// streamTile loads a tile that the first-level cache need not keep.
func (m amx) streamTile(t tmm, a address) {
	m.inMemory(prefix66, 0x4b, t, a, "tileloaddt1 %s, %%tmm%d", m.gnu(a), t)
}

func (m amx) storeTile(t tmm, a address) {
	m.inMemory(prefixF3, 0x4b, t, a, "tilestored %%tmm%d, %s", t, m.gnu(a))
}

func (m amx) multiplyTiles(sum, a, b tmm) {
	code := append(vex(prefixF3, 0, 0, b), 0x5c, byte(0xc0|sum<<3|a))
	m.bytes(code, "tdpbf16ps %%tmm%d, %%tmm%d, %%tmm%d", b, a, sum)
}

func (m amx) release() { m.bytes(append(vex(noPrefix, 0, 0, 0), 0x49, 0xc0), "tilerelease") }

// vex returns the prefix VEX.128.pp.0F38.W0, for registers of the given numbers.
func vex(pp, base, index int, second tmm) []byte {
	return []byte{0xc4, byte(0xe2 ^ index>>3<<6 ^ base>>3<<5), byte(int(^second&15)<<3 | pp)}
}

// inMemory emits an instruction with an operand in memory. The base must not be R12 or R13.
func (m amx) inMemory(pp int, opcode byte, t tmm, a address, format string, args ...any) {
	base, index := m.number(a.base), 0
	operand := []byte{byte(int(t)<<3 | base&7)}
	if a.scale != 0 {
		index = m.number(a.index)
		operand = []byte{byte(t<<3 | 4), byte(bits.TrailingZeros(uint(a.scale))<<6 | index&7<<3 | base&7)}
	}
	switch {
	case a.offset > 127:
		operand[0] |= 0x80
		operand = binary.LittleEndian.AppendUint32(operand, uint32(a.offset))
	case a.offset > 0:
		operand[0] |= 0x40
		operand = append(operand, byte(a.offset))
	}
	m.bytes(slices.Concat(vex(pp, base, index, 0), []byte{opcode}, operand), format, args...)
}

func (m amx) bytes(code []byte, format string, args ...any) {
	var spelt []string
	for _, b := range code {
		spelt = append(spelt, fmt.Sprintf("BYTE $%#02x", b))
	}
	m.emit("%s // %s", strings.Join(spelt, "; "), fmt.Sprintf(format, args...))
}

// number returns a register's number in an instruction.
func (m amx) number(r reg) int {
	return slices.Index(strings.Fields("AX CX DX BX SP BP SI DI R8 R9 R10 R11 R12 R13 R14"), m.r(r))
}

// gnu spells an address as GNU as does.
func (m amx) gnu(a address) string {
	name := func(r reg) string { return "%r" + strings.ToLower(strings.TrimPrefix(m.r(r), "R")) }
	if a.scale == 0 {
		return fmt.Sprintf("%d(%s)", a.offset, name(a.base))
	}
	return fmt.Sprintf("%d(%s,%s,%d)", a.offset, name(a.base), name(a.index), a.scale)
}
