package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	bulkClients = 8
	interval    = 20 * time.Millisecond // between one-row requests
	// Behind bulk requests the 99th percentile may be this much above the idle one.
	mostAdded = 10 * time.Millisecond
)

func (b *bench) latency(ctx context.Context) (missed error) {
	fmt.Println("| One row behind | Server | Median, ms | 99th percentile, ms | Bulk rows/s |\n|---|---|---|---|---|")
	for _, load := range []struct {
		model shape
		rows  int
	}{{manyClasses, 2000}, {manyColumns, 100_000}} {
		model, err := b.save(load.model)
		if err != nil {
			return err
		}
		for _, c := range b.commands {
			missed = errors.Join(missed, compareLatency(ctx, c, model, load.model, load.rows))
		}
	}
	return missed
}

func compareLatency(ctx context.Context, c command, path string, model shape, bulkRows int) error {
	s, err := c.serve(ctx, path)
	if err != nil {
		return err
	}
	defer s.stop()
	idle, err := s.timeRequests(ctx, model.asJSON(1))
	if err != nil {
		return err
	}
	report := func(behind string, times []time.Duration, bulkRate float64) {
		fmt.Printf("| %s, %d classes | %s | %.2f | %.2f | %.0f |\n", behind, model.classes, s.title,
			1000*percentile(times, 50).Seconds(), 1000*percentile(times, 99).Seconds(), bulkRate)
	}
	report("nothing", idle, 0)

	stopBulk := s.keepBusy(ctx, model.asJSON(bulkRows))
	loaded, err := s.timeRequests(ctx, model.asJSON(1))
	perSecond, bulkErr := stopBulk()
	if err := errors.Join(err, bulkErr); err != nil {
		return err
	}
	report(fmt.Sprintf("%d × %d rows", bulkClients, bulkRows), loaded, perSecond*float64(bulkRows))
	if s.hasGoals && percentile(loaded, 99) > percentile(idle, 99)+mostAdded {
		return fmt.Errorf("bulk requests add more than %v to the 99th percentile", mostAdded)
	}
	return nil
}

// keepBusy has each bulk client post again as soon as it has its answer. stop waits for the
// last answers, and returns how many came a second.
func (s *server) keepBusy(ctx context.Context, r request) (stop func() (float64, error)) {
	var clients errgroup.Group
	var stopped atomic.Bool
	var answers atomic.Int64
	began := time.Now()
	for range bulkClients {
		clients.Go(func() error {
			for !stopped.Load() {
				answered, err := s.post(ctx, r)
				if err != nil {
					return err
				}
				if answered {
					answers.Add(1)
				}
			}
			return nil
		})
	}
	return func() (float64, error) {
		stopped.Store(true)
		err := clients.Wait()
		return float64(answers.Load()) / time.Since(began).Seconds(), err
	}
}

// timeRequests posts at fixed intervals, whether or not earlier requests have their answers:
// a client that waited would take few samples of just the times when the server is slow.
func (s *server) timeRequests(ctx context.Context, r request) ([]time.Duration, error) {
	var clients errgroup.Group
	times, start := make([]time.Duration, max(1, *latencyTime/interval)), time.Now()
	for i := range times {
		time.Sleep(time.Until(start.Add(time.Duration(i) * interval)))
		began := time.Now()
		clients.Go(func() error {
			answered, err := s.post(ctx, r)
			if times[i] = time.Since(began); err == nil && !answered && s.hasGoals {
				return errors.New("a request of one row was refused")
			}
			return err
		})
	}
	return times, clients.Wait()
}

func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*percent+99)/100-1]
}
