package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const mostGrowthMiB = 512 // over the idle server's

// A burst is so many clients that post the same request at once.
type burst struct {
	title   string
	model   shape
	request request
	clients int
}

func (b *bench) memory(ctx context.Context) (missed error) {
	fmt.Println("| Requests at once | Server | Peak resident, MiB | Answered | Seconds |\n|---|---|---|---|---|")
	for _, load := range []burst{
		{"2,000 rows, 5,000 classes, JSON", manyClasses, manyClasses.asJSON(2000), 4},
		{"2,000 rows, 5,000 classes, JSON", manyClasses, manyClasses.asJSON(2000), 32},
		{"100,000 rows, 100 classes, JSON", manyColumns, manyColumns.asJSON(100_000), 16},
		{"100,000 rows, 100 classes, CSV", manyColumns, manyColumns.asCSV(100_000), 16},
		{"100,000 rows, 100 classes, binary tensors", manyColumns, manyColumns.asBinaryTensor(100_000), 16},
		{"100 rows, 5,000 classes, JSON", manyClasses, manyClasses.asJSON(100), 500},
	} {
		model, err := b.save(load.model)
		if err != nil {
			return err
		}
		for _, c := range b.commands {
			missed = errors.Join(missed, load.measure(ctx, c, model))
		}
	}
	return missed
}

// measure starts a server of its own, since a peak cannot be reset.
func (load burst) measure(ctx context.Context, c command, model string) error {
	s, err := c.serve(ctx, model)
	if err != nil {
		return err
	}
	defer s.stop()
	idle, err := s.peakMiB()
	if err != nil {
		return err
	}
	var clients errgroup.Group
	var answers atomic.Int64
	began := time.Now()
	for range load.clients {
		clients.Go(func() error {
			answered, err := s.post(ctx, load.request)
			if answered && err == nil {
				answers.Add(1)
			}
			return err
		})
	}
	failure, took := clients.Wait(), time.Since(began)
	peak, err := s.peakMiB()
	fmt.Printf("| %d of %s | %s | %.0f | %d | %.1f |\n", load.clients, load.title, s.title, peak, answers.Load(), took.Seconds())
	if !s.hasGoals {
		return err
	}
	if peak-idle > mostGrowthMiB {
		failure = errors.Join(failure, fmt.Errorf("%s: memory grew by more than %d MiB", load.title, mostGrowthMiB))
	}
	return errors.Join(failure, err)
}
