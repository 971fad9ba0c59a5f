package serve

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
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
		return inRecord(b.rows+1, err)
	}
	return b.add()
}

// absent marks a column that a record has not given; nil is one that it gave as null.
type absent struct{}

func (b *batch) readByName(c *cursor) error {
	start, m, given, others := *c, b.model, 0, false
	for i := range b.row {
		b.row[i] = absent{}
	}
	for c.enter(); c.more(); {
		key, value := unquote(c.value()), c.value()
		column, ok := m.index[string(key)]
		if !ok {
			others = true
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
	switch {
	case given == len(b.row):
		return nil
	case others || !b.absentAsMissing:
		return b.readByLooseName(start)
	}
	return b.fillAbsent()
}

// fillAbsent makes the values that a record has not given missing.
func (b *batch) fillAbsent() error {
	for i, value := range b.row {
		if value == (absent{}) {
			b.row[i] = nil
		}
	}
	return b.model.checkValues(b.rows + 1)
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
	found := infer.MatchNames(keys, b.model.columns)
	// An object that has none of the columns, but something nested, is a wrapper and no record.
	wrapper := slices.Max(found) < 0 && slices.ContainsFunc(values, func(value []byte) bool { return isNested(value[0]) })
	if !b.absentAsMissing || wrapper {
		if err := b.model.Inputs.Lacking(found); err != nil {
			return fmt.Errorf("%w; give null for a value that is not known", err)
		}
	}
	if err := checkRepeats(keys, found); err != nil {
		return err
	}
	for column, at := range found {
		if at < 0 {
			continue
		}
		if err := b.set(column, values[at]); err != nil {
			return err
		}
	}
	if !b.absentAsMissing {
		b.call.noteAbsent(found)
	}
	b.noticeStrayKeys(keys, found)
	return b.fillAbsent()
}

// noteAbsent tells of the optional columns whose place was not found.
func (c *call) noteAbsent(found []int) {
	for column, at := range found {
		if absent, name := &c.answer.surprises.Absent, c.model.columns[column]; at < 0 && !slices.Contains(*absent, name) {
			*absent = append(*absent, name)
		}
	}
}

// withoutOptional returns the place of each column among values for the required ones alone.
func (m *served) withoutOptional() []int {
	found := slices.Repeat([]int{-1}, len(m.columns))
	for at, column := range m.required {
		found[column] = at
	}
	return found
}

// noticeStrayKeys tells of the first record that lacks a column and has a key that is none,
// since that key may be the column, misspelled.
func (b *batch) noticeStrayKeys(keys []string, found []int) {
	if b.strayKeysNoticed || !slices.Contains(found, -1) {
		return
	}
	var lacking, matched []string
	for column, at := range found {
		if at < 0 {
			lacking = append(lacking, b.model.columns[column])
		} else {
			matched = append(matched, keys[at])
		}
	}
	if stray := without(keys, matched); stray != nil {
		notice := message.New("absent, and taken as missing: %s; given, but not read by the model: %s",
			message.QuoteList(lacking), message.QuoteList(stray)).At(recordPlace(b.rows + 1))
		b.call.answer.notices = append(b.call.answer.notices, inQuery.Word(notice))
		b.strayKeysNoticed = true
	}
}

// match returns the place among names of each of the model's columns.
func (m *served) match(names []string) ([]int, error) {
	found := infer.MatchNames(names, m.columns)
	if err := m.Inputs.Lacking(found); err != nil {
		return nil, err
	}
	return found, checkRepeats(names, found)
}

// checkRepeats refuses a name that was matched and is there twice. MatchNames takes the last.
func checkRepeats(names []string, found []int) error {
	last := make(map[string]int, len(found))
	for _, at := range found {
		if at >= 0 {
			last[names[at]] = at
		}
	}
	for at, name := range names {
		if taken, ok := last[name]; ok && taken != at {
			return givenTwice(name)
		}
	}
	return nil
}

func givenTwice(column string) error {
	return fmt.Errorf("%s is given twice; keep one", message.Column(column))
}

func (b *batch) readByPosition(c *cursor) error {
	if b.order == nil && b.strayHeader != "" {
		return fmt.Errorf(`%s seems to name the values; call that list "columns"`, message.Quote(b.strayHeader))
	}
	if m := b.model; b.order == nil && b.rows == 0 && len(m.required) < len(m.columns) && c.length() == len(m.required) {
		b.order, b.shortened = m.required, true
		b.call.noteAbsent(m.withoutOptional())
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
	case b.shortened && given != len(b.order):
		return fmt.Errorf("there are %d values, but the first record has %d", given, len(b.order))
	case b.order != nil && given != len(b.order):
		return fmt.Errorf(`there are %d values, but "columns" has %d names`, given, len(b.order))
	case b.order == nil && given != len(b.row):
		return fmt.Errorf("there are %d values, but the model takes %d: %s",
			given, len(b.row), message.QuoteList(b.model.columns))
	}
	return nil
}

// length returns the number of values in the array that comes next.
func (c *cursor) length() (n int) {
	ahead := *c
	for ahead.enter(); ahead.more(); n++ {
		ahead.value()
	}
	return n
}

func (b *batch) set(column int, text []byte) error {
	c := &b.model.Inputs.Columns[column]
	value, ok := scalar(text, c.KeepsSpelling())
	if !ok {
		return fmt.Errorf("%s holds an array or an object; give a number, a string, true, false or null",
			message.Column(c.Name))
	}
	b.row[column] = value
	return nil
}
