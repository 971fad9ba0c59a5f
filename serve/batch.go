package serve

import (
	"golang.org/x/text/unicode/norm"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/tabular"
)

// A batch gathers rows of values and predicts them. A lone row stays a record, which
// is the quick way; a second one starts a table.
type batch struct {
	call    *call
	model   *served
	options *data.Options // nil unless the request sets some
	row     []any         // the next row, in the order of the model's columns
	rows    int

	absentAsMissing  bool
	strayKeysNoticed bool

	order       []int  // the column of each value in a JSON array, or −1; nil for the model's order
	shortened   bool   // order is that of the required columns
	strayHeader string // see envelope

	first   map[string]any
	builder *tabular.Builder
	cells   []tabular.Cell
	scratch model.RowScratch // for a lone row
}

// emptied returns a batch that has only this one's room.
func (b *batch) emptied() batch {
	clear(b.row)
	clear(b.first)
	return batch{row: b.row[:0], first: b.first, scratch: b.scratch}
}

func (b *batch) start(c *call, options *data.Options) {
	b.call, b.model, b.options = c, c.model, options
	b.row = append(b.row[:0], make([]any, len(b.model.columns))...)
	if b.first == nil {
		b.first = map[string]any{}
	}
}

// add takes b.row as the next row.
func (b *batch) add() error {
	const rowsPerYield = 16
	if b.rows++; b.rows%rowsPerYield == 0 {
		b.call.yield()
	}
	if err := b.model.checkRows(b.rows); err != nil {
		return err
	}
	for i, value := range b.row {
		if text, ok := value.(string); ok && !norm.NFC.IsNormalString(text) {
			b.row[i] = norm.NFC.String(text) // as a CSV file's are
		}
	}
	if b.rows == 1 {
		for i, name := range b.model.columns {
			b.first[name] = b.row[i]
		}
		return nil
	}
	if err := b.startTable(); err != nil {
		return err
	}
	return b.addToTable(b.rows, func(column int) any { return b.row[column] })
}

func (b *batch) startTable() error {
	if b.builder != nil {
		return nil
	}
	var options data.Options
	if b.options != nil {
		options = *b.options
	}
	b.builder, b.cells = tabular.NewBuilder(rowsName, infer.Options(options)), make([]tabular.Cell, len(b.row))
	if err := b.builder.SetNames(b.model.columns); err != nil || b.rows == 0 {
		return err
	}
	return b.addToTable(1, func(column int) any { return b.first[b.model.columns[column]] })
}

// rowsName is what messages call the rows of JSON and of tensors: "record:3".
const rowsName = "record"

func recordPlace(number int) message.Place { return message.Place{File: rowsName, Line: number} }

func inRecord(number int, err error) error { return message.New("%v", err).At(recordPlace(number)) }

func (b *batch) addToTable(number int, value func(column int) any) (err error) {
	for i := range b.cells {
		if b.cells[i], err = b.model.Inputs.Columns[i].Cell(value(i)); err != nil {
			return inRecord(number, err)
		}
	}
	return b.builder.Add(number, b.cells)
}

// predict gives the batch's rows their logits.
func (b *batch) predict() error {
	a := &b.call.answer
	if b.rows == 1 && b.options == nil {
		if logits, ok := b.model.ForwardOrdinary(&b.scratch, b.first); ok {
			a.logits, a.rows = append(a.logits, logits), 1
			return nil
		}
	}
	if err := b.startTable(); err != nil {
		return err
	}
	table, err := b.builder.Table()
	if err == nil {
		err = b.call.forward((*data.Table)(table))
	}
	a.surprises.ByPosition = false // the table is ours, and its columns are the model's
	return err
}
