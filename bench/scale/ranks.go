package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mlp/mlp/mpi"
)

// The transports, as Open MPI names them, within this one machine.
var transports = [][2]string{{"shared memory", "vader"}, {"loopback TCP", "tcp"}}

func twoRanks(transport string) []string {
	return strings.Fields("mpirun -n 2 --timeout 300 --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 0 " +
		"--mca oob_tcp_if_include lo --mca btl_tcp_if_include lo --mca pml ob1 --mca btl self," + transport)
}

// acrossRanks trains the wide workload on one thread and on two ranks of one, and times bare sums.
func (b bench) acrossRanks() error {
	const workload = "--hidden 1024,1024 --batch 1024 --epochs 6 --threads 1"
	if err := newTable(1024, 10).deal(8192, b.path("wide.csv")); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	one, err := b.train(nil, "wide.csv", workload)
	if err != nil {
		return err
	}
	report("The wide workload, one thread", "%.0f rows/s; loss %.3g", one.rate(), one.Loss)
	for _, transport := range transports {
		two, err := b.train(twoRanks(transport[1]), "wide.csv", workload+" --distributed")
		if err != nil {
			return err
		}
		report("Two ranks of one thread, "+transport[0], "%.0f rows/s (%.2f times); loss %.3g", two.rate(), two.rate()/one.rate(), two.Loss)
		var sums []string
		if _, err := b.run(&sums, append(twoRanks(transport[1]), self, "-allreduce")...); err != nil {
			return err
		}
		report("A sum over two ranks, "+transport[0], "%s", strings.Join(sums, "; "))
	}
	return nil
}

// timeSums prints the median times of sums: of next to nothing, and of a mid-sized and a wide network's gradient.
func timeSums() error {
	world, err := mpi.Join()
	if err != nil {
		return err
	}
	var results []string
	for _, size := range []int{16, 270_000, 2_100_000} {
		values, took := make([]float32, size), make([]time.Duration, 101)
		for i := range took {
			began := time.Now()
			if err := world.Sum(values); err != nil {
				return err
			}
			took[i] = time.Since(began)
		}
		slices.Sort(took)
		results = append(results, fmt.Sprintf("%d floats %.0f µs", size, took[len(took)/2].Seconds()*1e6))
	}
	if world.Rank() == 0 {
		if err := json.NewEncoder(os.Stdout).Encode(results); err != nil {
			return err
		}
	}
	return world.Leave()
}
