package matfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/rawarray"
)

// octave reads the text that Octave's save writes by default.
type octave struct {
	*file
	*lines
}

func (f *file) readOctave(r io.Reader) error {
	o := octave{f, newLines(r)}
	for {
		found, err := o.variable("", 0, f.add)
		if err == nil && !found {
			err = o.err()
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", o.number, err)
		}
		if !found {
			return nil
		}
	}
}

// variable reads the next variable, if there is one, and hands it and any fields to keep.
func (o octave) variable(prefix string, depth int, keep func(Variable) error) (found bool, err error) {
	name, found := o.keyword("name")
	for ; !found; name, found = o.keyword("name") {
		text, more := o.peek()
		if !more {
			return false, nil
		}
		if text = strings.TrimSpace(text); text != "" && text[0] != '#' && text[0] != '%' {
			return false, rawarray.Damaged("%.40q follows the values declared", text)
		}
		o.held = false
	}
	v := Variable{Name: prefix + name}
	form, ok := o.keyword("type")
	switch form = strings.TrimPrefix(form, "global "); {
	case !ok:
		err = rawarray.Damaged("it has no type")
	case depth > maxNesting:
		err = errNesting
	case form == "scalar struct" || form == "struct":
		err = o.structure(v, form == "scalar struct", depth, keep)
	default:
		if err = o.value(&v, form, depth); err == nil {
			err = keep(v)
		}
	}
	return true, inVariable(v.Name, err)
}

func (o octave) value(v *Variable, form string, depth int) (err error) {
	v.Kind = octaveKind(form)
	switch last := form[strings.LastIndex(form, " ")+1:]; {
	case strings.Contains(form, "complex"):
		return o.skip(v, form, depth)
	case form == "cell":
		return o.cell(v, depth)
	case strings.HasSuffix(form, "string"):
		return o.chars(v)
	case form == "range" || form == "double_range":
		return o.steps(v)
	case form == "permutation matrix":
		return o.permutation(v)
	case strings.HasSuffix(form, "diagonal matrix"):
		return o.diagonal(v)
	case strings.HasPrefix(form, "sparse "):
		return o.sparse(v)
	case last == "scalar" || form == "bool":
		v.Shape = []int{1, 1}
		return o.dense(v, false)
	case last == "matrix" || form == "null_matrix":
		var columnMajor bool
		if v.Shape, columnMajor, err = o.shape(); err != nil {
			return err
		}
		return o.dense(v, columnMajor)
	}
	v.Kind = strings.ReplaceAll(form, " ", "_")
	return o.skip(v, form, depth)
}

// octaveKind translates a type such as "float complex matrix" into MATLAB's words.
func octaveKind(form string) string {
	modifiers, class := "", "double"
	for word := range strings.FieldsSeq(form) {
		switch {
		case word == "sparse" || word == "complex":
			modifiers += word + " "
		case word == "float":
			class = "single"
		case word == "bool":
			class = "logical"
		case strings.HasSuffix(word, "string"):
			class = "char"
		case slices.Contains(classNames, word):
			class = word
		}
	}
	return modifiers + class
}

func discard(Variable) error { return nil }

func (o octave) members(count int, prefix string, depth int, keep func(Variable) error) error {
	for range count {
		found, err := o.variable(prefix, depth+1, keep)
		if err != nil {
			return err
		}
		if !found {
			return rawarray.ErrTruncated
		}
	}
	return nil
}

func (o octave) structure(v Variable, scalar bool, depth int, keep func(Variable) error) (err error) {
	v.Kind = "struct"
	if v.Shape, _, err = o.shape(); err != nil {
		return err
	}
	fields, err := o.counts("length")
	if err = errors.Join(err, keep(v)); err != nil {
		return err
	}
	if !scalar {
		keep = discard
	}
	return o.members(fields[0], v.Name+".", depth, keep)
}

func (o octave) cell(v *Variable, depth int) (err error) {
	if v.Shape, _, err = o.shape(); err != nil {
		return err
	}
	count, err := o.budget.Take(stringBytes, v.Shape...)
	if err != nil {
		return err
	}
	var text []string
	allText := true
	err = o.members(count, v.Name+".", depth, func(cell Variable) error {
		if allText = allText && cell.Kind == "char" && cell.Text != nil && len(cell.Text) <= 1; allText {
			text = append(text, strings.Join(cell.Text, ""))
		}
		return nil
	})
	if err == nil && allText {
		v.Text = rawarray.RowMajor(text, v.Shape)
	}
	return err
}

// chars reads rows that each state their length in bytes and may span lines.
func (o octave) chars(v *Variable) error {
	if text, _ := o.peek(); strings.Contains(text, "ndims:") {
		return o.skip(v, "matrix", 0)
	}
	rows, err := o.counts("elements")
	if err != nil {
		return err
	}
	v.Shape = []int{rows[0], 0}
	text := []string{}
	for range rows[0] {
		length, err := o.counts("length")
		if err != nil {
			return err
		}
		var row strings.Builder
		for row.Len() <= length[0] {
			line, err := o.take()
			if err != nil {
				return err
			}
			row.WriteString(line + "\n")
		}
		v.Shape[1] = length[0]
		text = append(text, strings.TrimRight(row.String()[:length[0]], " "))
	}
	v.Text = validText(text)
	return nil
}

// skip notes a value's shape and passes over it. The variables that a function
// handle or an object holds follow a "length" line.
func (o octave) skip(v *Variable, form string, depth int) (err error) {
	v.Shape = []int{1, 1}
	if strings.HasSuffix(form, "matrix") {
		o.keyword("nnz")
		if v.Shape, _, err = o.shape(); err != nil {
			return err
		}
	}
	for {
		if value, ok := o.keyword("length"); ok {
			count, _ := strconv.Atoi(value)
			return o.members(count, v.Name+".", depth, discard)
		}
		if text, more := o.peek(); !more || len(text) > 0 && strings.HasPrefix(text[1:], " name: ") {
			return nil
		}
		o.held = false
	}
}
