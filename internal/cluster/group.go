// Package cluster is for processes that train together. Each runs the same loop on the
// same weights and validation rows, and so comes to the same decisions. They exchange
// only gradients, losses, and whether a context has ended.
package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"math"
)

// A Group is the processes that train together; see mlp.Cluster.
type Group interface {
	Rank() int
	Size() int
	Sum(values []float32) error
	Gather(mine []byte) ([][]byte, error)
}

// Alone is the Group of one process.
type Alone struct{}

// Rank implements Group.
func (Alone) Rank() int { return 0 }

// Size implements Group.
func (Alone) Size() int { return 1 }

// Sum implements Group.
func (Alone) Sum([]float32) error { return nil }

// Gather implements Group.
func (Alone) Gather(mine []byte) ([][]byte, error) { return [][]byte{mine}, nil }

// Gather returns every process's value, by rank.
func Gather[T any](g Group, mine T) ([]T, error) {
	if g.Size() == 1 {
		return []T{mine}, nil
	}
	var message bytes.Buffer
	if err := gob.NewEncoder(&message).Encode(mine); err != nil {
		return nil, err
	}
	messages, err := g.Gather(message.Bytes())
	all := make([]T, len(messages))
	for rank := 0; rank < len(all) && err == nil; rank++ {
		err = gob.NewDecoder(bytes.NewReader(messages[rank])).Decode(&all[rank])
	}
	return all, err
}

// Total adds up a number from each process, in the order of their ranks.
func Total(g Group, mine float64) (total float64, _ error) {
	all, err := g.Gather(binary.LittleEndian.AppendUint64(nil, math.Float64bits(mine)))
	for _, its := range all {
		total += math.Float64frombits(binary.LittleEndian.Uint64(its))
	}
	return total, err
}

// Ended is ctx.Err for a group: once ctx has ended in any process, it is an error in all.
func Ended(ctx context.Context, g Group) error {
	own := ctx.Err()
	if g.Size() == 1 {
		return own
	}
	vote := 0.0
	if own != nil {
		vote = 1
	}
	votes, err := Total(g, vote)
	if err != nil || votes == 0 {
		return err
	}
	return cmp.Or(own, context.Canceled)
}
