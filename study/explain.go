package study

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/shapley"
)

// ExplainOptions adjust an [Explainer]. A zero field means the default beside it.
type ExplainOptions struct {
	// Of is the class, label or target to explain: the positive one of two classes, the
	// likeliest of more or of labels, and the first target.
	Of string
	// Effort, up to 256, multiplies the time. Four times as much halves the sampling error; 1.
	Effort int
}

// An Explanation says why a model gave a row its answer. Base plus the Contributions is Output.
type Explanation struct {
	Prediction mlp.Prediction
	Of         string // the class, label or target that is explained; "" for a lone target without a name
	// Output is the target's value, or the log-odds of the class or label. For a model
	// without probabilities it is the class's score.
	Output float64
	// Base is the mean output for rows made up to be like the training data.
	Base float64
	// Contributions has the Shapley value of each of [mlp.Model.Columns].
	Contributions []float64
}

// Largest returns the places of the Contributions, by falling size.
func (e Explanation) Largest() []int {
	order := make([]int, len(e.Contributions))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(e.Contributions[b]), math.Abs(e.Contributions[a])) })
	return order
}

// An Explainer explains a model's answers by sampled Shapley values; see docs/analyst.md.
// A row's explanation is the same every time. It is safe for concurrent use.
type Explainer struct {
	model   *mlp.Model
	values  *shapley.Explainer
	outputs []string
	chosen  int // of outputs; -1 for each row's likeliest
}

// NewExplainer prepares to explain a model that has a summary of its training data. Give
// any other some rows with [mlp.Model.WithReference].
func NewExplainer(m *mlp.Model, o ExplainOptions) (e *Explainer, err error) {
	parts := model.Of(m)
	if err := parts.NeedSummary(); err != nil {
		return nil, err
	}
	if o.Effort < 0 || o.Effort > 256 {
		return nil, fmt.Errorf("the effort is %d; it must be from 1 to 256", o.Effort)
	}
	e = &Explainer{model: m, outputs: m.Classes(), chosen: -1}
	if m.Task() == data.Regress {
		e.outputs, e.chosen = outputNames(parts), 0
	}
	if of := cmp.Or(o.Of, m.Positive()); of != "" {
		if e.chosen = slices.Index(e.outputs, of); e.chosen < 0 {
			return nil, message.New("%v is %s, but the model predicts %s", message.ExplainOf, message.Quote(of), message.QuoteList(e.outputs))
		}
	}
	output := func(z []float64, j int) float64 { return explainedOutput(parts, z, j) }
	if e.values, err = shapley.New(parts, len(e.outputs), output, cmp.Or(o.Effort, 1)); err != nil {
		return nil, err
	}
	return e, nil
}

// outputNames names each of a model's expectations. Several targets without names are numbered.
func outputNames(m *model.Model) []string {
	names := slices.Clone(m.ExpectationNames())
	for j := 0; j < len(names) && len(names) > 1 && m.Target.Task == data.Regress; j++ {
		names[j] = cmp.Or(names[j], strconv.Itoa(j+1))
	}
	return names
}

// explainedOutput returns Explanation.Output for a row's logits, and its j-th class, label or target.
func explainedOutput(m *model.Model, z []float64, j int) float64 {
	switch {
	case m.Target.Task == data.Regress:
		return m.Decide(z).Values[j]
	case m.Target.Task == data.Classify && len(z) == 1:
		return z[0] * float64(2*j-1)
	case m.Target.Task == data.Multilabel || !m.HasProbabilities():
		return z[j]
	}
	// The probabilities are in proportion to exp(logit), or else to σ(logit).
	logShare := func(logit float64) float64 {
		if m.Loss == engine.SoftmaxLoss {
			return logit
		}
		return min(logit, 0) - math.Log1p(math.Exp(-math.Abs(logit)))
	}
	others := math.Inf(-1) // the log of the sum of their shares
	for i, logit := range z {
		if share := logShare(logit); i != j {
			others = max(others, share) + math.Log1p(math.Exp(-math.Abs(others-share)))
		}
	}
	return logShare(z[j]) - others
}

// Explain explains each row of a table, on all cores. Columns are matched as by
// [mlp.Model.PredictTable].
func (e *Explainer) Explain(ctx context.Context, table *data.Table) ([]Explanation, mlp.Surprises, error) {
	predictions, surprises, err := e.model.PredictTable(table)
	if err != nil {
		return nil, surprises, err
	}
	explanations := make([]Explanation, len(predictions))
	for row, p := range predictions {
		explanations[row].Prediction = p
	}
	done := 0
	for part := range model.Chunks(table, model.Of(e.model).Inputs.Width()) {
		if err := e.explainPart(ctx, part, explanations[done:]); err != nil {
			return nil, surprises, err
		}
		done += part.Rows()
	}
	return explanations, surprises, nil
}

func (e *Explainer) explainPart(ctx context.Context, table *data.Table, dst []Explanation) error {
	rows, err := e.values.Encode(table)
	if err != nil {
		return err
	}
	var taken atomic.Int64
	var workers sync.WaitGroup
	failures := make([]error, min(rows.Rows, runtime.GOMAXPROCS(0)))
	for w := range failures {
		workers.Go(func() {
			batch := e.values.NewBatch(1)
			for row := int(taken.Add(1)) - 1; row < rows.Rows && failures[w] == nil; row = int(taken.Add(1)) - 1 {
				failures[w] = cmp.Or(e.explainRow(&dst[row], batch, rows, row), ctx.Err())
			}
		})
	}
	workers.Wait()
	return cmp.Or(failures...)
}

func (e *Explainer) explainRow(dst *Explanation, batch *model.Batch, rows *model.Encoded, row int) error {
	j := e.chosen
	if z := rows.Logits(row); j < 0 {
		j = slices.Index(z, slices.Max(z))
	}
	values, err := e.values.Explain(batch, rows, row, j)
	dst.Of, dst.Output, dst.Base, dst.Contributions = e.outputs[j], values.Output, values.Base, values.Contributions
	return err
}
