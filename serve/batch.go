package serve

import (
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/tabular"
)

// A batch gathers rows of values and predicts them. A lone row stays a record, which
// is the quick way; a second one starts a table.
type batch struct {
	model   *served
	options *data.Options // nil unless the request sets some
	row     []any         // the next row, in the order of the model's columns
	rows    int

	order       []int  // the column of each value in a JSON array, or −1; nil for the model's order
	strayHeader string // see envelope

	first   map[string]any
	builder *tabular.Builder
	cells   []tabular.Cell
	lone    [1]mlp.Prediction
}

// emptied returns a batch that has only this one's room.
func (b *batch) emptied() batch {
	clear(b.row)
	clear(b.first)
	return batch{row: b.row[:0], first: b.first}
}

func (b *batch) start(m *served, options *data.Options) {
	b.model, b.options, b.row = m, options, append(b.row[:0], make([]any, len(m.columns))...)
	if b.first == nil {
		b.first = map[string]any{}
	}
}

// checkRows refuses a request whose rows, or their answers, are too many.
func (m *served) checkRows(rows int) error {
	if rows > maxRows {
		return tooLarge.because("there are more rows than the limit of 100,000; send them in several requests")
	}
	if most := maxOutputs / m.Outputs(); rows > most {
		return tooLarge.because("the answer would pass the limit of 10,000,000 values; send this model at most %d rows at a time", most)
	}
	if most := max(1, maxAnswer/m.rowBytes); rows > most {
		return tooLarge.because("the answer would pass the limit of 256 MiB; send this model at most %d rows at a time", most)
	}
	return nil
}

// mostColumns bounds a row's width, since two bytes of a request, "1,", would become
// some hundreds of memory as a column.
func (m *served) mostColumns() int { return max(len(m.columns), m.inputs.FileColumns) + spareColumns }

func (m *served) tooWide() error {
	return tooLarge.because("a row has more columns than the limit of %d; send only those that the model reads", m.mostColumns())
}

// add takes b.row as the next row.
func (b *batch) add() error {
	b.rows++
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

func (b *batch) addToTable(number int, value func(column int) any) (err error) {
	for i := range b.cells {
		if b.cells[i], err = b.model.inputs.Columns[i].Cell(value(i)); err != nil {
			return fmt.Errorf("%s:%d: %w", rowsName, number, err)
		}
	}
	return b.builder.Add(number, b.cells)
}

// An answer is what a model says of a request's rows.
type answer struct {
	predictions []mlp.Prediction
	surprises   mlp.Surprises
	notices     []string
	surprised   bool
}

func (b *batch) predict() (answer, error) {
	if b.rows == 1 && b.options == nil && b.model.inputs.IsOrdinary(b.first) {
		var err error
		b.lone[0], err = b.model.PredictRecord(b.first)
		return answer{predictions: b.lone[:]}, err
	}
	if err := b.startTable(); err != nil {
		return answer{}, err
	}
	built, err := b.builder.Table()
	table := (*data.Table)(built)
	if err != nil {
		return answer{}, err
	}
	a, err := b.model.predictTable(table)
	if err == nil && b.model.byPosition(table) {
		a.notices = a.notices[1:] // the table is ours, and its columns are the model's
	}
	return a, err
}

// byPosition reports whether a table's first notice is that only it or the model names columns.
func (m *served) byPosition(table *data.Table) bool {
	return m.inputs.Named != table.Named() && !tabular.Of(table).IsArray()
}

func (m *served) predictTable(table *data.Table) (answer, error) {
	predictions, surprises, err := m.PredictTable(table)
	if err != nil {
		return answer{}, err
	}
	a := answer{predictions: predictions, surprises: surprises, notices: surprises.Notices()}
	a.surprised = len(a.notices) > 1 || len(a.notices) == 1 && !m.byPosition(table)
	return a, nil
}

// count notes an answer for the log and the metrics.
func (c *call) count(a answer) {
	c.rows = len(a.predictions)
	if c.model.predicted.Add(float64(c.rows)); a.surprised {
		c.model.surprised.Inc()
	}
}
