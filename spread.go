package mlp

import (
	"context"
	"errors"
	"fmt"

	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/shard"
)

// A spread is a problem's training rows when they lie on disk, or with other
// processes. The problem's own train is then a sample.
type spread struct {
	*Corpus
	ctx context.Context // of NewTrainer

	cache  shard.Cache
	shares [2]shard.Shares // of the rows that are never held out; and with the reserve
	totals totals          // over all processes
	windows
}

// totals add up over rows, and over processes.
type totals struct {
	Rows    [2]int    // as spread.shares
	Counts  []int     // by class; one entry for other tasks
	Weights []float64 // likewise
	Digests digests
}

// The memory is divided by these, to give that of encoded rows.
const (
	windowPart  = 8 // for each of two
	holdoutPart = 12
	samplePart  = 32
	piecePart   = 64 // on the way to the cache
)

// trainRows returns the number of rows that are trained on.
func (p *problem) trainRows() int {
	if p.spread != nil {
		return p.spread.totals.Rows[1]
	}
	return p.train.Rows()
}

// qualify adds to an error that it may count rows of the sample.
func (s *spread) qualify(err error) error {
	if s == nil {
		return err
	}
	return fmt.Errorf("%w%s", err, s.caveat())
}

// knownMoments returns those of all the rows, if train is a sample.
func (p *problem) knownMoments() map[int]encode.Moments {
	if p.spread == nil {
		return nil
	}
	return p.spread.summary.Moments
}

// encodedBytes estimates the size of an encoded row.
func (c *Corpus) encodedBytes(config Config) int {
	width := c.sample.Inputs().Width()
	rows := evenRows(c.sample.Rows(), max(64, (1<<18)/max(1, width)))
	if inputs, err := encode.Fit(c.sample.Subset(rows), encode.Options{Scale: string(config.Scale), Poly: config.Poly}); err == nil {
		width = inputs.Width()
	}
	return 4 * (width + c.sample.Targets().Width() + 1)
}

// evenRows returns at most n of so many rows, evenly spaced.
func evenRows(rows, n int) []int {
	chosen := make([]int, min(rows, n))
	for i := range chosen {
		chosen[i] = i * rows / len(chosen)
	}
	return chosen
}

// shareOfSample turns a share of all rows to hold out into one of the sample, within bounds.
func (p *problem) shareOfSample(share float64) float64 {
	s := p.spread
	if s == nil || share == 0 {
		return share
	}
	sample := float64(s.summary.Sample.Rows())
	wanted := share * (float64(s.Rows()) / sample)
	share = min(wanted, float64(rowsIn(s.memory/holdoutPart, s.encodedBytes(p.config)))/sample)
	if !s.whole() {
		share = min(share, 0.5)
	}
	if share < wanted && p.config.Holdout > 0 {
		p.notices = append(p.notices, fmt.Sprintf("about %.0f rows are held out, not %.0f, since they must stay in memory", share*sample, wanted*sample))
	}
	return share
}

// classOf returns 0 unless the rows have classes.
func classOf(rows engine.Rows, row int) int32 {
	if rows.Labels == nil {
		return 0
	}
	return rows.Labels[row]
}

// addUp replaces this process's totals with those of all.
func (s *spread) addUp() error {
	all, err := shard.Gather(s.source.Group, s.totals)
	if err != nil {
		return err
	}
	sum := totals{Counts: make([]int, len(s.totals.Counts)), Weights: make([]float64, len(s.totals.Counts))}
	for rank, t := range all {
		if len(t.Counts) != len(sum.Counts) {
			return differentRuns(rank, "classes")
		}
		for i, rows := range t.Rows {
			sum.Rows[i], s.shares[i] = sum.Rows[i]+rows, append(s.shares[i], rows)
		}
		for class := range t.Counts {
			sum.Counts[class], sum.Weights[class] = sum.Counts[class]+t.Counts[class], sum.Weights[class]+t.Weights[class]
		}
		sum.Digests.chain(t.Digests)
	}
	if s.totals = sum; sum.Rows[0] == 0 {
		return errors.New("there are no rows to train on")
	}
	return nil
}
