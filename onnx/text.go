package onnx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// runtimeDomain has ONNX Runtime's own operators. The standard has none that splits text into words.
const runtimeDomain = "com.microsoft"

// wordPattern matches a word as encode.Text defines it, in RE2's syntax.
func wordPattern() string {
	unspaced := `\p{` + strings.Join(notation.UnspacedScripts, `}\p{`) + `}`
	return fmt.Sprintf(`[%s]|(?:[^\PL%[1]s]|[^\PN%[1]s]|[^\PM%[1]s]|_)+`, unspaced)
}

// text applies the formulas of encode.Text to the encoding's i-th column.
func (g *graph) text(c *encode.Column, i int) string {
	bias := g.constant(wire.Numbers(wire.Float, c.Text.Bias, len(c.Text.Bias)))
	missing := slices.Compact(slices.Sorted(slices.Values(slices.Concat([]string{""}, pythonMissing, c.Format.Missing))))
	present := g.cast(g.lookUp(c.Name, missing, make([]int64, len(missing)), 1), wire.Int64, wire.Float)
	table := g.table(encode.TextName(i))
	if len(c.Text.Terms) == 0 {
		return g.op("Add", g.op("Mul", present, g.scalar(wire.Float, 0)), bias)
	}
	counts, terms := g.countTerms(c)
	table = g.op("Gather", table, g.indexes(terms))

	one := g.scalar(wire.Float, 1)
	damped := g.op("Min", counts, g.op("Add", one, g.op("Log", g.op("Max", counts, one)))) // 0 stays 0
	values := g.op("Mul", damped, g.op("Transpose", g.pick(table, []int{0})))
	length := g.op("Max", g.with(g.op("ReduceL2", values), "axes", []int64{1}), g.scalar(wire.Float, 1e-30))
	scores := g.op("Div", g.op("MatMul", values, g.pick(table, span(1, 1+c.Text.Width()))), length)
	return g.op("Add", g.op("Mul", scores, present), bias)
}

// countTerms returns how often each row has each term, and the terms' order.
func (g *graph) countTerms(c *encode.Column) (counts string, terms []int) {
	lower := g.with(g.op("StringNormalizer", g.op("Reshape", c.Name, g.indexes([]int{-1}))), "case_change_action", "LOWER")
	g.with(lower, "locale", "C.UTF-8") // the default, en_US.UTF-8, is absent from most containers

	var words, pairs, triples grams
	for term, text := range c.Text.Terms {
		if characters, ok := strings.CutPrefix(text, "#"); ok {
			triples.add(term, strings.Split(characters, ""))
		} else if tokens := strings.Split(text, " "); len(tokens) == 2 {
			pairs.add(term, tokens)
		} else {
			words.add(term, tokens)
		}
	}
	var parts []string
	if len(words.terms) > 0 {
		tokens := g.with(g.tokenise(lower), "tokenexp", wordPattern())
		parts = append(parts, g.countGrams(tokens, words, 1))
		if len(pairs.terms) > 0 {
			parts = append(parts, g.countGrams(tokens, pairs, 2))
		}
	}
	if len(triples.terms) > 0 {
		parts = append(parts, g.countGrams(g.with(g.tokenise(lower), "separators", []string{""}), triples, 3))
	}
	return g.join(parts...), slices.Concat(words.terms, pairs.terms, triples.terms)
}

// grams are terms of equally many tokens.
type grams struct {
	terms  []int
	tokens []string
}

func (s *grams) add(term int, tokens []string) {
	s.terms, s.tokens = append(s.terms, term), append(s.tokens, tokens...)
}

// tokenise leaves it to the caller to say what a token is.
func (g *graph) tokenise(text string) string {
	tokens := g.op("Tokenizer", text)
	g.inDomain(runtimeDomain, 1)
	g.with(tokens, "mark", int64(0))
	g.with(tokens, "mincharnum", int64(1))
	return g.with(tokens, "pad_value", "\n") // which no term has
}

func (g *graph) countGrams(tokens string, s grams, length int64) string {
	places := make([]int64, len(s.terms))
	for i := range places {
		places[i] = int64(i)
	}
	counts := g.with(g.op("TfIdfVectorizer", tokens), "mode", "TF")
	g.with(counts, "min_gram_length", length)
	g.with(counts, "max_gram_length", length)
	g.with(counts, "max_skip_count", int64(0))
	g.with(counts, "pool_strings", s.tokens)
	g.with(counts, "ngram_counts", make([]int64, length))
	return g.with(counts, "ngram_indexes", places)
}
