package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
)

// beyondMemory trains the table workload for an epoch: in memory, under a cap, and
// under the cap with the same rows sorted by class, a file for each.
func (b bench) beyondMemory(memory int64, times float64) error {
	const classes, testRows = 7, 50_000
	const workload = "--hidden 256,256,256 --batch 256 --epochs 1 --schedule cosine" // the rate falls, so the last steps add little noise
	t, names, size, rows := newTable(54, classes), []string{b.path("all.csv")}, 0, 0
	for class := range classes {
		names = append(names, b.path(fmt.Sprintf("class-%d.csv", class)))
	}
	err := t.write(names, func(files []*bufio.Writer) (err error) {
		for ; float64(size) < times*float64(memory<<20) && err == nil; rows++ {
			line, class := t.row()
			_, mixed := files[0].Write(line)
			_, sorted := files[1+class].Write(line)
			size, err = size+len(line), cmp.Or(mixed, sorted, b.ctx.Err())
		}
		return err
	})
	if err = cmp.Or(err, t.deal(testRows, b.path("test.csv"))); err != nil {
		return err
	}
	report("The table", "%d MB of CSV, %d rows", size>>20, rows)
	var inMemory training
	for i, run := range []struct {
		name, data string
		memory     int64
	}{
		{"In memory", "all.csv", 1 << 20},
		{fmt.Sprintf("Under %d MB", memory), "all.csv", memory},
		{fmt.Sprintf("Under %d MB, sorted by class", memory), "class-*.csv", memory},
	} {
		got, err := b.train(nil, run.data, fmt.Sprintf("%s --memory %dMB", workload, run.memory))
		if err != nil {
			return err
		}
		var test struct{ Accuracy float64 }
		if _, err := b.run(&test, b.path("mlp"), "eval", b.path("model.mlp"), b.path("test.csv"), "--json"); err != nil {
			return err
		}
		if i == 0 {
			inMemory = got
		}
		report(run.name, "peak %d MB; %.0f rows/s (%.0f%%), and %.1f s outside the epoch; accuracy %.4f ± %.4f", got.peak>>20,
			got.rate(), 100*got.rate()/inMemory.rate(), got.whole.Seconds()-got.InEpochs, test.Accuracy, math.Sqrt(test.Accuracy*(1-test.Accuracy)/testRows))
	}
	return nil
}
