package serve

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/mlp/mlp/data"
)

// readRecords adds the rows of a JSON body: one record, an array of them, or such an
// array under "records" or "instances".
func (b *batch) readRecords(body []byte) error {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if err := checkJSON(body); err != nil {
		return err
	}
	c := cursor{body}
	switch c.peek() {
	case '{':
		list, err := b.model.wrappedList(c)
		if err != nil {
			return err
		}
		if list == nil {
			return b.readRecord(&c)
		}
		c.rest = list
	case '[':
	default:
		return badJSON.because(`the body must be a record such as {"column": 1}, or an array of records`)
	}
	for c.enter(); c.more(); {
		if err := b.readRecord(&c); err != nil {
			return err
		}
	}
	return nil
}

// wrappedList returns the array of an object such as {"records": […]}, or nil if the
// object is itself a record: that is, it has one of the model's columns.
func (m *served) wrappedList(c cursor) (list []byte, err error) {
	for c.enter(); c.more(); {
		key, value := unquote(c.value()), c.value()
		if _, isColumn := m.index[string(key)]; isColumn && value[0] != '[' {
			return nil, nil
		}
		if value[0] == '[' && (string(key) == "records" || string(key) == "instances") {
			if list != nil {
				err = badJSON.because("the body has two lists of records; send one")
			}
			list = value
		}
	}
	return list, err
}

func (b *batch) readRecord(c *cursor) (err error) {
	switch c.peek() {
	case '{':
		err = b.readByName(c)
	case '[':
		err = b.readByPosition(c)
	default:
		err = errors.New("a record must be an object by column name, or an array with a value for each column")
	}
	if err != nil {
		return fmt.Errorf("%s:%d: %w", rowsName, b.rows+1, err)
	}
	return b.add()
}

// absent marks a column that a record has not given; nil is one that it gave as null.
type absent struct{}

func (b *batch) readByName(c *cursor) error {
	start, m, given := *c, b.model, 0
	for i := range b.row {
		b.row[i] = absent{}
	}
	for c.enter(); c.more(); {
		key, value := unquote(c.value()), c.value()
		column, ok := m.index[string(key)]
		if !ok {
			continue
		}
		if b.row[column] != (absent{}) {
			return givenTwice(m.columns[column])
		}
		if err := b.set(column, value); err != nil {
			return err
		}
		given++
	}
	if given < len(b.row) {
		return b.readByLooseName(start)
	}
	return nil
}

// readByLooseName matches keys as a file's header is matched.
func (b *batch) readByLooseName(c cursor) error {
	var keys []string
	var values [][]byte
	for c.enter(); c.more(); {
		keys, values = append(keys, string(norm.NFC.Bytes(unquote(c.value())))), append(values, c.value())
	}
	found, err := b.model.match(keys)
	if err != nil {
		return fmt.Errorf("%w; give null for a value that is not known", err)
	}
	for column, at := range found {
		if err := b.set(column, values[at]); err != nil {
			return err
		}
	}
	return nil
}

// match returns the place among names of each of the model's columns.
func (m *served) match(names []string) ([]int, error) {
	found := data.MatchNames(names, m.columns)
	var lacking []string
	for column, at := range found {
		if at < 0 {
			lacking = append(lacking, m.columns[column])
		}
	}
	if lacking != nil {
		return nil, fmt.Errorf("the model needs columns that are missing: %s", quoteAll(lacking))
	}
	// Of equal names MatchNames takes the last.
	last := make(map[string]int, len(found))
	for _, at := range found {
		last[names[at]] = at
	}
	for at, name := range names {
		if taken, ok := last[name]; ok && taken != at {
			return nil, givenTwice(name)
		}
	}
	return found, nil
}

func givenTwice(column string) error {
	return fmt.Errorf("column %.80q is given twice; keep one", column)
}

func (b *batch) readByPosition(c *cursor) error {
	given := 0
	for c.enter(); c.more(); given++ {
		if value := c.value(); given < len(b.row) {
			if err := b.set(given, value); err != nil {
				return err
			}
		}
	}
	if given != len(b.row) {
		return fmt.Errorf("there are %d values, but the model takes %d: %s", given, len(b.row), quoteAll(b.model.columns))
	}
	return nil
}

func (b *batch) set(column int, text []byte) error {
	c := &b.model.inputs.Columns[column]
	value, ok := scalar(text, c.Format.Kind == data.KindCategory)
	if !ok {
		return fmt.Errorf("column %.80q holds an array or an object; give a number, a string, true, false or null", c.Name)
	}
	b.row[column] = value
	return nil
}
