package scan

import (
	"cmp"
	"hash/maphash"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/tabular"
)

// A tally has a column's moments, and what the sample has kept a row for.
type tally struct {
	Moments encode.Moments
	Format  tabular.Format // that the moments were read by
	Mixed   bool           // chunks were read in different ways, or as categories

	// What has been seen, and how many distinct values earn a row.
	numbers                 map[float64]bool
	texts                   map[uint64]bool // hashed, as they may be long
	shapes                  map[string]bool
	mostNumbers, mostTexts  int
	missing, fraction, late bool
}

// Encodings keep every category of up to 64, so one more shows that there are many.
const levels = 65

var textSeed = maphash.MakeSeed()

func newTally(mostNumbers, mostTexts int) tally {
	return tally{
		numbers: map[float64]bool{}, texts: map[uint64]bool{}, shapes: map[string]bool{},
		mostNumbers: mostNumbers, mostTexts: mostTexts,
	}
}

func (t *tally) merge(other *tally) {
	t.Moments.Merge(other.Moments)
	t.Mixed = t.Mixed || other.Mixed || !agree(t.Format, other.Format)
	t.Format = tabular.Format{
		Kind: cmp.Or(t.Format.Kind, other.Format.Kind), Decimal: cmp.Or(t.Format.Decimal, other.Format.Decimal),
		Dates: cmp.Or(t.Format.Dates, other.Format.Dates), Between: cmp.Or(t.Format.Between, other.Format.Between),
		Unit: cmp.Or(t.Format.Unit, other.Format.Unit), Clock: cmp.Or(t.Format.Clock, other.Format.Clock),
	}
}

func agree(a, b tabular.Format) bool {
	if a.Kind != "" && b.Kind != "" && (a.Unit != b.Unit || a.Clock != b.Clock) {
		return false
	}
	return cmp.Or(a.Kind, b.Kind) == cmp.Or(b.Kind, a.Kind) && cmp.Or(a.Dates, b.Dates) == cmp.Or(b.Dates, a.Dates) &&
		cmp.Or(a.Decimal, b.Decimal) == cmp.Or(b.Decimal, a.Decimal)
}

// add takes in a chunk's column, and marks the rows that show something new.
func (t *tally) add(c *tabular.Table, column int, values []float64, first []bool) {
	info := c.Kind(column)
	if info.Format.Kind != data.KindCategory && info.Err == nil {
		if read, err := c.Reader(column, info.Format); err == nil {
			read(values, 0)
			t.merge(&tally{Moments: encode.MomentsOf(values), Format: info.Format})
			t.markNumbers(values, info.Format, first)
			return
		}
	}
	t.Mixed = true
	names, codes := c.Categories(column, info.Format)
	next := int32(0) // codes are in order of appearance
	for row, code := range codes {
		if code == next {
			next++
			newText := remember(t.texts, maphash.String(textSeed, names[code]), t.mostTexts)
			newShape := remember(t.shapes, shape(names[code]), levels)
			first[row] = first[row] || newText || newShape
		}
	}
}

func (t *tally) markNumbers(values []float64, format tabular.Format, first []bool) {
	last, before := math.NaN(), math.NaN() // two known values spare a column of flags the map
	for row, x := range values {
		switch {
		case math.IsNaN(x):
			first[row], t.missing = first[row] || !t.missing, true
		case !t.fraction && x != math.Trunc(x):
			first[row], t.fraction = true, true
		case format.Dates != "" && !t.late && time.Unix(int64(x), 0).UTC().Day() > 12: // tells day from month
			first[row], t.late = true, true
		case len(t.numbers) < t.mostNumbers && x != last && x != before:
			first[row] = remember(t.numbers, x, t.mostNumbers) || first[row]
			last, before = x, last
		}
	}
}

// remember adds a key to a set that has room, and reports whether it is new there.
func remember[K comparable](set map[K]bool, key K, room int) bool {
	if len(set) >= room || set[key] {
		return false
	}
	set[key] = true
	return true
}

// shape reduces a text to what decides its kind: "0012.50 kg" gives "09.9 a".
func shape(text string) string {
	var s strings.Builder
	var last rune
	for i, r := range text {
		switch {
		case unicode.IsLetter(r):
			r = 'a'
		case unicode.IsDigit(r) && (r != '0' || i > 0):
			r = '9'
		}
		if r != last {
			s.WriteRune(r)
		}
		if s.Len() >= 12 {
			break
		}
		last = r
	}
	return s.String()
}
