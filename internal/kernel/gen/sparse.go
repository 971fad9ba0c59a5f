package main

import "fmt"

// sparseVectors is the width of the widest one-row kernel: enough independent
// sums to hide the latency of a multiply-add.
const sparseVectors = 8

// sparseRows emits the kernels for one row that visit only the listed k. Their
// names are indexed by width in vectors; the widest spans several panels.
func sparseRows(m machine) []string {
	const (
		a = constants + iota
		indices
		count
		k
		bStride
		panelStride
		firstPanel
	)
	perPanel, size := len(m.traits().heights)-1, m.traits().bytes()
	names := make([]string, sparseVectors+1)
	for vectors := 1; vectors <= sparseVectors; vectors++ {
		if vectors > perPanel && vectors < sparseVectors {
			continue
		}
		names[vectors] = fmt.Sprintf("sparse%d%s", vectors*m.traits().lanes, m.traits().name)
		t := tile{m, 1, vectors}
		m.begin(names[vectors])
		t.each(argStart, argStartStride, t.load)
		m.loadArg(a, argA)
		m.loadArg(indices, argIndices)
		m.loadArg(count, argDepth)
		m.loadArg(bStride, argBStride)
		m.loadArg(panelStride, argPanelStride)
		m.loadArg(firstPanel, argB)
		for p := firstPanel + 1; p < firstPanel+reg(vectors/perPanel); p++ {
			m.move(p, p-1)
			m.add(p, panelStride, 1)
		}
		m.jumpIf(count, "LT", 1, "finish")
		m.out().label("loop")
		m.loadIndex(k, indices)
		m.loadFactor(t.spare(0), address{base: a, index: k, scale: 4})
		m.multiply(k, bStride)
		for j := range vectors {
			m.load(t.spare(1), address{base: firstPanel + reg(j/perPanel), index: k, scale: 1, offset: j % perPanel * size})
			m.accumulate(t.sum(0, j), t.spare(1), t.spare(0))
		}
		m.addImmediate(indices, 4)
		m.countDown(count, "loop")
		t.finish(finishReLU)
		m.end()
	}
	return names
}

// halvedRows emits sparseRows' kernels for narrow rows, with the terms in two lists, one after
// the other. Each list has sums of its own, so two multiply-adds are under way at once.
// Their names are indexed by width in vectors.
func halvedRows(m machine) []string {
	const mostColumns, mostVectors = 32, sparseVectors / 2 // see kernel.Set.Halves
	perPanel := len(m.traits().heights) - 1
	names := make([]string, mostVectors+1)
	for vectors := 1; vectors <= min(mostVectors, mostColumns/m.traits().lanes); vectors++ {
		if vectors <= perPanel || vectors%perPanel == 0 {
			names[vectors] = halvedRow(m, vectors, perPanel)
		}
	}
	return names
}

func halvedRow(m machine, vectors, perPanel int) string {
	const (
		a       = constants + iota
		indices // and the second list's
		_
		count // likewise
		_
		k
		bStride
		panel // and the second panel
	)
	name, t := fmt.Sprintf("halves%d%s", vectors*m.traits().lanes, m.traits().name), tile{m, 2, vectors}
	first := tile{m, 1, vectors}
	term := func(list reg) {
		m.loadIndex(k, indices+list)
		m.loadFactor(t.spare(0), address{base: a, index: k, scale: 4})
		m.multiply(k, bStride)
		for j := range vectors {
			m.load(t.spare(1), address{base: panel + reg(j/perPanel), index: k, scale: 1, offset: j % perPanel * m.traits().bytes()})
			m.accumulate(t.sum(int(list), j), t.spare(1), t.spare(0))
		}
		m.addImmediate(indices+list, 4)
	}

	m.begin(name)
	first.each(argStart, argStartStride, m.load)
	for j := range vectors {
		m.apply(opXor, t.sum(1, j), []vec{t.sum(0, j), t.sum(0, j)}, 0)
	}
	m.loadArg(a, argA)
	m.loadArg(indices, argIndices)
	m.loadArg(count, argDepth)
	m.loadArg(count+1, argSecondDepth)
	m.move(indices+1, indices)
	m.add(indices+1, count, 4)
	m.loadArg(bStride, argBStride)
	m.loadArg(panel, argB)
	m.move(panel+1, panel)
	m.addArg(panel+1, argPanelStride)

	m.jumpIf(count, "LT", 1, "second")
	m.out().label("both")
	m.jumpIf(count+1, "LT", 1, "first")
	term(0)
	term(1)
	m.addImmediate(count+1, -1)
	m.countDown(count, "both")
	m.out().label("second")
	m.jumpIf(count+1, "LT", 1, "add")
	term(1)
	m.addImmediate(count+1, -1)
	m.jump("second")
	m.out().label("first")
	term(0)
	m.countDown(count, "first")

	m.out().label("add")
	for j := range vectors {
		m.apply(opAdd, t.sum(0, j), []vec{t.sum(0, j), t.sum(1, j)}, 0)
	}
	first.finish(finishReLU)
	m.end()
	return name
}

// rowSums emits the kernels for start + Σ a[i]·B[indices[i]], where B is row-major.
// Their names are indexed by width in vectors.
func rowSums(m machine) []string {
	const (
		a = constants + iota
		indices
		count
		row
		b
		bStride
	)
	names := make([]string, sparseVectors+1)
	for vectors := 1; vectors <= sparseVectors; vectors++ {
		names[vectors] = fmt.Sprintf("rowSum%d%s", vectors*m.traits().lanes, m.traits().name)
		t := tile{m, 1, vectors}
		m.begin(names[vectors])
		t.each(argStart, argStartStride, t.load)
		m.loadArg(a, argA)
		m.loadArg(indices, argIndices)
		m.loadArg(count, argDepth)
		m.loadArg(b, argB)
		m.loadArg(bStride, argBStride)
		m.out().label("loop")
		m.loadIndex(row, indices)
		m.multiply(row, bStride)
		m.add(row, b, 1)
		m.loadFactor(t.spare(0), at(a, 0))
		for j := range vectors {
			m.load(t.spare(1), at(row, j*m.traits().bytes()))
			m.accumulate(t.sum(0, j), t.spare(1), t.spare(0))
		}
		m.addImmediate(a, 4)
		m.addImmediate(indices, 4)
		m.countDown(count, "loop")
		t.each(argOut, argOutStride, t.store)
		m.end()
	}
	return names
}

// prefetchRows emits the kernel that draws rows B[indices[i]] into cache.
func prefetchRows(m machine) string {
	const (
		indices = firstFree + iota
		count
		row
		end
		b
		bStride
	)
	const cacheLine = 64
	name := "prefetchRows" + m.traits().name
	m.begin(name)
	m.loadArg(indices, argIndices)
	m.loadArg(count, argDepth)
	m.loadArg(b, argB)
	m.loadArg(bStride, argBStride)
	m.out().label("row")
	m.loadIndex(row, indices)
	m.multiply(row, bStride)
	m.add(row, b, 1)
	m.move(end, row)
	m.add(end, bStride, 1)
	m.out().label("line")
	m.prefetch(at(row, 0), toSecondLevel)
	m.addImmediate(row, cacheLine)
	m.jumpIfBelow(row, end, "line")
	m.addImmediate(end, -1) // a row that starts within a line reaches one more
	m.prefetch(at(end, 0), toSecondLevel)
	m.addImmediate(indices, 4)
	m.countDown(count, "row")
	m.end()
	return name
}
