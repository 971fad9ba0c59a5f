package tabular

import (
	"slices"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
)

// Notes are what was decided while rows were read. Those of chunks merge.
type Notes struct {
	Notices   []*message.Message
	EmptyRows int // between others
	Headers   int // rows that repeat the header
	Totals    infer.Totals
}

// Merge adds the notes of other rows, less their doubts about totals, which need all rows.
func (n *Notes) Merge(other Notes) {
	const most = 100
	n.Notices = append(n.Notices, message.Without(other.Notices, n.Notices)...)
	n.Notices = n.Notices[:min(len(n.Notices), most)]
	n.EmptyRows, n.Headers = n.EmptyRows+other.EmptyRows, n.Headers+other.Headers
	n.Totals.Proven = append(n.Totals.Proven, other.Totals.Proven...)
}

// Messages returns the notes on the table with the given name.
func (n Notes) Messages(name string) []*message.Message {
	notices := slices.Clone(n.Notices)
	if n.EmptyRows > 0 {
		notices = append(notices, message.New("skipped %s in which every cell is empty",
			plaintext.Counted(n.EmptyRows, "row")))
	}
	if n.Headers > 0 {
		notices = append(notices, message.New("skipped %s in which the header comes again",
			plaintext.Counted(n.Headers, "row")))
	}
	return append(notices, n.Totals.Notices(name)...)
}

// Notes returns the table's notes. Of the views that cut it up, only the first has them.
func (t *Table) Notes() Notes {
	if len(t.rows) > 0 && t.rows[0] > 0 {
		return Notes{}
	}
	return t.notes
}

// Notices returns what the reader decided that the user should know.
func (t *Table) Notices() []*message.Message { return t.notes.Messages(t.Name()) }

// WithNotices returns the table with further notices before its own.
func (t *Table) WithNotices(notices ...*message.Message) *Table {
	return t.with(func(s *source) { s.notes.Notices = slices.Concat(notices, s.notes.Notices) })
}
