package main

// transpose emits the kernel that turns a strip of operand 1, as tall as a
// vector is wide, into columns of operand 0. It takes four source columns at a
// time: the loads do the moves between groups of lanes, and shuffles the rest.
func transpose(m machine) string {
	const (
		dst = firstFree + iota
		dstStride
		src
		srcStride
		row
		columns
	)
	name := "transpose" + m.traits().name
	m.begin(name)
	m.loadArg(dst, operandData(0))
	m.loadArg(dstStride, operandStride(0))
	m.loadArg(src, operandData(1))
	m.loadArg(srcStride, operandStride(1))
	m.loadArg(columns, argColumns)
	m.out().label("loop")
	m.move(row, src)
	for i := range m.traits().lanes {
		m.loadQuad(vec(i%4), i/4, at(row, 0))
		m.add(row, srcStride, 4)
	}
	m.apply(opZipLow, 4, []vec{0, 1}, 0)
	m.apply(opZipLow, 5, []vec{2, 3}, 0)
	m.apply(opZipHigh, 6, []vec{0, 1}, 0)
	m.apply(opZipHigh, 7, []vec{2, 3}, 0)
	for j := range vec(4) {
		m.apply([]opcode{opPairsLow, opPairsHigh}[j%2], j, []vec{4 + j/2*2, 5 + j/2*2}, 0)
		m.store(j, at(dst, 0))
		m.add(dst, dstStride, 4)
	}
	m.addImmediate(src, 16)
	m.addImmediate(columns, -4)
	m.jumpIf(columns, "GE", 1, "loop")
	m.end()
	return name
}
