package mlp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
)

const pointsHeader = "x,y,colour,w,class\n"

// pointLines are rows whose class is the largest of x, y and 0.
func pointLines(n int) (lines []string) {
	random := rand.New(rand.NewPCG(3, 4))
	for range n {
		x, y := random.NormFloat64(), random.NormFloat64()
		class := slices.Index([]float64{x, y, 0}, max(x, y, 0))
		lines = append(lines, fmt.Sprintf("%.4f,%.4f,%s,%d,%c\n", x, y, []string{"red", "green", "blue"}[random.IntN(3)], random.IntN(4), 'a'+class))
	}
	return lines
}

func byClass(lines []string) []string {
	return slices.SortedStableFunc(slices.Values(lines), func(a, b string) int { return int(a[len(a)-2]) - int(b[len(b)-2]) })
}

func pointTable(lines []string) *data.Table {
	return sure(csvfile.Read(strings.NewReader(pointsHeader + strings.Join(lines, ""))))
}

func pointSet(lines []string) *data.Set { return sure(pointTable(lines).Set("")) }

// A sample of 256 rows, and windows of some hundreds.
const littleMemory = 128 << 10

// filesOf returns part-0.csv and so on, read a hundred rows at a time.
func filesOf(header string, parts ...[]string) mlp.Files {
	f := mlp.Files{Memory: littleMemory}
	for i := range parts {
		f.Names = append(f.Names, fmt.Sprintf("part-%d.csv", i))
	}
	names := f.Names
	f.Read = func(name string, o data.Options) iter.Seq2[*data.Table, error] {
		text := header + strings.Join(parts[slices.Index(names, name)], "")
		return func(yield func(*data.Table, error) bool) {
			reader := sure(csvfile.NewReader(strings.NewReader(text), csvfile.Name(name), csvfile.With(o)))
			for {
				if table, err := reader.Next(100); errors.Is(err, io.EOF) || !yield(table, err) || err != nil {
					return
				}
			}
		}
	}
	return f
}

func corpusTrainer(t *testing.T, f mlp.Files, c mlp.Config) (*mlp.Trainer, error) {
	corpus, err := mlp.Scan(t.Context(), f)
	if err != nil {
		return nil, err
	}
	trainer, err := corpus.NewTrainer(t.Context(), c)
	if err == nil {
		t.Cleanup(trainer.Close)
	}
	return trainer, err
}

func runToEnd(ctx context.Context, trainer *mlp.Trainer) (*mlp.Model, error) {
	for _, err := range trainer.Epochs(ctx) {
		if err != nil {
			return nil, err
		}
	}
	return trainer.Model()
}

func fitFiles(t *testing.T, f mlp.Files, c mlp.Config) (*mlp.Model, error) {
	trainer, err := corpusTrainer(t, f, c)
	if err != nil {
		return nil, err
	}
	return runToEnd(t.Context(), trainer)
}

// A channelRank is a Cluster of goroutines. Its links are by receiver, then sender.
type channelRank struct {
	rank  int
	links [][]chan any
}

func (r channelRank) Rank() int { return r.rank }
func (r channelRank) Size() int { return len(r.links) }

func exchangeAll[T any](r channelRank, mine []T) (all [][]T) {
	for _, to := range r.links {
		to[r.rank] <- slices.Clone(mine)
	}
	for _, from := range r.links[r.rank] {
		all = append(all, (<-from).([]T))
	}
	return all
}

func (r channelRank) Gather(mine []byte) ([][]byte, error) { return exchangeAll(r, mine), nil }

func (r channelRank) Sum(values []float32) error {
	all := exchangeAll(r, values)
	clear(values)
	for _, its := range all {
		for i, x := range its {
			values[i] += x
		}
	}
	return nil
}

func inRanks(size int, f mlp.Files, work func(rank int, f mlp.Files)) {
	links := make([][]chan any, size)
	for to := range links {
		for range size {
			links[to] = append(links[to], make(chan any, 2))
		}
	}
	var ranks sync.WaitGroup
	for rank := range size {
		own := f
		own.Cluster = channelRank{rank, links}
		ranks.Go(func() { work(rank, own) })
	}
	ranks.Wait()
}

func wantSameWeights(t *testing.T, got, want *mlp.Model) {
	t.Helper()
	worst := 0.0
	for member, m := range sure(want.Members()) {
		layers := sure(got.Members())[member].Layers()
		for l, layer := range m.Layers() {
			values := append(slices.Concat(layers[l].Weights...), layers[l].Biases...)
			for i, w := range append(slices.Concat(layer.Weights...), layer.Biases...) {
				worst = max(worst, math.Abs(float64(values[i]-w)))
			}
		}
	}
	wantNear(t, "the largest difference of a weight", worst, 0, 1e-4)
	wantNear(t, "the last epoch's loss", got.History().Loss[len(got.History().Loss)-1], want.History().Loss[len(want.History().Loss)-1], 1e-5)
}
