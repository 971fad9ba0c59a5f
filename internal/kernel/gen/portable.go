package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mlp/mlp/internal/engine"
)

// portablePasses returns every pass as scalar Go, with the constants that
// number the passes on all machines.
func portablePasses() string {
	var t text
	t.line("import \"math\"\n\nconst (")
	for i, s := range passes() {
		t.line("%sPass pass = %d", s.name, i)
	}
	t.line(")\n\nvar lossPasses = map[string]pass{")
	for _, loss := range engine.AllLosses {
		t.line("%q: %sPass,", loss, lossPass(loss).name)
	}
	t.line("}\n\nfunc passPortable(which pass, a *passArgs) {\nswitch which {")
	for _, s := range passes() {
		t.line("case %sPass:\n%[1]sPortable(a)", s.name)
	}
	t.line("}\n}")
	for _, s := range passes() {
		p := build(s, 0)
		t.line("\nfunc %sPortable(a *passArgs) {\nfor i := range a.rows {", s.name)
		for _, i := range p.operands() {
			t.line("m%d := a.operands[%[1]d].row(i)", i)
		}
		names := goNames{}
		for _, v := range p.body {
			if statement := names.statement(v); statement != "" {
				t.line("%s", statement)
			}
		}
		t.line("}\n}")
	}
	return t.String()
}

// goNames holds the variable that each value went into.
type goNames map[*value]string

func isInteger(v *value) bool { return v.op >= opAnd && v.op <= opShiftRight }

func (n goNames) float(v *value) string {
	switch {
	case v.op == opConstant:
		return fmt.Sprint(math.Float32frombits(v.detail))
	case v.op == opScalar:
		return fmt.Sprintf("a.scalars[%d]", v.detail)
	case isInteger(v):
		return "math.Float32frombits(" + n[v] + ")"
	}
	return n[v]
}

func (n goNames) integer(v *value) string {
	switch {
	case v.op == opConstant:
		return fmt.Sprintf("%#x", v.detail)
	case isInteger(v):
		return n[v]
	}
	return "math.Float32bits(" + n.float(v) + ")"
}

// In these, $a to $d are the sources, $n the detail, and $v the result.
var goStatements = map[opcode]string{
	opMove: "var $v float32 = $a", opAdd: "$v := $a + $b", opSub: "$v := $a - $b", opMul: "$v := $a * $b", opDiv: "$v := $a / $b",
	opMulAdd: "$v := $a*$b + $c", opAtLeast: "$v := max($a, $b)", opAtMost: "$v := min($a, $b)",
	opSqrt: "$v := float32(math.Sqrt(float64($a)))", opIfLess: "$v := ifLess($a, $b, $c, $d)", opFlush: "$v := flush($a, Floor($b))",
	opSumLanes: "$v := $a", opMaxLanes: "$v := $a", opToFloat: "$v := float32(int32($a))",
	opAnd: "$v := $a & $b", opOr: "$v := $a | $b", opXor: "$v := $a ^ $b", opAddInt: "$v := $a + $b", opMulInt: "$v := $a * $b",
	opShiftLeft: "$v := $a << $n", opShiftRight: "$v := $a >> $n",
	opLoad: "$v := m$n[j]", opLoadRowScalar: "$v := m$n[0]", opStore: "m$n[j] = $a", opStoreRowScalar: "m$n[0] = $a",
	opAssign: "$a = $b", opBeginColumns: "for j := range a.columns {", opEndColumns: "}",
}

func (n goNames) statement(v *value) string {
	if goStatements[v.op] == "" {
		return ""
	}
	n[v] = fmt.Sprint("v", len(n))
	pairs := []string{"$v", n[v], "$n", fmt.Sprint(v.detail)}
	for i, src := range v.src {
		spelt := n.float(src)
		if isInteger(v) || v.op == opToFloat || v.op == opFlush && i == 1 {
			spelt = n.integer(src)
		}
		pairs = append(pairs, "$"+"abcd"[i:i+1], spelt)
	}
	return strings.NewReplacer(pairs...).Replace(goStatements[v.op])
}
