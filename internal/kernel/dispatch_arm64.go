package kernel

func native() []*Set { return []*Set{{name: "neon", isa: neon, shape: shapeNEON}} }

func (*Set) tile(which int, a *tileArgs)   { tileNEON(which, a) }
func (*Set) sparse(which int, a *tileArgs) { sparseNEON(which, a) }
func (*Set) halves(which int, a *tileArgs) { halvesNEON(which, a) }
func (*Set) rowSum(which int, a *tileArgs) { rowSumNEON(which, a) }
func (*Set) prefetchRows(a *tileArgs)      { prefetchRowsNEON(a) }
func (*Set) burn(rounds int)               { burnNEON(&passArgs{rows: rounds}) }

func (s *Set) pass(which pass, a *passArgs) {
	if s.isa == neon {
		passNEON(int(which), a)
	} else {
		passPortable(which, a)
	}
}

func (s *Set) transpose(a *passArgs) {
	if s.isa == neon {
		transposeNEON(a)
	} else {
		transposePortable(a)
	}
}

// Pause tells the processor that the caller is spinning.
func Pause()

func (*Set) vectorTerms([]int32, []float32) (done, terms int) { return 0, 0 }
