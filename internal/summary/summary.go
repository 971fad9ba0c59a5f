// Package summary is what a model keeps of its training data: a histogram of each column,
// and how the columns' ranks go together. It holds no row. Drift is measured against it,
// and the background rows of an explanation are made up from it.
package summary

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// A Summary describes a sample of the rows. It is stored in the model file as JSON.
type Summary struct {
	Quantiles int      `json:"quantiles"` // that the edges of each histogram of numbers were
	Columns   []Column `json:"columns"`
	Outputs   *Moments `json:"outputs,omitempty"` // of the model's predictions; nil if it has very many
}

// A Column describes one of the model's columns.
type Column struct {
	Histogram
	// Ranks has, for each background row, its rank among them in this column.
	Ranks []byte `json:"ranks"`
}

// FewestBackgroundRows is how many background rows any summary has.
const FewestBackgroundRows = 8

// SampleSize returns how many rows a summary of so many columns looks at. It keeps the time
// that training spends on one to a few hundredths of a second.
func SampleSize(columns int) int { return min(10_000, max(256, (1<<18)/max(1, columns))) }

// New sums up a table that has rows. The wider it is, the less is kept of each column.
func New(in *encode.Inputs, table *data.Table) (*Summary, error) {
	columns := len(in.Columns)
	table = table.Subset(SampleRows(table.Rows(), SampleSize(columns)))
	reader, err := NewReader(in, table)
	if err != nil {
		return nil, err
	}
	s := &Summary{Quantiles: PowerOfTwo((1<<12)/columns, 8, 64), Columns: make([]Column, columns)}
	random := rand.New(rand.NewPCG(2, 0))
	groups := make([][groupRows]int, PowerOfTwo((1<<14)/columns, FewestBackgroundRows, 256))
	for g := range groups {
		for i := range groups[g] {
			groups[g][i] = random.IntN(table.Rows())
		}
	}
	for i := range s.Columns {
		cells, err := reader.Read(i)
		if err != nil {
			return nil, err
		}
		c := &s.Columns[i]
		c.Histogram = NewHistogram(cells, s.Quantiles)
		c.Ranks = c.rankGroups(groups, c.Bins(cells), random)
	}
	return s, nil
}

// PowerOfTwo returns the greatest that is at most n, within bounds that are powers of two.
func PowerOfTwo(n, least, most int) int { return 1 << (bits.Len(uint(min(most, max(least, n)))) - 1) }

// A background row takes its ranks from the mean ranks of so many random rows. Means are
// correlated between columns just as single rows are, so this samples a Gaussian copula.
const groupRows = 8

func (h *Histogram) rankGroups(groups [][groupRows]int, bins []int32, random *rand.Rand) []byte {
	middles, before := make([]int, len(h.Counts)), 0 // twice each bin's mean rank
	for bin, n := range h.Counts {
		middles[bin], before = 2*before+n, before+n
	}
	totals := make([]float64, len(groups))
	for g := range groups {
		totals[g] = random.Float64() // or ties would fall alike in every column
		for _, row := range groups[g] {
			totals[g] += float64(middles[bins[row]])
		}
	}
	return ranks(totals)
}

func ranks[T cmp.Ordered](values []T) []byte {
	order := tabular.EvenRows(len(values), len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	ranks := make([]byte, len(values))
	for rank, i := range order {
		ranks[i] = byte(rank)
	}
	return ranks
}

// BackgroundRows returns the most rows that Background can make: a power of two.
func (s *Summary) BackgroundRows() int { return len(s.Columns[0].Ranks) }

// Background makes up n rows. Each column has n evenly spaced quantiles of its own, in an
// order that follows the rank correlations of the training rows.
func (s *Summary) Background(in *encode.Inputs, n int) (*data.Table, error) {
	records := make([]map[string]any, n)
	for row := range records {
		records[row] = make(map[string]any, len(s.Columns))
	}
	for i := range s.Columns {
		c, column := &s.Columns[i], &in.Columns[i]
		for row, rank := range ranks(c.Ranks[:n]) {
			records[row][column.Name] = c.value(column, midRank(int(rank), n, sum(c.Counts)), s.Quantiles)
		}
	}
	return in.Records(records...)
}

// value returns a record's value for the cell that has so many before it.
func (h *Histogram) value(column *encode.Column, rank, quantiles int) any {
	kind := column.Format.Kind
	switch bin := h.binAt(rank); {
	case bin < len(h.Categories):
		return h.Categories[bin]
	case bin == h.OtherBin() && column.Text != nil:
		return "()" // which has no term, and so gets the scores of an average text
	case bin == h.OtherBin() && column.Nominal:
		return 0.5 // which is no id, as those are whole
	case bin == h.OtherBin() && kind == data.KindCategory:
		return "(any other category)"
	case bin == h.MissingBin() || len(h.Edges) == 0:
		return nil
	}
	present := sum(h.Counts[:h.MissingBin()])
	part := int((float64(rank) + 0.5) / float64(present) * float64(quantiles))
	x := h.Edges[min(h.binAt(midRank(part, quantiles, present)), len(h.Edges)-1)]
	if kind == data.KindDate {
		return time.Unix(int64(x), 0)
	}
	return x
}

// Validate reports whether a summary that was loaded is safe to use. A nil one is.
func (s *Summary) Validate(in *encode.Inputs, outputs int) error {
	if s == nil {
		return nil
	}
	if len(s.Columns) != len(in.Columns) || in.Sparse != nil || s.Quantiles < 1 || s.Quantiles > 1<<8 || !s.Outputs.fit(outputs) {
		return errors.New("its summary of the training data is of another model")
	}
	rows := s.BackgroundRows()
	for i := range s.Columns {
		err := s.Columns[i].validate(!in.Columns[i].IsQuantity())
		if len(s.Columns[i].Ranks) != PowerOfTwo(rows, FewestBackgroundRows, 256) {
			err = errors.New("it has a wrong number of ranks")
		}
		if err != nil {
			return fmt.Errorf("the summary of %s: %w", message.Column(in.Columns[i].Name), err)
		}
	}
	return nil
}
