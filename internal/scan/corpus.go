// Package scan is for tables that no one process holds. It reads a process's share of
// some files and sums them up, so that all processes read them alike and fit one encoding.
package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/limit"
)

// A Corpus is the rows of some files, of which a sample is in memory.
type Corpus struct {
	Group   cluster.Group
	Sample  *data.Set
	Summary *Summary
	Memory  int // what the sample, and whatever else is held, is sized by; the same in every process

	source  *Source
	request Request
}

// More memory than this would gain nothing. Above it, the model is the same on any machine.
const mostMemory = 1 << 30

// Scan reads through this process's share of the files. Every process calls it alike.
func Scan(ctx context.Context, s *Source, r Request) (_ *Corpus, err error) {
	if r.Memory, err = agreeOnFiles(s, r.Memory); err != nil {
		return nil, err
	}
	c := &Corpus{Group: s.Group, Memory: int(r.Memory), source: s, request: r}
	if c.Summary, err = summarise(ctx, s, r); err != nil {
		return nil, err
	}
	if c.Sample, err = c.Summary.Sample.Set(r.Task, r.Targets...); err == nil && r.Weight != "" {
		c.Sample, err = c.Sample.WithWeightColumn(r.Weight)
	}
	if err != nil {
		return nil, c.Qualify(err)
	}
	return c, nil
}

// agreeOnFiles returns the least memory that any process has.
func agreeOnFiles(s *Source, memory int64) (least int64, _ error) {
	type view struct {
		Names  []string
		Memory int64
	}
	if memory <= 0 {
		memory = limit.Memory()
	}
	views, err := cluster.Gather(s.Group, view{s.Names, memory})
	if err != nil {
		return 0, err
	}
	least = mostMemory
	for rank, v := range views {
		if !slices.Equal(v.Names, views[0].Names) {
			return 0, fmt.Errorf("rank %d has the files %.200q, but rank 0 has %.200q; every process must be given the same list",
				rank, fmt.Sprint(v.Names), fmt.Sprint(views[0].Names))
		}
		least = min(least, v.Memory)
	}
	return least, nil
}

// Whole reports whether the sample is all the rows.
func (c *Corpus) Whole() bool { return c.Summary.Sample.Rows() == c.Summary.Rows }

// Qualify adds to an error that it may count rows of the sample.
func (c *Corpus) Qualify(err error) error {
	if c.Whole() {
		return err
	}
	return fmt.Errorf("%w (any count is of a sample: %d of %d rows)", err, c.Summary.Sample.Rows(), c.Summary.Rows)
}

// Notices returns what was decided on the way from the files to the sample.
func (c *Corpus) Notices() []string {
	notices := slices.Concat(c.Summary.Notices, c.Sample.Notices())
	if !c.Whole() && strings.ContainsAny(strings.Join(c.Sample.Notices(), ""), "123456789") {
		notices = append(notices, fmt.Sprintf("any count in these notes is of a sample: %d of %d rows", c.Summary.Sample.Rows(), c.Summary.Rows))
	}
	return notices
}
