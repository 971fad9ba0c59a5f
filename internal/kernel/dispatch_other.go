//go:build !amd64 && !arm64

package kernel

func native() []*Set { return nil }

// The portable set never reaches these.
func (*Set) tile(int, *tileArgs)    {}
func (*Set) sparse(int, *tileArgs)  {}
func (*Set) halves(int, *tileArgs)  {}
func (*Set) rowSum(int, *tileArgs)  {}
func (*Set) prefetchRows(*tileArgs) {}
func (*Set) burn(int)               {}

func (*Set) pass(which pass, a *passArgs) { passPortable(which, a) }
func (*Set) transpose(a *passArgs)        { transposePortable(a) }

// Pause tells the processor that the caller is spinning.
func Pause() {}

func (*Set) vectorTerms([]int32, []float32) (done, terms int) { return 0, 0 }
