package serve

import (
	"errors"
	"fmt"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
)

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
		if keys, values = append(keys, keyText(c.value())), append(values, c.value()); len(keys) > b.model.mostColumns() {
			return b.model.tooWide()
		}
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
	found := infer.MatchNames(names, m.columns)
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
	if b.order == nil && b.strayHeader != "" {
		return fmt.Errorf(`%.80q seems to name the values; call that list "columns"`, b.strayHeader)
	}
	given := 0
	for c.enter(); c.more(); given++ {
		column, value := given, c.value()
		if given < len(b.order) {
			column = b.order[given]
		}
		if column >= 0 && column < len(b.row) {
			if err := b.set(column, value); err != nil {
				return err
			}
		}
	}
	switch {
	case b.order != nil && given != len(b.order):
		return fmt.Errorf(`there are %d values, but "columns" has %d names`, given, len(b.order))
	case b.order == nil && given != len(b.row):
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
