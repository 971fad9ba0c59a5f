package main

import (
	"math"
	"slices"
)

// A pass is a formula applied to each row of up to seven matrices, its operands.
type pass struct {
	name string
	row  func(p *program)
}

// A program is a pass as straight-line code.
type program struct {
	setup, body []*value
	// The first `hoist` constants are loaded once, in setup; the rest at each use.
	hoist int
}

// A value is one instruction, and its result.
type value struct {
	p   *program
	op  opcode
	src []*value
	// detail is the constant's bits, the shift, or the operand's or scalar's number.
	detail uint32
}

// An input is a *value or a constant: a float64, an int meaning that number, or
// a uint32 meaning those bits.
type input any

func (p *program) value(x input) *value {
	switch x := x.(type) {
	case int:
		return p.value(float64(x))
	case float64:
		return p.fixed(opConstant, math.Float32bits(float32(x)))
	case uint32:
		return p.fixed(opConstant, x)
	}
	return x.(*value)
}

func (p *program) fixed(op opcode, detail uint32) *value {
	if i := slices.IndexFunc(p.setup, func(v *value) bool { return v.op == op && v.detail == detail }); i >= 0 {
		return p.setup[i]
	}
	if len(p.setup) == p.hoist {
		return p.emit(op, detail)
	}
	p.setup = append(p.setup, &value{p: p, op: op, detail: detail})
	return p.setup[len(p.setup)-1]
}

func (p *program) emit(op opcode, detail uint32, inputs ...input) *value {
	v := &value{p: p, op: op, detail: detail}
	for _, x := range inputs {
		v.src = append(v.src, p.value(x))
	}
	p.body = append(p.body, v)
	return v
}

func (p *program) scalar(i uint32) *value          { return p.fixed(opScalar, i) }
func (p *program) load(operand uint32) *value      { return p.emit(opLoad, operand) }
func (p *program) rowScalar(operand uint32) *value { return p.emit(opLoadRowScalar, operand) }

// variable returns a value that assign may change.
func (p *program) variable(start input) *value { return p.emit(opMove, 0, start) }

// columns runs body for each vector of the row.
func (p *program) columns(body func()) {
	p.emit(opBeginColumns, 0)
	body()
	p.emit(opEndColumns, 0)
}

func (v *value) store(operand uint32)          { v.p.emit(opStore, operand, v) }
func (v *value) storeRowScalar(operand uint32) { v.p.emit(opStoreRowScalar, operand, v) }
func (v *value) assign(x input)                { v.p.emit(opAssign, 0, v, x) }

func (v *value) add(x input) *value         { return v.p.emit(opAdd, 0, v, x) }
func (v *value) sub(x input) *value         { return v.p.emit(opSub, 0, v, x) }
func (v *value) mul(x input) *value         { return v.p.emit(opMul, 0, v, x) }
func (v *value) div(x input) *value         { return v.p.emit(opDiv, 0, v, x) }
func (v *value) from(x input) *value        { return v.p.emit(opSub, 0, x, v) }
func (v *value) into(x input) *value        { return v.p.emit(opDiv, 0, x, v) }
func (v *value) mulAdd(x, y input) *value   { return v.p.emit(opMulAdd, 0, v, x, y) }
func (v *value) atLeast(x input) *value     { return v.p.emit(opAtLeast, 0, v, x) }
func (v *value) atMost(x input) *value      { return v.p.emit(opAtMost, 0, v, x) }
func (v *value) sqrt() *value               { return v.p.emit(opSqrt, 0, v, -0.5, 1.5) }
func (v *value) flush() *value              { return v.p.emit(opFlush, 0, v, uint32(significantBits)) }
func (v *value) sumLanes() *value           { return v.p.emit(opSumLanes, 0, v) }
func (v *value) maxLanes() *value           { return v.p.emit(opMaxLanes, 0, v) }
func (v *value) toFloat() *value            { return v.p.emit(opToFloat, 0, v) }
func (v *value) and(x input) *value         { return v.p.emit(opAnd, 0, v, x) }
func (v *value) or(x input) *value          { return v.p.emit(opOr, 0, v, x) }
func (v *value) xor(x input) *value         { return v.p.emit(opXor, 0, v, x) }
func (v *value) addInt(x input) *value      { return v.p.emit(opAddInt, 0, v, x) }
func (v *value) mulInt(x input) *value      { return v.p.emit(opMulInt, 0, v, x) }
func (v *value) shiftLeft(n uint32) *value  { return v.p.emit(opShiftLeft, n, v) }
func (v *value) shiftRight(n uint32) *value { return v.p.emit(opShiftRight, n, v) }
func (v *value) negate() *value             { return v.xor(uint32(1 << 31)) }
func (v *value) minusAbs() *value           { return v.or(uint32(1 << 31)) }

// ifPositive gives yes where v > 0, and no elsewhere and for NaN.
func (v *value) ifPositive(yes, no input) *value { return v.p.emit(opIfLess, 0, 0, v, yes, no) }

// hasResult tells computations from stores and control.
func (v *value) hasResult() bool { return v.op < opStore }

// build runs a pass's formula, and drops what no store depends on.
func build(s pass, hoist int) *program {
	p := &program{hoist: hoist}
	s.row(p)
	needed := map[*value]bool{}
	for _, v := range slices.Backward(p.body) {
		if needed[v] || !v.hasResult() {
			needed[v] = true
			for _, src := range v.src {
				needed[src] = true
			}
		}
	}
	unused := func(v *value) bool { return !needed[v] }
	p.setup, p.body = slices.DeleteFunc(p.setup, unused), slices.DeleteFunc(p.body, unused)
	return p
}

// operands lists the operands that the program reads or writes.
func (p *program) operands() []int {
	var used []int
	for _, v := range p.body {
		if v.op >= opLoad && v.op <= opStoreRowScalar {
			used = append(used, int(v.detail))
		}
	}
	slices.Sort(used)
	return slices.Compact(used)
}
