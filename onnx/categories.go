package onnx

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/onnx/internal/wire"
)

var (
	// pythonMissing is what a missing value has become when it reaches a string tensor from Python.
	pythonMissing = []string{"nan", "None", "<NA>"}
	// lostByPandas are the commonest of the texts that read_csv takes as missing by default.
	lostByPandas = []string{"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null"}
)

// oneHot looks a column's text up, and compares the index with each of its inputs'.
func (g *graph) oneHot(c *encode.Column) (string, error) {
	unseen := int64(-1)
	if c.Pooled {
		unseen = int64(len(c.Categories))
	}
	texts, indexes, err := dictionary(c, unseen)
	if err != nil {
		return "", err
	}
	if at := slices.IndexFunc(c.Categories, func(name string) bool { return slices.Contains(lostByPandas, name) }); at >= 0 {
		g.notes = append(g.notes, fmt.Sprintf("column %.80q has the category %q, which pandas reads as missing; give read_csv keep_default_na=False", c.Name, c.Categories[at]))
	}
	index := g.op("LabelEncoder", c.Name)
	g.Nodes[len(g.Nodes)-1].Domain, g.Opsets[wire.MLDomain] = wire.MLDomain, mlOpset
	g.with(index, "keys_strings", texts)
	g.with(index, "values_int64s", indexes)
	g.with(index, "default_int64", unseen)
	return g.cast(g.op("Equal", index, g.indexes(span(0, c.Width()))), wire.Bool, wire.Float), nil
}

// dictionary lists likely spellings of the categories and of a missing cell. ONNX has no
// portable way to trim text or fold its case, so each spelling goes through our own reader
// and encoder here, and the graph stores the outcome.
func dictionary(c *encode.Column, unseen int64) (texts []string, indexes []int64, _ error) {
	alone := &encode.Inputs{Columns: []encode.Column{*c}, Named: true}
	alone.Columns[0].Name = textColumn
	listed := map[string]bool{}
	for _, name := range slices.Concat([]string{""}, c.Categories, c.Format.Missing) {
		variants := spellings(name)
		table, err := textTable(variants)
		if err != nil {
			return nil, nil, err
		}
		rows, _, err := alone.Encode(table)
		if err != nil {
			return nil, nil, err
		}
		for i, text := range variants {
			index := int64(slices.Index(rows[i*c.Width():][:c.Width()], 1))
			if !listed[text] && (index != unseen || text == "") { // the list may not be empty
				listed[text], texts, indexes = true, append(texts, text), append(indexes, index)
			}
		}
	}
	for _, text := range pythonMissing {
		if !listed[text] {
			texts, indexes = append(texts, text), append(indexes, indexes[0]) // that of ""
		}
	}
	return texts, indexes, nil
}

func spellings(name string) (all []string) {
	lower := strings.ToLower(name)
	forms := []string{name, lower, strings.ToUpper(name), norm.NFD.String(name), strings.ReplaceAll(name, " ", "\u00a0"), name + ".0", strings.TrimLeft(name, "0")}
	if lower == "true" || lower == "false" {
		forms = append(forms, "0", "1")
	}
	if first, size := utf8.DecodeRuneInString(lower); size > 0 {
		forms = append(forms, string(unicode.ToTitle(first))+lower[size:])
	}
	for _, form := range forms {
		all = append(all, form, " "+form, form+" ", " "+form+" ")
	}
	return all
}

const textColumn = "text"

// textTable returns one column, read as that of a file would be.
func textTable(cells []string) (*data.Table, error) {
	b := tabular.NewBuilder("", infer.Options{})
	b.Normalize = norm.NFC.String
	if err := b.SetNames([]string{textColumn}); err != nil {
		return nil, err
	}
	for i, cell := range cells {
		if err := b.Add(i+1, []tabular.Cell{tabular.TextCell(cell)}); err != nil {
			return nil, err
		}
	}
	built, err := b.Table()
	return (*data.Table)(built), err
}
