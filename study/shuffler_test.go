package study

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAShuffleIsJudgedAsEvaluateJudgesTheShuffledTable(t *testing.T) {
	const rows = 200
	random := rand.New(rand.NewPCG(5, 6))
	var a, b, yes, no, count []float64
	for i := range rows {
		a, b = append(a, float64(random.IntN(4))), append(b, random.NormFloat64())
		yes, no, count = append(yes, float64(int(a[i])/2)), append(no, max(0, math.Copysign(1, b[i]))), append(count, a[i]+float64(i%2))
	}
	order, moved := random.Perm(rows), slices.Clone(a)
	for row, source := range order {
		moved[row] = a[source]
	}
	for name, c := range map[string]struct {
		task    data.Task
		loss    mlp.Loss
		targets []data.Column
	}{
		"classes":     {data.Classify, mlp.SoftmaxLoss, []data.Column{data.Numbers("y", count)}},
		"one-vs-all":  {data.Classify, mlp.SigmoidLoss, []data.Column{data.Numbers("y", count)}},
		"two classes": {data.Classify, mlp.SigmoidLoss, []data.Column{data.Numbers("y", yes)}},
		"labels":      {data.Multilabel, mlp.SigmoidLoss, []data.Column{data.Numbers("y", yes), data.Numbers("z", no)}},
		"values":      {data.Regress, mlp.HuberLoss, []data.Column{data.Numbers("y", count), data.Numbers("z", no)}},
		"counts":      {data.Regress, mlp.PoissonLoss, []data.Column{data.Numbers("y", count)}},
	} {
		with := func(a []float64) *data.Set {
			inputs := sure(data.NewTable(data.Numbers("a", a), data.Numbers("b", b)))
			return sure(data.NewSet(inputs, sure(data.NewTable(c.targets...)), c.task))
		}
		model := sure(mlp.Fit(t.Context(), with(a), mlp.Config{Hidden: []int{8}, Loss: c.loss, Poly: 2, Rate: 0.03, Epochs: 20}))
		before, after := sure(model.Evaluate(with(a))), sure(model.Evaluate(with(moved)))
		wantLoss, wantScore := after.Loss-before.Loss, before.Score-after.Score
		if c.task == data.Regress {
			wantScore = -wantScore
		}
		s := sure(newShuffler(model, with(a)))
		_, _, _ = s.harm(1, order) // must leave nothing behind
		loss, score, err := s.harm(0, order)
		if err != nil || wantScore <= 0 || math.Abs(loss-wantLoss) > 1e-6 || math.Abs(score-wantScore) > 1e-6 {
			t.Errorf("%s: the harm is %v and %v (%v), want %v and %v", name, loss, score, err, wantLoss, wantScore)
		}
	}
}

func BenchmarkImportance(b *testing.B) {
	const rows, columns = 5000, 400
	random, values, labels := rand.New(rand.NewPCG(7, 8)), make([]float32, rows*columns), make([]int, rows)
	for i := range values {
		values[i], labels[i/columns] = random.Float32(), random.IntN(10)
	}
	set := sure(data.NewClassSet(values, columns, labels))
	model := sure(mlp.Fit(b.Context(), set, mlp.Config{Hidden: []int{25}, Epochs: 1}))
	for b.Loop() {
		sure(Importance(b.Context(), model, set, ImportanceOptions{}))
	}
}
