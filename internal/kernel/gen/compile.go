package main

import (
	"fmt"
	"log"
	"slices"
)

// Offsets in kernel.passArgs.
const (
	argRows     = 0
	argColumns  = 8
	argScalars  = 16
	argOperands = 48
)

func operandData(i int) int   { return argOperands + 32*i }
func operandStride(i int) int { return operandData(i) + 24 }

// compile emits a pass, keeping as many constants in registers as fit, and
// returns its name.
func compile(m machine, s pass) string {
	for hoist := m.traits().vectors; hoist >= 0; hoist-- {
		p := build(s, hoist)
		if places, ok := allocate(p, m.traits().vectors); ok {
			name := s.name + m.traits().name
			emitPass(m, name, p, places)
			return name
		}
	}
	log.Fatalf("%s needs more registers than %s has", s.name, m.traits().name)
	return ""
}

// lastUses gives, for each value, the position in the body after which it is
// dead. What a loop uses from outside lives until that loop ends.
func lastUses(p *program) map[*value]int {
	last := map[*value]int{}
	begin := 0
	for i, v := range p.body {
		for _, src := range v.src {
			last[src] = i
		}
		switch v.op {
		case opBeginColumns:
			begin = i
		case opEndColumns:
			for _, outer := range p.body[:begin] {
				if last[outer] > begin {
					last[outer] = i
				}
			}
		}
	}
	for _, v := range p.setup {
		last[v] = len(p.body)
	}
	return last
}

// allocate gives each value a register, reusing a dying source's where it can.
func allocate(p *program, registers int) (map[*value]vec, bool) {
	last, places := lastUses(p), map[*value]vec{}
	holders := make([]*value, registers)
	for i, v := range slices.Concat(p.setup, p.body) {
		if !v.hasResult() {
			continue
		}
		dead := func(held *value) bool { return held == nil || last[held] <= i-len(p.setup) }
		place := slices.IndexFunc(holders, dead)
		for _, src := range v.src {
			if dead(src) {
				place = int(places[src])
			}
		}
		if place < 0 {
			return nil, false
		}
		holders[place], places[v] = v, vec(place)
	}
	return places, true
}

func emitPass(m machine, name string, p *program, places map[*value]vec) {
	const (
		rows = firstFree + iota
		rowBytes
		column
		firstOperand
	)
	loops := 0
	emit := func(v *value) {
		var src []vec
		for _, s := range v.src {
			src = append(src, places[s])
		}
		cell := address{base: firstOperand + reg(v.detail), index: column, scale: 1}
		switch v.op {
		case opConstant:
			m.broadcast(places[v], m.out().constant(v.detail))
		case opScalar:
			m.broadcast(places[v], at(args, argScalars+4*int(v.detail)))
		case opLoad:
			m.load(places[v], cell)
		case opLoadRowScalar:
			m.broadcast(places[v], at(cell.base, 0))
		case opStore:
			m.store(src[0], cell)
		case opStoreRowScalar:
			m.storeFirst(src[0], at(cell.base, 0))
		case opAssign:
			m.apply(opMove, src[0], src[1:], 0)
		case opBeginColumns:
			loops++
			m.set(column, 0)
			m.out().label(fmt.Sprint("columns", loops))
		case opEndColumns:
			m.addImmediate(column, m.traits().bytes())
			m.jumpIfBelow(column, rowBytes, fmt.Sprint("columns", loops))
		default:
			m.apply(v.op, places[v], src, int(v.detail))
		}
	}

	m.begin(name)
	m.loadConstants()
	m.loadArg(rows, argRows)
	m.loadArg(column, argColumns)
	m.set(rowBytes, 0)
	m.add(rowBytes, column, 4)
	for _, i := range p.operands() {
		m.loadArg(firstOperand+reg(i), operandData(i))
	}
	for _, v := range p.setup {
		emit(v)
	}
	m.out().label("row")
	for _, v := range p.body {
		emit(v)
	}
	for _, i := range p.operands() {
		m.loadArg(column, operandStride(i))
		m.add(firstOperand+reg(i), column, 4)
	}
	m.countDown(rows, "row")
	m.end()
}
