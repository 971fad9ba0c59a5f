// Package infer makes every guess about a table: where its header is, which rows are
// totals, how each column is written, which are left out, the task, and what leaks.
//
// It holds no cells. The guesses are made on statistics (Stats, Distinct, Targets, Leak)
// that can be merged, so they are the same whether the rows come as one table, in chunks,
// in several files or on several ranks.
package infer

import (
	"cmp"
	"strconv"
	"sync"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// An Outline is what is known of a table apart from its rows.
type Outline struct {
	Name       string   // for messages
	Names      []string // nil if there is no header
	Given      []Given  // by column
	Options    Options
	Semicolons bool              // they part the cells, as is usual where commas are decimal
	Records    bool              // the rows are a program's values, not a file's cells
	Earlier    []notation.Format // by column, how the file's earlier chunks were read
}

// Given is what the header and the options say of a column.
type Given struct {
	Kind      notation.Kind
	Layout    string // of its dates
	Drop, Use bool
	Header    ColumnHeader
}

// A ColumnHeader is what a file says of a column, apart from its name.
type ColumnHeader struct {
	Stored   notation.Kind // if the file keeps types
	Unnamed  bool
	FromPath bool // it is a key=value folder
}

// PositionalName returns the name of a column that has none of its own.
func PositionalName(column int) string { return "column " + strconv.Itoa(column+1) }

// ColumnName returns a column's name: "price", or "column 3".
func (o *Outline) ColumnName(column int) string {
	if o.Names != nil {
		return o.Names[column]
	}
	return PositionalName(column)
}

// Label names a column in a message.
func (o *Outline) Label(column int) string { return message.Column(o.ColumnName(column)) }

// Argument names a column as the options take it.
func (o *Outline) Argument(column int) string {
	if name := o.ColumnName(column); name != PositionalName(column) {
		return name
	}
	return strconv.Itoa(column + 1)
}

// Evidence gives the statistics of a table's columns. Each is asked for only if a guess needs it.
type Evidence interface {
	Stats(column int) *Stats
	Distinct(column int) *Distinct
}

// A Table makes the guesses about one table, and remembers them. It is safe for many goroutines.
type Table struct {
	Outline
	evidence    Evidence
	columns     []memo
	commaLead   func() int  // decimal commas less decimal points, in all columns
	dottedDates func() bool // some column holds 31.01.2024
}

type memo struct {
	counted, described sync.Once
	written, stats     *Stats
	column             *Column
}

// NewTable returns the Table that judges by the evidence.
func NewTable(outline Outline, evidence Evidence) *Table {
	t := &Table{Outline: outline, evidence: evidence, columns: make([]memo, len(outline.Given))}
	t.commaLead, t.dottedDates = sync.OnceValue(t.countCommaLead), sync.OnceValue(t.hasDottedDates)
	return t
}

// Stats returns a column's statistics. If its numbers have one unit, they are counted as if they had none.
func (t *Table) Stats(column int) *Stats {
	m := &t.columns[column]
	m.counted.Do(func() {
		m.written = t.evidence.Stats(column)
		m.stats = m.written.withoutUnit()
	})
	return m.stats
}

// StatsAsWritten returns those that may be merged with others.
func (t *Table) StatsAsWritten(column int) *Stats {
	t.Stats(column)
	return t.columns[column].written
}

// A Column says how a column would be used in training, and why.
type Column struct {
	Name    string
	Format  notation.Format
	Used    bool             // false if it is left out
	Why     *message.Message // "150 numbers", "an id"
	Missing int              // cells with no value
	Err     error            // why it cannot be read without a further option

	// What only the default recipe makes use of. It takes an Optional column though that is
	// not Used, and its models do without one that is absent.
	Optional  bool
	Words     bool // the cells are text, with words to learn from
	OnlyWords bool // the user has said so, which holds for any recipe
	Nominal   bool // the numbers name things

	notice *message.Message
}

// Column returns all the guesses about a column.
func (t *Table) Column(column int) Column {
	m := &t.columns[column]
	m.described.Do(func() {
		c := t.Kind(column)
		why := t.whyLeftOut(column, c)
		c.Used, c.Why = why == nil, cmp.Or(why, c.Why)
		t.findRole(column, &c)
		m.column = &c
	})
	return *m.column
}
