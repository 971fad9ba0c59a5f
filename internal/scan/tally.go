package scan

import (
	"cmp"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/tabular"
)

// A tally is what is known of one column from all its rows.
type tally struct {
	Moments encode.Moments
	Format  tabular.Format // that the moments were read by
	Mixed   bool           // chunks were read in different ways, or as categories
	Skips   bool           // the values do not go up by one from row to row

	// What a row has been kept for, and how many distinct values earn one.
	numbers                 map[float64]bool
	texts, shapes           map[string]bool
	mostNumbers, mostTexts  int
	missing, fraction, late bool
}

// Encodings keep every category of up to 64, so one more shows that there are many.
const levels = 65

func newTally(mostNumbers, mostTexts int) tally {
	return tally{
		numbers: map[float64]bool{}, texts: map[string]bool{}, shapes: map[string]bool{},
		mostNumbers: mostNumbers, mostTexts: mostTexts,
	}
}

func (t *tally) merge(other *tally) {
	t.Moments.Merge(other.Moments)
	t.Mixed, t.Skips = t.Mixed || other.Mixed || !agree(t.Format, other.Format), t.Skips || other.Skips
	t.Format = tabular.Format{
		Kind: cmp.Or(t.Format.Kind, other.Format.Kind), Decimal: cmp.Or(t.Format.Decimal, other.Format.Decimal),
		Dates: cmp.Or(t.Format.Dates, other.Format.Dates), Between: cmp.Or(t.Format.Between, other.Format.Between),
	}
}

func agree(a, b tabular.Format) bool {
	return cmp.Or(a.Kind, b.Kind) == cmp.Or(b.Kind, a.Kind) && cmp.Or(a.Dates, b.Dates) == cmp.Or(b.Dates, a.Dates) &&
		cmp.Or(a.Decimal, b.Decimal) == cmp.Or(b.Decimal, a.Decimal)
}

// add takes in a chunk's column, and marks the rows that show something new.
func (t *tally) add(c Chunk, column int, info tabular.ColumnInfo, values []float64, telling []bool) {
	if info.Format.Kind != data.KindCategory && info.Err == nil {
		if read, err := tabular.Of(c.Table).Reader(column, info.Format); err == nil {
			read(values, 0)
			t.merge(&tally{Moments: encode.MomentsOf(values), Format: info.Format, Skips: skips(values, c.stride)})
			t.markNumbers(values, info.Format, telling)
			return
		}
	}
	t.Mixed = true
	names, codes := tabular.Of(c.Table).Categories(column, info.Format)
	next := int32(0) // codes are in order of appearance
	for row, code := range codes {
		if code == next {
			next++
			newText, newShape := remember(t.texts, names[code], t.mostTexts), remember(t.shapes, shape(names[code]), levels)
			telling[row] = telling[row] || newText || newShape
		}
	}
}

func skips(values []float64, stride int) bool {
	for row, x := range values {
		if x != values[0]+float64(row*stride) {
			return true
		}
	}
	return false
}

func (t *tally) markNumbers(values []float64, format tabular.Format, telling []bool) {
	last, before := math.NaN(), math.NaN() // two known values spare a column of flags the map
	for row, x := range values {
		switch {
		case math.IsNaN(x):
			telling[row], t.missing = telling[row] || !t.missing, true
		case !t.fraction && x != math.Trunc(x):
			telling[row], t.fraction = true, true
		case format.Dates != "" && !t.late && time.Unix(int64(x), 0).UTC().Day() > 12: // tells day from month
			telling[row], t.late = true, true
		case len(t.numbers) < t.mostNumbers && x != last && x != before:
			telling[row] = remember(t.numbers, x, t.mostNumbers) || telling[row]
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
		if r != last && s.Len() < 12 {
			s.WriteRune(r)
		}
		last = r
	}
	return s.String()
}
