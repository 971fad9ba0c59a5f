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

// category returns the inputs of a column that comes as text, and is the encoding's i-th.
func (g *graph) category(c *encode.Column, i int) (string, error) {
	var parts []string
	if len(c.Categories) > 0 {
		level, err := g.level(c)
		if err != nil {
			return "", err
		}
		if c.Embedding != nil {
			parts = append(parts, g.embed(i, g.op("Add", level, g.scalar(wire.Int64, 1))))
		} else {
			parts = append(parts, g.cast(g.op("Equal", level, g.indexes(span(0, c.Width()))), wire.Bool, wire.Float))
		}
	}
	if c.Text != nil {
		parts = append(parts, g.text(c, i))
	}
	return g.join(parts...), nil
}

// embed returns the rows of a column's embedding that rows×1 indexes name.
func (g *graph) embed(column int, row string) string {
	return g.op("Flatten", g.op("Gather", g.table(encode.EmbeddingName(column)), row))
}

// level returns what encode.Column.LookUp does.
func (g *graph) level(c *encode.Column) (string, error) {
	unseen := int64(-1)
	if c.Pooled {
		unseen = int64(len(c.Categories))
	}
	texts, levels, err := dictionary(c, unseen)
	if err != nil {
		return "", err
	}
	if at := slices.IndexFunc(c.Categories, func(name string) bool { return slices.Contains(lostByPandas, name) }); at >= 0 {
		g.notes = append(g.notes, fmt.Sprintf("column %.80q has the category %q, which pandas reads as missing; give read_csv keep_default_na=False", c.Name, c.Categories[at]))
	}
	return g.lookUp(c.Name, texts, levels, unseen), nil
}

func (g *graph) lookUp(text string, keys []string, values []int64, otherwise int64) string {
	value := g.op("LabelEncoder", text)
	g.inDomain(wire.MLDomain, mlOpset)
	g.with(value, "keys_strings", keys)
	g.with(value, "values_int64s", values)
	return g.with(value, "default_int64", otherwise)
}

// dictionary lists likely spellings of the categories and of a missing cell. ONNX has no
// portable way to trim text or fold its case, so each spelling goes through our own reader
// and encoder here, and the graph stores the outcome.
func dictionary(c *encode.Column, unseen int64) (texts []string, levels []int64, _ error) {
	const mostRespelled = 10_000 // categories; more are known only as they are
	var variants []string
	for _, name := range slices.Concat([]string{""}, c.Format.Missing, c.Categories) {
		if name != "" && len(c.Categories) > mostRespelled {
			variants = append(variants, name)
		} else {
			variants = append(variants, spellings(name)...)
		}
	}
	table, err := textTable(variants)
	if err != nil {
		return nil, nil, err
	}
	listed := map[string]bool{}
	for i, level := range c.LookUp(table) {
		if text := variants[i]; !listed[text] && (int64(level) != unseen || text == "") { // the list may not be empty
			listed[text], texts, levels = true, append(texts, text), append(levels, int64(level))
		}
	}
	for _, text := range pythonMissing {
		if !listed[text] {
			texts, levels = append(texts, text), append(levels, levels[0]) // that of ""
		}
	}
	return texts, levels, nil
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

// textTable returns one column, read as that of a file would be.
func textTable(cells []string) (*data.Table, error) {
	b := tabular.NewBuilder("", infer.Options{})
	b.Normalize = norm.NFC.String
	if err := b.SetNames([]string{"text"}); err != nil {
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
