package serve

import (
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/model"
)

// An answer is what a model says of a request's rows. Every row gets its logits before any
// is sent, so that a bad row refuses the whole request. The rest, which is many times as
// large, is worked out a row at a time as it is written.
type answer struct {
	logits    [][]float32 // chunks of rows × output units
	rows      int
	surprises encode.Report
	notices   []string
	tallied   bool

	widened []float64 // one row's logits
	current model.Prediction
}

// emptied returns an answer that has only this one's room.
func (a *answer) emptied() answer {
	clear(a.logits)
	return answer{logits: a.logits[:0], widened: a.widened}
}

// forward adds a table's rows to the answer, a chunk at a time.
func (c *call) forward(table *data.Table) error {
	const leastRows = 96 // for each thread; fewer are slow
	m, a := c.model, &c.answer
	if err := m.checkRows(a.rows + table.Rows()); err != nil {
		return err
	}
	for from := 0; ; {
		c.yield()
		threads := c.threads()
		rows := min(table.Rows()-from, m.ChunkRows(), max(1, threads)*max(leastRows, int(sliceTime/m.rowTime)))
		logits := make([]float32, rows*m.units)
		surprises, err := m.ForwardRows(logits, table, from, from+rows, threads)
		if err != nil {
			return err
		}
		a.surprises.Merge(surprises)
		a.logits, a.rows = append(a.logits, logits), a.rows+rows
		if from += rows; from == table.Rows() {
			return nil
		}
	}
}

// conclude ends the part of a prediction that can be refused. It counts the answer, and
// gives back all that writing it does not need, so that a slow client holds little.
func (c *call) conclude(contentType []string, n needs) {
	m, a := c.model, &c.answer
	c.rows, c.contentType = a.rows, contentType
	m.predicted.Add(float64(a.rows))
	a.notices = append(a.notices, inQuery.Lines(a.surprises.Notices())...)
	if findings := a.surprises.Findings(); len(findings) > 0 {
		m.surprised.Inc()
		m.tally.addSurprises(findings)
	}
	if c.batch = c.batch.emptied(); c.isBulk {
		c.in = nil
		c.body.end()
		c.seat.end()
		c.work.shrink(n.answering - m.answerBytes(n.rows) + m.answerBytes(a.rows))
	}
	c.out = slices.Grow(c.out, m.bufferBytes(a.rows))
}

// eachPrediction visits each row's, without its numbers unless they are wanted. It reuses
// the Prediction. Between rows it sends what has been written, and stops if that fails.
func (c *call) eachPrediction(withNumbers bool, visit func(row int, p *model.Prediction)) {
	m, a, row := c.model, &c.answer, 0
	tallies := withNumbers && !a.tallied
	a.tallied = a.tallied || tallies
	a.widened = slices.Grow(a.widened[:0], m.units)[:m.units]
	for _, chunk := range a.logits {
		for ; len(chunk) > 0 && c.keepSending(row); chunk, row = chunk[m.units:], row+1 {
			for unit, logit := range chunk[:m.units] {
				a.widened[unit] = float64(logit)
			}
			if withNumbers {
				m.AnswerInto(&a.current, a.widened)
			} else {
				a.current = m.Decide(a.widened)
			}
			if tallies {
				m.tally.add(m, &a.current)
			}
			visit(row, &a.current)
		}
	}
}
