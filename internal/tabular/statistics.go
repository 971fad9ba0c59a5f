package tabular

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// This file turns stored cells into the statistics that package infer judges by.

// Columns describes every column. It goes by all the rows of the file, even for a view of some.
func (t *Table) Columns() []infer.Column {
	columns := make([]infer.Column, t.Width())
	for i := range columns {
		columns[i] = t.Column(i)
	}
	return columns
}

var partOfAnArray = message.New("part of an array") //nolint:errname // it is no error

// Column describes one column.
func (t *Table) Column(column int) infer.Column {
	at := t.sourceColumn(column)
	if t.array != nil {
		return infer.Column{Name: t.columnName(at), Format: numbers, Used: true, Why: partOfAnArray}
	}
	return t.guesses.Column(at)
}

// Kind is Column without the guess at whether it is used, which takes longer.
func (t *Table) Kind(column int) infer.Column {
	if t.array != nil {
		return t.Column(column)
	}
	return t.guesses.Kind(t.sourceColumn(column))
}

// ownCells is the evidence of a table that holds all its rows.
type ownCells struct{ *Table }

func (t ownCells) Stats(column int) *infer.Stats {
	c, stats := &t.stored[column], new(infer.Stats)
	stats.Merge(&c.plain, 0)
	for row, next := 0, 0; next < c.texts.size(); row++ { // entries are in order of appearance
		if value, f := c.at(row); f == notation.Text && int(value) == next {
			stats.AddText(t.classifier, c.entry(next), int(c.texts.counts[next]), row)
			next++
		}
	}
	stats.Locate(t.Place)
	stats.Skips = t.outline.Options.Expect != nil || t.skips(column, notation.Point) && t.skips(column, notation.Comma)
	return stats
}

// skips reports whether a column's values fail to go up by one from row to row.
func (t *Table) skips(column int, mark notation.Decimal) bool {
	parser, last := notation.NewParser(Format{Decimal: mark}), 0.0
	for row := range t.Rows() {
		value := t.Value(row, column, &parser)
		if value == notation.Bad || row > 0 && value != last+1 {
			return true
		}
		last = value
	}
	return false
}

func (t ownCells) Distinct(column int) *infer.Distinct {
	d := infer.NewDistinct(infer.MaxClasses)
	t.countDistinct(d, column)
	if d.Repeats || d.Exact() {
		return d
	}
	// A sample of the values may miss a rare repeat. Those of texts are counted already.
	var values []float64
	for row := range t.height {
		if value, f := t.stored[column].at(row); f != notation.Text {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	d.Repeats = len(slices.Compact(values)) < len(values)
	return d
}

// countDistinct is for a table that is no view.
func (t *Table) countDistinct(d *infer.Distinct, column int) {
	c := &t.stored[column]
	for i, rows := range c.texts.counts {
		d.Add(TextCell(t.categoryName(c.entry(i))), int(rows))
	}
	var small [64]int // flags and ratings are spared the hashing
	for row := 0; row < t.height && len(c.plain.Groups) > 0; row++ {
		switch value, f := c.at(row); {
		case f == notation.Text:
		case f.Decimals() == 0 && value == float64(uint8(value)%64):
			small[int(value)]++
		default:
			d.Add(Cell{Value: value, Form: f}, 1)
		}
	}
	for value, rows := range small {
		if rows > 0 {
			d.Add(NumberCell(float64(value)), rows)
		}
	}
}

// countTargets adds rows of the target columns to their statistics, and returns their classes.
func (t *Table) countTargets(stats *infer.Targets) (classes infer.Coded) {
	if t.Width() > 1 {
		classes = t.countFlags(stats)
	} else if !stats.Full {
		classes, _ = t.coded(0)
	}
	sizes := make([]int, len(classes.Cells))
	for _, code := range classes.Codes {
		if code >= 0 {
			sizes[code]++
		}
	}
	for code, size := range sizes {
		stats.Count(classes.Cells[code], size)
	}
	return classes
}

// countFlags is countTargets for several columns, whose classes are the places of the 1s.
func (t *Table) countFlags(stats *infer.Targets) (classes infer.Coded) {
	sums, hot, err := t.sumRows(flags)
	if err != nil {
		stats.NotFlags = true
		sums, _, _ = t.sumRows(anyNumbers) // making a set reports an error
	}
	for _, sum := range sums {
		if math.IsNaN(sum) {
			stats.Lacking++
		} else if sum != 1 {
			stats.NotOneHot = true
		}
	}
	for column := range t.Width() {
		classes.Cells = append(classes.Cells, NumberCell(float64(column)))
	}
	classes.Codes = hot
	return classes
}

// readAll returns every column's values, or nil if they are not all numbers.
func (t *Table) readAll() (columns [][]float64) {
	for column := range t.Width() {
		own := t.Kind(column).Format
		values, err := t.ReadColumn(column, Format{Kind: notation.KindNumber, Unit: own.Unit, Clock: own.Clock})
		if err != nil {
			return nil
		}
		columns = append(columns, values)
	}
	return columns
}

// addLeak adds a column of inputs to the evidence on whether it gives the answers away.
func (t *Table) addLeak(leak *infer.Leak, column int, answers infer.Answers) {
	if !leak.NeedsCells() && !leak.NeedsValues() {
		return
	}
	format := t.Kind(column).Format
	var cells infer.Coded
	if leak.NeedsCells() && answers.Classes.Codes != nil {
		cells, _ = t.coded(column)
	}
	leak.AddCells(cells, format.Kind, answers)
	if format.Kind == notation.KindCategory { // as is a chunk in which every number is missing
		format.Kind = notation.KindNumber
	}
	if leak.NeedsValues() {
		values, _ := t.ReadColumn(column, format) // nil if they are not values
		leak.AddValues(values, answers)
	}
}
