package serve

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/mlp/mlp/internal/message"
)

const shapes = `send one record such as {"column": 1}, an array of records, or {"records": […]}`

// readRecords adds the rows of a JSON body: one record, an array of them, or an envelope.
func (b *batch) readRecords(body []byte) error {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if err := checkJSON(body); err != nil {
		return err
	}
	switch c := (cursor{body}); c.peek() {
	case '[':
		return b.readList(c)
	case '{':
		return b.readObject(c)
	}
	return badJSON.because("the body must be a record or an array: " + shapes)
}

// readList takes an array of plain values as one record.
func (b *batch) readList(c cursor) error {
	whole := c
	if c.enter(); !isNested(c.peek()) && c.peek() != ']' {
		return b.readRecord(&whole)
	}
	for c.more() {
		if err := b.readRecord(&c); err != nil {
			return err
		}
	}
	return nil
}

func isNested(first byte) bool { return first == '[' || first == '{' }

func (b *batch) readObject(c cursor) error {
	e, err := b.model.openEnvelope(c)
	if err != nil {
		return err
	}
	if e.list == nil {
		if err = b.readRecord(&c); err != nil && e.nested {
			err = fmt.Errorf("%w. The whole body was read as one record; %s", err, shapes)
		}
		return err
	}
	if b.strayHeader = e.strayHeader; e.columns != nil {
		if err := b.readColumns(cursor{e.columns}); err != nil {
			return fmt.Errorf(`"columns": %w`, err)
		}
	}
	return b.readList(cursor{e.list})
}

// An envelope is an object around the records.
type envelope struct {
	list, columns []byte // arrays, or nil
	strayHeader   string // another key that lists names of columns
	nested        bool   // some value is an array or an object
}

// openEnvelope gives no list if the object is itself a record: that is, it has a value
// for one of the model's columns.
func (m *served) openEnvelope(c cursor) (e envelope, err error) {
	var split []byte // pandas' name for the list, which counts only beside "columns"
	once := func(found *[]byte, value []byte, what string) {
		if *found != nil {
			err = badJSON.because("the body has two lists of %s; send one", what)
		}
		*found = value
	}
	for c.enter(); c.more(); {
		key, value := unquote(c.value()), c.value()
		if _, isColumn := m.index[string(key)]; isColumn && !isNested(value[0]) {
			return envelope{}, nil
		}
		switch e.nested = e.nested || isNested(value[0]); {
		case value[0] != '[':
		case string(key) == "records" || string(key) == "instances":
			once(&e.list, value, "records")
		case string(key) == "data":
			once(&split, value, "records")
		case string(key) == "columns":
			once(&e.columns, value, "columns")
		case e.strayHeader == "" && m.listsColumn(cursor{value}):
			e.strayHeader = string(key)
		}
	}
	if e.columns != nil && split != nil {
		once(&e.list, split, "records")
	}
	return e, err
}

// listsColumn reports whether an array has the name of one of the model's columns.
func (m *served) listsColumn(c cursor) bool {
	for c.enter(); c.more(); {
		if value := c.value(); value[0] == '"' {
			if _, isColumn := m.index[keyText(value)]; isColumn {
				return true
			}
		}
	}
	return false
}

func keyText(quoted []byte) string { return string(norm.NFC.Bytes(unquote(quoted))) }

// readColumns notes which of the model's columns each value of an array is.
func (b *batch) readColumns(c cursor) error {
	var names []string
	for c.enter(); c.more(); {
		if c.peek() != '"' {
			return fmt.Errorf("a name must be a string; without the list, values go in the order %s",
				message.QuoteList(b.model.columns))
		}
		if names = append(names, keyText(c.value())); len(names) > b.model.mostColumns() {
			return b.model.tooWide()
		}
	}
	found, err := b.model.match(names)
	if err != nil {
		return err
	}
	b.order = slices.Repeat([]int{-1}, len(names))
	for column, at := range found {
		if at >= 0 {
			b.order[at] = column
		}
	}
	b.call.noteAbsent(found)
	return nil
}
