package mlp

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/shard"
)

// In a cluster every process runs the same loop. Each has the same weights and the same
// validation rows, and so comes to the same decisions. They exchange only gradients,
// losses, and whether a context has ended.

// clustered reports whether other processes take part.
func (p *problem) clustered() bool { return p.spread != nil && p.spread.source.Group.Size() > 1 }

// agreeOnRun refuses processes that would drift apart.
func (t *Trainer) agreeOnRun() error {
	p := t.problem
	if !p.clustered() {
		return nil
	}
	if _, ok := t.learners[0].engine.(engine.Sharer); !ok {
		return &ConfigError{"Device", "cannot be shared between processes; train on their CPUs, or in one process"}
	}
	k, noKernel := kernel.Chosen()
	rows, unread := t.fingerprint()
	if err := cmp.Or(noKernel, unread); err != nil {
		return err
	}
	settings, badSettings := json.Marshal(p.config)
	outline, badOutline := json.Marshal(rows)
	all, err := shard.Gather(p.spread.source.Group, [3]string{string(settings), string(outline), k.Name()})
	if err = cmp.Or(badSettings, badOutline, err); err != nil {
		return err
	}
	for rank, its := range all {
		switch {
		case its[0] != all[0][0]:
			return differentRuns(rank, "settings")
		case its[1] != all[0][1]:
			return differentRuns(rank, "columns, validation rows or starting weights")
		case its[2] != all[0][2]:
			return fmt.Errorf("rank %d has the %s kernels, but rank 0 has %s; set MLP_KERNEL in all to ones that every processor has", rank, its[2], all[0][2])
		}
	}
	return nil
}

func differentRuns(rank int, what string) error {
	return fmt.Errorf("rank %d has other %s than the rest; give every process the same command and the same files", rank, what)
}

// take runs the learner's steps, of which the first has the given number in its epoch.
func (l *learner) take(st stage, first int) (total float64, _ error) {
	if !l.clustered() {
		return l.engine.Run(l.steps)
	}
	s, group := l.spread, l.spread.source.Group
	for i, step := range l.steps {
		from, to, rank := s.taken(st, first+i), s.taken(st, first+i+1), group.Rank()
		before, after := to[:rank].Total()-from[:rank].Total(), to[rank+1:].Total()-from[rank+1:].Total()
		loss, err := l.engine.(engine.Sharer).RunShare(step, before, after, group.Sum)
		if err != nil {
			return 0, err
		}
		total += loss
	}
	return sumOver(group, total)
}

// sumOver adds up a number from each process, in the order of their ranks.
func sumOver(group shard.Group, mine float64) (sum float64, _ error) {
	all, err := group.Gather(binary.LittleEndian.AppendUint64(nil, math.Float64bits(mine)))
	for _, its := range all {
		sum += math.Float64frombits(binary.LittleEndian.Uint64(its))
	}
	return sum, err
}

// A sharedContext ends in every process at the same step, once it has ended in any.
type sharedContext struct {
	context.Context
	agreed error
}

func (c *sharedContext) Err() error { return c.agreed }

func (p *problem) share(ctx context.Context) context.Context {
	if p.clustered() {
		return &sharedContext{Context: ctx}
	}
	return ctx
}

// beforeRun readies a run of steps that would end before a given one, and returns where it must end.
func (t *Trainer) beforeRun(ctx context.Context, st stage, end int) (int, error) {
	if t.problem.spread == nil {
		return end, nil
	}
	if c, ok := ctx.(*sharedContext); ok {
		own, vote := c.Context.Err(), 0.0
		if own != nil {
			vote = 1
		}
		votes, err := sumOver(t.problem.spread.source.Group, vote)
		if votes > 0 {
			c.agreed = cmp.Or(own, context.Canceled)
		}
		if err = cmp.Or(err, c.agreed); err != nil {
			return 0, err
		}
	}
	windowEnd, err := t.turnTo(st)
	return min(end, windowEnd), err
}
