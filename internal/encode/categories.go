package encode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

const (
	fewCategories = 64  // each get an input of their own
	mostPooled    = 255 // of more, without Options.Auto
	mostPlain     = 16  // need no statistics: the network learns them as quickly by itself
)

// fitCategories chooses the inputs of a column that is read as categories.
func (c *Column) fitCategories(t *data.Table, auto bool) {
	names, codes := tabular.Of(t).Categories(c.Index, c.Format)
	rows := make([]int, len(names))
	for _, code := range codes {
		rows[code]++
	}
	switch {
	case c.Text != nil && (!auto || 2*len(names) > len(codes)): // whole texts seldom repeat
	case auto && len(names) > mostPlain:
		c.Categories, c.Embedding = slices.Sorted(slices.Values(names)), toBeLearned()
		c.Embedding.OneHot = len(names) * count(len(names) <= fewCategories)
		c.Embedding.Table = make([]float32, (1+len(names))*c.Embedding.Width())
	case auto:
		c.Categories = slices.Sorted(slices.Values(names))
		sorted := make([]float64, len(names))
		for i, name := range c.Categories {
			sorted[i] = float64(rows[slices.Index(names, name)])
		}
		c.Embedding = newEmbedding(sorted, true, 0)
	case len(names) <= fewCategories:
		c.Categories = slices.Sorted(slices.Values(names))
	default:
		c.poolCategories(names, rows, len(codes))
	}
}

// toBeLearned returns an embedding that a Learner will replace.
func toBeLearned() *Embedding { return newEmbedding(nil, false, 2) }

// poolCategories keeps the commonest of many categories, which have so many rows each.
func (c *Column) poolCategories(names []string, rows []int, total int) {
	const leastRows = 5
	least := min(max(leastRows, total/2000), slices.Max(rows)) // an id that --use keeps has no common value
	var common []int
	for code, n := range rows {
		if n >= least || names[code] == "" {
			common = append(common, code)
		}
	}
	if missing := slices.Index(names, ""); missing >= 0 {
		rows[missing] = total // always its own category
	}
	slices.SortFunc(common, func(a, b int) int { return cmp.Or(rows[b]-rows[a], strings.Compare(names[a], names[b])) })
	for _, code := range common[:min(mostPooled, len(common))] {
		c.Categories = append(c.Categories, names[code])
	}
	slices.Sort(c.Categories)
	c.Pooled = len(c.Categories) < len(names)
}
