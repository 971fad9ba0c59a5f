package infer

import "github.com/mlp/mlp/internal/notation"

// findRole says what the default recipe can make of a column, once it is known whether any recipe can use it.
func (t *Table) findRole(column int, c *Column) {
	given, s := t.Given[column], t.Stats(column)
	switch {
	case given.Drop || s.Rows() < 2:
	case given.Kind == notation.KindText:
		c.Words, c.OnlyWords = true, true
	case c.Format.Kind == notation.KindCategory && given.Kind == "" && !t.isIndex(column, *c):
		d := t.evidence.Distinct(column)
		c.Words = holdsWords(d, s.Rows()-c.Missing) && (d.Repeats || !idName.MatchString(c.Name))
		distinct, _ := d.estimate()
		c.Optional = !c.Used && (c.Words || distinct > 1 && 2*distinct <= s.Rows())
	case c.Format.Kind == notation.KindNumber && given.Kind == "" && c.Used && c.Err == nil && namesThings.MatchString(c.Name):
		d := t.evidence.Distinct(column)
		c.Nominal = !s.census(c.Format).fractions && d.Repeats && d.Numbers > 2
	}
}

// holdsWords tells text from categories: by long cells that mostly differ, or by many
// different cells of more than a word. Two characters count as a word where there are no spaces.
func holdsWords(d *Distinct, filled int) bool {
	distinct, _ := d.estimate()
	words := 0.0
	for _, v := range d.Values {
		words += float64(max(v.Words, v.Unspaced/2)) / float64(len(d.Values))
	}
	return filled >= enoughToJudge && 2*distinct > filled && words >= freeTextWords || distinct > manyCategories && words >= 1.5
}

// holdsLongIDs reports whether a column names things by numbers that a float64 would round together.
func (t *Table) holdsLongIDs(column int) bool {
	low, high := t.Stats(column).with(number, 0).span(notation.Point)
	return max(-low, high) >= 1<<53 && namesThings.MatchString(t.ColumnName(column))
}
