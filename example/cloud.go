package example

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/mlp/mlp/data"
)

// A cloud is a rule for points in the plane. draw makes row i.
type cloud struct {
	rows int // by default
	draw func(random *rand.Rand, i int) (x1, x2 float64, class int)
}

func (c cloud) load(name string, rows int, seed uint64) (*data.Set, error) {
	rows = cmp.Or(rows, c.rows)
	// With the row count in the key, a small set is not the start of a larger one.
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(rows))
	random := rand.New(rand.NewChaCha8(key))
	x1, x2, y := make([]float64, rows), make([]float64, rows), make([]float64, rows)
	for {
		for i := range rows {
			var class int
			x1[i], x2[i], class = c.draw(random, i)
			y[i] = float64(class)
		}
		if spread(x1, x2) <= maxSpread {
			return classSet(name, data.Numbers("x1", x1), data.Numbers("x2", x2), data.Numbers("label", y))
		}
	}
}

// Gradient descent on a summed squared error diverges once rate·rows·spread
// passes 1: at 5, for the textbook's rate of 0.001 on 200 rows. The spread of five
// is 4 in the long run, and now and then a draw would be too wide.
const maxSpread = 4.8

// spread is the greatest mean square along any direction: the larger eigenvalue of XᵀX/n.
func spread(x1, x2 []float64) float64 {
	var a, b, c float64
	for i := range x1 {
		a, b, c = a+x1[i]*x1[i], b+x1[i]*x2[i], c+x2[i]*x2[i]
	}
	return ((a+c)/2 + math.Hypot((a-c)/2, b)) / float64(len(x1))
}

// round keeps four decimals, which hides the last bits in which processors differ.
func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// five has four wedges and the diagonal cross between them.
func five(random *rand.Rand, _ int) (x1, x2 float64, class int) {
	x1, x2 = round(2*random.NormFloat64()), round(2*random.NormFloat64())
	switch u, v := x1+x2, x1-x2; {
	case u >= 1 && v < -1:
		return x1, x2, 0
	case u >= 1 && v >= 1:
		return x1, x2, 1
	case u < -1 && v >= 1:
		return x1, x2, 2
	case u < -1 && v < -1:
		return x1, x2, 3
	}
	return x1, x2, 4
}

// spiral has three arms that each make one turn on the way out to radius 1.
func spiral(random *rand.Rand, i int) (x1, x2 float64, class int) {
	const arms = 3
	class = i % arms
	along := random.Float64()
	radius := 0.1 + 0.9*along
	sin, cos := math.Sincos(2 * math.Pi * (along + float64(class)/arms))
	return blur(random, radius*cos, 0.03), blur(random, radius*sin, 0.03), class
}

// moons has two half circles, each with an end inside the other.
func moons(random *rand.Rand, i int) (x1, x2 float64, class int) {
	x2, x1 = math.Sincos(math.Pi * random.Float64())
	if class = i % 2; class == 1 {
		x1, x2 = 1-x1, 0.5-x2
	}
	return blur(random, x1, 0.1), blur(random, x2, 0.1), class
}

// circles has a ring of radius 1 round one of radius ½.
func circles(random *rand.Rand, i int) (x1, x2 float64, class int) {
	class = i % 2
	radius := 1 - 0.5*float64(class)
	sin, cos := math.Sincos(2 * math.Pi * random.Float64())
	return blur(random, radius*cos, 0.08), blur(random, radius*sin, 0.08), class
}

func blur(random *rand.Rand, x, deviation float64) float64 {
	return round(x + deviation*random.NormFloat64())
}
