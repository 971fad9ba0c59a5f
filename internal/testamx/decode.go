// Package testamx is a software model of a processor with AMX, for tests. It interprets the
// machine code of the kernels as it is linked into the program, and knows just the
// instructions that they use. It follows Intel's manual, and says nothing about speed.
//
// It panics where a processor would fault, at any access outside the memory that it is
// given, and if the code returns with the tiles still configured.
package testamx

import (
	"encoding/binary"
	"fmt"
	"unsafe"
)

const stackPointer = 4

// A processor is the state of one call.
type processor struct {
	code      *byte
	next      int // the offset of the next byte of code
	registers [16]uint64
	compared  int64 // stands for the flags: the last result, or the difference compared
	memory    [][]byte
	tiles     *tiles // nil until configured
}

// Run implements kernel.Interpreter.
func Run(code *byte, args []byte, memory ...[]float32) {
	p := &processor{code: code}
	for i := range p.registers {
		p.registers[i] = 0xdead << 48
	}
	stack := binary.LittleEndian.AppendUint64(make([]byte, 8), addressOf(args)) // above the return address
	p.memory, p.registers[stackPointer] = [][]byte{args, stack}, addressOf(stack)
	for _, values := range memory {
		p.memory = append(p.memory, unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values)))
	}
	for p.step() {
	}
	if p.tiles != nil {
		p.fault("the tiles are not released")
	}
}

func addressOf(block []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&block[0]))) }

func (p *processor) fault(format string, args ...any) {
	panic(fmt.Sprintf("testamx: before byte %d of the code: %s", p.next, fmt.Sprintf(format, args...)))
}

// bytesAt returns so many bytes of memory.
func (p *processor) bytesAt(address uint64, size int) []byte {
	for _, block := range p.memory {
		if offset := address - addressOf(block); offset < uint64(len(block)) && int(offset)+size <= len(block) {
			return block[offset:][:size]
		}
	}
	p.fault("the %d bytes at %#x are outside the operands", size, address)
	return nil
}

//go:nocheckptr
func (p *processor) fetch() int {
	p.next++
	return int(*(*byte)(unsafe.Add(unsafe.Pointer(p.code), p.next-1)))
}

// immediate fetches a signed number of so many bytes.
func (p *processor) immediate(size int) (value int64) {
	for i := range size {
		value |= int64(p.fetch()) << (8 * i)
	}
	return value << (64 - 8*size) >> (64 - 8*size)
}

// An operand is what a ModRM byte, and those that follow it, say.
type operand struct {
	reg, rm    int
	inMemory   bool
	hasIndex   bool
	base, step uint64 // the address is their sum; a tile's rows are a step apart
}

// operand takes the bits R, X and B that extend the numbers of registers.
func (p *processor) operand(rxb int) operand {
	modRM := p.fetch()
	mod, base := modRM>>6, modRM&7
	o := operand{reg: modRM>>3&7 | rxb&4<<1, rm: base | rxb&1<<3, inMemory: mod != 3}
	if !o.inMemory {
		return o
	}
	if base == 4 {
		sib := p.fetch()
		index := sib>>3&7 | rxb&2<<2
		if base, o.hasIndex = sib&7, index != stackPointer; o.hasIndex {
			o.step = p.registers[index] << (sib >> 6)
		}
	}
	if mod == 0 && base == 5 {
		p.fault("an address without a base")
	}
	o.base = p.registers[base|rxb&1<<3]
	if mod > 0 {
		o.base += uint64(p.immediate([]int{1: 1, 2: 4}[mod]))
	}
	return o
}

func (p *processor) value(o operand) uint64 {
	if o.inMemory {
		return binary.LittleEndian.Uint64(p.bytesAt(o.base+o.step, 8))
	}
	return p.registers[o.rm]
}

// target returns the register that an instruction changes, which must be one.
func (p *processor) target(o operand) *uint64 {
	if o.inMemory {
		p.fault("a store that is no tile's")
	}
	return &p.registers[o.rm]
}

func (p *processor) add(to *uint64, amount uint64) {
	*to += amount
	p.compared = int64(*to)
}

// step executes an instruction, and reports whether there is more to do.
func (p *processor) step() bool {
	opcode, rex := p.fetch(), 0
	if opcode>>4 == 4 {
		opcode, rex = p.fetch(), opcode
	}
	if opcode == 0x0f {
		opcode = 0x0f00 | p.fetch()
	}
	switch {
	case rex&8 != 0 && opcode == 0x05: // ADD to RAX
		p.add(&p.registers[0], uint64(p.immediate(4)))
	case rex&8 != 0:
		p.integerInstruction(opcode, p.operand(rex))
	case opcode == 0xc3: // RET
		return false
	case opcode == 0xc4 && rex == 0:
		p.tileInstruction()
	case opcode == 0x0f18: // PREFETCH, which may point anywhere
		p.operand(rex)
	case opcode>>4 == 7:
		p.jumpIf(opcode&15, p.immediate(1))
	case opcode>>4 == 0x0f8:
		p.jumpIf(opcode&15, p.immediate(4))
	default:
		p.fault("the opcode %#x is unknown", opcode)
	}
	return true
}

func (p *processor) jumpIf(condition int, distance int64) {
	const notEqual, less = 5, 12
	if condition != notEqual && condition != less {
		p.fault("the condition %d is unknown", condition)
	}
	if p.compared < 0 || p.compared > 0 && condition == notEqual {
		p.next += int(distance)
	}
}

// integerInstruction executes one on 64 bits.
func (p *processor) integerInstruction(opcode int, o operand) {
	switch reg := &p.registers[o.reg]; {
	case opcode == 0x8b: // MOV
		*reg = p.value(o)
	case opcode == 0x89:
		*p.target(o) = *reg
	case opcode == 0xc7 && o.reg == 0:
		*p.target(o) = uint64(p.immediate(4))
	case opcode == 0x8d: // LEA
		*reg = o.base + o.step
	case opcode == 0x03: // ADD
		p.add(reg, p.value(o))
	case opcode == 0x01:
		p.add(p.target(o), *reg)
	case opcode == 0x83 && o.reg == 0:
		p.add(p.target(o), uint64(p.immediate(1)))
	case opcode == 0x81 && o.reg == 0:
		p.add(p.target(o), uint64(p.immediate(4)))
	case opcode == 0xff && o.reg == 1: // DEC
		p.add(p.target(o), ^uint64(0))
	case opcode == 0x39: // CMP
		p.compared = int64(p.value(o) - *reg)
	default:
		p.fault("the 64-bit opcode %#x /%d is unknown", opcode, o.reg)
	}
}
