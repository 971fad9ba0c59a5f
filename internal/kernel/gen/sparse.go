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
