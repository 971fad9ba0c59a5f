package infer

import (
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/notation"
)

// key returns a hash of a cell that is the same in every process, and for 1 and 1.0.
func key(c notation.Cell) uint64 {
	if c.Form == notation.Text {
		h := fnv.New64a()
		_, _ = h.Write([]byte(c.Text)) // it cannot fail
		return Mix(h.Sum64())
	}
	if notation.IsWhole(c.Value) && !c.Form.HasComma() {
		c.Form = notation.Typed
	}
	return Mix(Mix(math.Float64bits(c.Value)) + uint64(c.Form))
}

// Mix is SplitMix64's finaliser: a hash that is one to one.
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Distinct counts the rows of each distinct value of a column. Beyond Room values it
// keeps those with the least keys: a fair sample, whatever the order of the rows.
type Distinct struct {
	Room    int
	Values  map[uint64]Value // by key
	Cutoff  uint64           // the greatest key that is kept
	Numbers int              // how many distinct ones have been kept
	Repeats bool             // some value is on two rows
	Common  bool             // some text is on commonRows
}

// A Value is what is kept of a distinct value.
type Value struct {
	Rows     int
	Words    int32 // 0 in a plain number
	Unspaced int32 // characters of scripts that have no spaces
	Number   bool
}

// NewDistinct returns an empty count.
func NewDistinct(room int) *Distinct {
	return &Distinct{Room: room, Values: make(map[uint64]Value), Cutoff: math.MaxUint64}
}

// Add counts rows that hold a cell.
func (d *Distinct) Add(cell notation.Cell, rows int) {
	k, v := key(cell), Value{Rows: rows, Number: cell.Form != notation.Text}
	if !v.Number && (k <= d.Cutoff || rows >= commonRows) {
		v.Words, v.Number = 1+int32(strings.Count(cell.Text, " ")), notation.IsNumber(cell.Text)
		for _, r := range cell.Text {
			if notation.IsUnspaced(r) {
				v.Unspaced++
			}
		}
	}
	d.add(k, v)
}

func (d *Distinct) add(key uint64, v Value) {
	if key <= d.Cutoff {
		earlier, seen := d.Values[key]
		if v.Rows += earlier.Rows; v.Number && !seen {
			d.Numbers++
		}
		if d.Values[key] = v; len(d.Values) > d.Room+d.Room/2 {
			d.trim()
		}
	}
	d.Repeats = d.Repeats || v.Rows > 1
	d.Common = d.Common || v.Rows >= commonRows && v.Words > 0 && key != emptyKey
}

var emptyKey = key(notation.Cell{})

// Exact reports whether every value is kept.
func (d *Distinct) Exact() bool { return d.Cutoff == math.MaxUint64 }

func (d *Distinct) trim() {
	d.Cutoff = slices.Sorted(maps.Keys(d.Values))[d.Room-1]
	maps.DeleteFunc(d.Values, func(key uint64, _ Value) bool { return key > d.Cutoff })
}

// Merge adds the counts of other rows.
func (d *Distinct) Merge(other *Distinct) {
	d.Cutoff, d.Repeats, d.Common = min(d.Cutoff, other.Cutoff), d.Repeats || other.Repeats, d.Common || other.Common
	maps.DeleteFunc(d.Values, func(key uint64, _ Value) bool { return key > d.Cutoff })
	for key, v := range other.Values {
		d.add(key, v)
	}
}

// Needs reports whether further rows, with these statistics, could change a guess. Plain
// numbers cannot, once they are known to be neither an id nor a few categories.
func (d *Distinct) Needs(s *Stats) bool {
	unusual := s.count(plain, 0) < s.Rows() || d.Numbers <= fewLevels+1
	return unusual || !d.Repeats && s.count(fractionAsPoint, 0)+s.count(fractionAsComma, 0) == 0
}

// estimate returns the number of distinct values, and of the words in them all.
func (d *Distinct) estimate() (values, words int) {
	for _, v := range d.Values {
		words += int(v.Words)
	}
	scale := math.MaxUint64 / float64(d.Cutoff)
	return int(scale * float64(len(d.Values))), int(scale * float64(words))
}
