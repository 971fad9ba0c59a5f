// Package shapley shares out a model's output among its columns, by interventional Shapley
// values: a column that is left out takes its values from background rows.
//
// It samples them by walks. A walk goes from a background row to the row to be explained, a
// column at a time, and credits each column with the change that it makes to the output.
// Every order of columns is walked forwards and backwards, which is exact for columns that
// act alone or in pairs.
package shapley

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/summary"
)

// An Explainer is safe for concurrent use. It gives a row the same values whatever rows come with it.
type Explainer struct {
	*model.Mixer
	output func(z []float64, j int) float64
	orders [][]int // of the columns
	// A large model cannot afford a walk from each background row to every row. Its walks
	// start from a few, and the walks from all to those few, made once, are added.
	all, few *model.Encoded
	shared   []func() (Values, error) // those, for each output
}

// Values are a row's explanation: Base plus the Contributions is Output.
type Values struct {
	Base, Output  float64
	Contributions []float64
}

// The multiply-adds that a row may take, and the bounds on its orders (BenchmarkExplain).
const (
	rowWork                  = 1 << 27
	fewestOrders, mostOrders = summary.FewestBackgroundRows, 256
)

// New returns an explainer for so many functions of a model's logits. The model must have a
// summary. Effort, from 1, multiplies the number of walks.
func New(m *model.Model, outputs int, output func(z []float64, j int) float64, effort int) (e *Explainer, err error) {
	e = &Explainer{output: output}
	if e.Mixer, err = m.NewMixer(); err != nil {
		return nil, err
	}
	columns, rows := len(m.Inputs.Columns), m.Summary.BackgroundRows()
	orders := summary.PowerOfTwo(rowWork/e.RowWork()/(2*columns), fewestOrders, mostOrders) * effort
	random := rand.New(rand.NewPCG(3, 0))
	for range max(orders, rows) {
		e.orders = append(e.orders, random.Perm(columns))
	}
	if e.all, err = e.background(m, rows); err != nil {
		return nil, err
	}
	few := min(rows, orders&-orders) // which divides both
	if e.few, err = e.background(m, few); err != nil {
		return nil, err
	}
	sharedOrders := e.orders[:rows]
	e.orders = e.orders[:orders]
	for j := range outputs {
		e.shared = append(e.shared, sync.OnceValues(func() (Values, error) { return e.walkToFew(sharedOrders, j) }))
	}
	return e, nil
}

func (e *Explainer) background(m *model.Model, rows int) (*model.Encoded, error) {
	table, err := m.Summary.Background(m.Inputs, rows)
	if err != nil {
		return nil, err
	}
	return e.EncodeStarts(table)
}

func (e *Explainer) walkToFew(orders [][]int, j int) (Values, error) {
	w := e.newWalker(e.NewBatch(1), orders, j)
	for i, order := range orders {
		w.walkBothWays(order, e.all, i, e.few, i%e.few.Rows)
	}
	return w.finish()
}

// Explain explains one output for a row. The batch must be empty, and is left so.
func (e *Explainer) Explain(batch *model.Batch, rows *model.Encoded, row, j int) (Values, error) {
	shared, err := e.shared[j]()
	if err != nil {
		return Values{}, err
	}
	w := e.newWalker(batch, e.orders, j)
	for i, order := range e.orders {
		w.walkBothWays(order, e.few, i%e.few.Rows, rows, row)
	}
	values, err := w.finish()
	for column, contribution := range shared.Contributions {
		values.Contributions[column] += contribution
	}
	values.Base, values.Output = shared.Base, e.output(rows.Logits(row), j)
	return values, err
}

// A walker averages walks. A mixed row's output ends one step and begins the next, so it is
// added to one column and taken from another.
type walker struct {
	batch  *model.Batch
	output func(z []float64) float64
	weight float64 // of a walk
	mean   Values
	err    error

	steps   []step // for the rows in the batch
	columns []int  // scratch
}

// A step is a mixed row of a walk: the column just taken, the next one, and the walk's first output.
type step struct {
	taken, next int
	start       float64
}

func (e *Explainer) newWalker(batch *model.Batch, orders [][]int, j int) *walker {
	return &walker{
		batch: batch, output: func(z []float64) float64 { return e.output(z, j) },
		weight: 0.5 / float64(len(orders)), mean: Values{Contributions: make([]float64, len(orders[0]))},
	}
}

func (w *walker) walkBothWays(order []int, from *model.Encoded, fromRow int, to *model.Encoded, toRow int) {
	start, end := w.output(from.Logits(fromRow)), w.output(to.Logits(toRow))
	w.mean.Base += 2 * w.weight * start
	w.columns = w.columns[:0]
	for _, column := range order {
		if from.Differs(fromRow, column, to, toRow) {
			w.columns = append(w.columns, column)
		}
	}
	last := len(w.columns) - 1
	for way := 0; way < 2 && last >= 0; way++ {
		w.batch.Start(from, fromRow)
		for i, column := range w.columns[:last] {
			w.batch.Take(column, to, toRow)
			w.steps = append(w.steps, step{column, w.columns[i+1], start})
		}
		w.mean.Contributions[w.columns[last]] += w.weight * (end - start)
		if slices.Reverse(w.columns); w.batch.Full() {
			w.run()
		}
	}
}

func (w *walker) run() {
	steps := w.steps
	err := w.batch.Run(func(z []float64) {
		gained := w.weight * (w.output(z) - steps[0].start)
		w.mean.Contributions[steps[0].taken] += gained
		w.mean.Contributions[steps[0].next] -= gained
		steps = steps[1:]
	})
	if w.steps = w.steps[:0]; err != nil {
		w.err = err
	}
}

func (w *walker) finish() (Values, error) {
	w.run()
	return w.mean, w.err
}
