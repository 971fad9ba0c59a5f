package main

import (
	"fmt"
	"math/bits"
)

// neon spells arm64. Go's assembler lacks most vector float instructions, so
// those are emitted as words, each with its standard spelling beside it.
type neon struct{ listing }

func newNEON() *neon { return &neon{} }

func (*neon) traits() traits {
	heights := [][]int{{}, {12, 8, 4, 2, 1}, {12, 8, 4, 2, 1}, {8, 4, 2, 1}, {6, 5, 4, 3, 2, 1}}
	return traits{name: "NEON", arch: "arm64", lanes: 4, vectors: 30, heights: heights, unroll: 2}
}

const (
	neonTemporary reg = 15
	neonScratch   vec = 30
)

func (m *neon) word(code uint32, format string, args ...any) {
	m.emit("WORD $%#08x // %s", code, fmt.Sprintf(format, args...))
}

func (m *neon) begin(name string) {
	m.line("\nTEXT ·%s(SB), NOSPLIT, $0-8", name)
	m.emit("MOVD a+0(FP), R%d", args)
}

func (m *neon) end()                          { m.emit("RET") }
func (m *neon) loadArg(r reg, offset int)     { m.emit("MOVD %d(R%d), R%d", offset, args, r) }
func (m *neon) loadIndex(r, from reg)         { m.emit("MOVWU (R%d), R%d", from, r) }
func (m *neon) loadConstants()                { m.emit("MOVD $constants<>(SB), R%d", constants) }
func (m *neon) move(dst, src reg)             { m.emit("MOVD R%d, R%d", src, dst) }
func (m *neon) set(r reg, value int)          { m.emit("MOVD $%d, R%d", value, r) }
func (m *neon) addImmediate(r reg, value int) { m.emit("ADD $%d, R%d", value, r) }
func (m *neon) multiply(dst, src reg)         { m.emit("MUL R%d, R%d", src, dst) }
func (m *neon) jump(label string)             { m.emit("B %s", label) }
func (m *neon) countDown(r reg, label string) { m.emit("SUBS $1, R%d\n\tBNE %s", r, label) }

func (m *neon) add(dst, src reg, scale int) { m.sum(dst, dst, src, scale) }

func (m *neon) addArg(r reg, offset int) {
	m.loadArg(neonTemporary, offset)
	m.add(r, neonTemporary, 1)
}

func (m *neon) sum(dst, base, index reg, scale int) {
	m.emit("ADD R%d<<%d, R%d, R%d", index, bits.TrailingZeros(uint(scale)), base, dst)
}

func (m *neon) jumpIf(r reg, condition string, value int, label string) {
	m.emit("CMP $%d, R%d\n\tB%s %s", value, r, condition, label)
}

func (m *neon) jumpIfBelow(r, limit reg, label string) {
	m.emit("CMP R%d, R%d\n\tBLT %s", limit, r, label)
}

// flat rewrites an address as base + offset.
func (m *neon) flat(a address) address {
	if a.scale == 0 {
		return a
	}
	m.sum(neonTemporary, a.base, a.index, a.scale)
	return at(neonTemporary, a.offset)
}

func (m *neon) prefetch(a address, why intent) {
	a = m.flat(a)
	m.emit("PRFM %d(R%d), %s", a.offset, a.base, []string{"PLDL1KEEP", "PLDL2KEEP", "PSTL2KEEP"}[why])
}

func (m *neon) multiples(stride reg, _ []reg) func(reg, int) address {
	times := []reg{0, stride, 19, 20, 21, 22}
	for i := 2; i < len(times); i++ {
		m.sum(times[i], times[i-1], stride, 1)
	}
	return func(base reg, i int) address { return address{base: base, index: times[i], scale: min(i, 1)} }
}

// access loads or stores a register of 4 ("s") or 16 ("q") bytes.
func (m *neon) access(name, kind string, v vec, a address) {
	code, size := uint32(0xbc000000), 4
	if kind == "q" {
		code, size = 0x3c800000, 16
	}
	if name == "ldr" {
		code |= 1 << 22
	}
	code |= uint32(v)
	if a.scale == 1 && a.offset == 0 {
		m.word(code|0x206800|uint32(a.index)<<16|uint32(a.base)<<5, "%s %s%d, [x%d, x%d]", name, kind, v, a.base, a.index)
		return
	}
	a = m.flat(a)
	m.word(code|1<<24|uint32(a.offset/size)<<10|uint32(a.base)<<5, "%s %s%d, [x%d, #%d]", name, kind, v, a.base, a.offset)
}

func (m *neon) load(v vec, a address)            { m.access("ldr", "q", v, a) }
func (m *neon) store(v vec, a address)           { m.access("str", "q", v, a) }
func (m *neon) storeFirst(v vec, a address)      { m.access("str", "s", v, a) }
func (m *neon) loadFactor(v vec, a address)      { m.access("ldr", "s", v, a) }
func (m *neon) loadQuad(v vec, _ int, a address) { m.load(v, a) }

func (m *neon) broadcast(v vec, a address) {
	m.loadFactor(v, a)
	m.emit("VDUP V%d.S[0], V%d.S4", v, v)
}

func (m *neon) accumulate(sum, b, factor vec) {
	m.word(0x4f801000|uint32(factor)<<16|uint32(b)<<5|uint32(sum), "fmla v%d.4s, v%d.4s, v%d.s[0]", sum, b, factor)
}

type neonInstruction struct {
	name, lanes string
	code        uint32
}

var (
	neonBinary = map[opcode]neonInstruction{
		opAdd: {"fadd", "4s", 0x4e20d400}, opSub: {"fsub", "4s", 0x4ea0d400},
		opMul: {"fmul", "4s", 0x6e20dc00}, opDiv: {"fdiv", "4s", 0x6e20fc00},
		opAtLeast: {"fmax", "4s", 0x4e20f400}, opAtMost: {"fmin", "4s", 0x4ea0f400},
		opAnd: {"and", "16b", 0x4e201c00}, opOr: {"orr", "16b", 0x4ea01c00}, opXor: {"eor", "16b", 0x6e201c00},
		opAddInt: {"add", "4s", 0x4ea08400}, opMulInt: {"mul", "4s", 0x4ea09c00},
		opZipLow: {"zip1", "4s", 0x4e803800}, opZipHigh: {"zip2", "4s", 0x4e807800},
		opPairsLow: {"zip1", "2d", 0x4ec03800}, opPairsHigh: {"zip2", "2d", 0x4ec07800},
		opSumLanes: {"faddp", "4s", 0x6e20d400}, opMaxLanes: {"fmaxp", "4s", 0x6e20f400},
	}
	neonMulAdd   = neonInstruction{"fmla", "4s", 0x4e20cc00}
	neonGreater  = neonInstruction{"fcmgt", "4s", 0x6ea0e400}
	neonSelect   = neonInstruction{"bsl", "16b", 0x6e601c00}
	neonTestBits = neonInstruction{"cmtst", "4s", 0x4ea08c00}
)

func (m *neon) op(in neonInstruction, dst, a, b vec) {
	m.word(in.code|uint32(b)<<16|uint32(a)<<5|uint32(dst), "%[1]s v%[3]d.%[2]s, v%[4]d.%[2]s, v%[5]d.%[2]s", in.name, in.lanes, dst, a, b)
}

func (m *neon) copy(dst, src vec) {
	if dst != src {
		m.emit("VMOV V%d.B16, V%d.B16", src, dst)
	}
}

func (m *neon) apply(op opcode, dst vec, src []vec, shift int) {
	operands := uint32(src[0])<<5 | uint32(dst)
	switch op {
	case opMove:
		m.copy(dst, src[0])
	case opMulAdd:
		sum := dst
		if dst == src[0] || dst == src[1] {
			sum = neonScratch
		}
		m.copy(sum, src[2])
		m.op(neonMulAdd, sum, src[0], src[1])
		m.copy(dst, sum)
	case opSqrt:
		m.word(0x6ea1f800|operands, "fsqrt v%d.4s, v%d.4s", dst, src[0])
	case opToFloat:
		m.word(0x4e21d800|operands, "scvtf v%d.4s, v%d.4s", dst, src[0])
	case opIfLess:
		m.op(neonGreater, neonScratch, src[1], src[0])
		m.op(neonSelect, neonScratch, src[2], src[3])
		m.copy(dst, neonScratch)
	case opFlush:
		m.op(neonTestBits, neonScratch, src[0], src[1])
		m.op(neonBinary[opAnd], dst, src[0], neonScratch)
	case opSumLanes, opMaxLanes:
		m.op(neonBinary[op], dst, src[0], src[0])
		m.op(neonBinary[op], dst, dst, dst)
	case opShiftLeft:
		m.emit("VSHL $%d, V%d.S4, V%d.S4", shift, src[0], dst)
	case opShiftRight:
		m.emit("VUSHR $%d, V%d.S4, V%d.S4", shift, src[0], dst)
	default:
		m.op(neonBinary[op], dst, src[0], src[1])
	}
}
