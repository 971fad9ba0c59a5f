package main

// burn emits a loop of twelve independent multiply-adds.
func burn(m machine) string {
	const rounds, sums = firstFree, 12
	name := "burn" + m.traits().name
	m.begin(name)
	m.loadArg(rounds, argRows)
	for v := range vec(sums + 1) {
		m.apply(opXor, v, []vec{v, v}, 0)
	}
	m.out().label("loop")
	for v := range vec(sums) {
		m.accumulate(v, sums, sums)
	}
	m.countDown(rounds, "loop")
	m.end()
	return name
}
