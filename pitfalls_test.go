package mlp_test

import (
	"io"
	"math"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func TestSettingsThatMayNotLearnGetANotice(t *testing.T) {
	reaching := func(size float32, labels ...string) *data.Set {
		return sure(data.NewClassSet([]float32{1, -size, 2}, 1, labels))
	}
	trained := fitted(t, irisSet(), mlp.Config{Epochs: 1})
	small, large := reaching(50, "a", "b", "a"), reaching(5000, "a", "b", "a")
	for _, c := range []struct {
		set    *data.Set
		config mlp.Config
		want   string // "" for no notice
	}{
		{large, mlp.Config{Optimizer: mlp.LBFGS, Scale: mlp.ScaleNone}, "reach 5000, so L-BFGS"},
		{small, mlp.Config{Optimizer: mlp.LBFGS, Scale: mlp.ScaleNone, Poly: 2}, "reach 2500, so L-BFGS"},
		{small, mlp.Config{Optimizer: mlp.LBFGS, Scale: mlp.ScaleNone}, ""},
		{large, mlp.Config{Optimizer: mlp.LBFGS}, ""},
		{small, mlp.Config{Initializer: mlp.InitZeros}, "start from zeros"},
		{small, mlp.Config{Initializer: mlp.InitZeros, Hidden: []int{}}, ""},
		{irisSet(), mlp.Config{Start: trained, Holdout: 0.2}, "the held-out score will be too high"},
		{irisSet(), mlp.Config{Start: trained}, ""},
		{small, mlp.Config{Dropout: 0.5, Hidden: []int{}}, "dropout has no effect"},
		{small, mlp.Config{LabelSmoothing: 0.1, Loss: mlp.SquaredLoss}, "smoothing has no effect"},
		{small, mlp.Config{BalanceClasses: true}, "no longer true ones"},
		{small, mlp.Config{ClassWeights: map[string]float64{"b": 3}}, "no longer true ones"},
		{small, mlp.Config{BalanceClasses: true, Loss: mlp.PerceptronLoss}, ""},
		{reaching(3, "red", "Red", "blue"), mlp.Config{}, "taken as different classes"},
	} {
		got := strings.Join(trainerOf(t, c.set, c.config).Notices(), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: the notices are %q, want %q", c.config, got, c.want)
		}
	}
}

func TestTheObjectiveIsTheSavedModelsCost(t *testing.T) {
	m := fitted(t, irisSet(), mlp.Config{LearnScale: true, L2: 5, Rate: 0.1, Epochs: 10})
	wantNear(t, "the objective", m.History().Objective, sure(m.Evaluate(irisSet())).Cost(5), 1e-5)
}

func TestStartingWeightsMayHaveAUnitForEachOfTwoClasses(t *testing.T) {
	start := sure(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: [][]float32{{1, -1}}}}, Loss: mlp.SigmoidLoss}))
	set := sure(data.NewClassSet([]float32{-1, 1}, 1, []int{0, 1}))
	m := fitted(t, set, mlp.Config{Start: start, Optimizer: mlp.LBFGS, Epochs: 10})
	if score := sure(m.Evaluate(set)).Score; m.Outputs() != 2 || score != 1 {
		t.Errorf("%d outputs have the accuracy %v", m.Outputs(), score)
	}
}

func TestPredictNamesARowThatOverflows(t *testing.T) {
	for _, task := range []data.Task{data.Classify, data.Regress} {
		m := sure(mlp.NewModel(mlp.Weights{Task: task, Layers: []mlp.Layer{{Weights: [][]float32{{4, 8}}}}}))
		for _, huge := range []float32{3e38, float32(math.Inf(1))} {
			rows, out := make([]float32, 40), make([]float32, 80)
			rows[21], rows[39] = huge, 1
			wantErrorSaying(t, m.Predict(out, rows), "row 21,")
			wantNear(t, "a later row's answer", float64(out[79]), float64(outputsOf(m, 1)[1]), 0)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestANilOrZeroModelIsAnError(t *testing.T) {
	set := irisSet()
	for _, m := range []*mlp.Model{nil, {}} {
		_, _, tableErr := m.PredictTable(set.Inputs())
		for _, err := range []error{
			tableErr, m.Predict(nil, nil), m.Save(io.Discard), errorOf(m.PredictRecord(nil)), errorOf(m.Evaluate(set)), errorOf(m.Set(set.Inputs())),
			errorOf(m.WithThreshold(0.3)), errorOf(m.Members()), errorOf(m.Activations(set.Inputs(), 0)),
		} {
			wantErrorSaying(t, err, "nil or zero")
		}
		_, image := m.Image()
		counts := len(m.Columns()) + len(m.Targets()) + len(m.Classes()) + len(m.Layers()) + m.Outputs() + m.Config().Epochs + m.History().Kept
		if image || counts != 0 || m.Task() != "" || m.Loss() != "" || m.ReadOptions(data.Options{}).Expect != nil {
			t.Error("it describes itself as having something")
		}
	}
}

func TestNilOrZeroDataIsAnError(t *testing.T) {
	m := fitted(t, irisSet(), mlp.Config{Epochs: 1})
	for _, table := range []*data.Table{nil, {}} {
		_, _, err := m.PredictTable(table)
		wantErrorSaying(t, err, "no table")
		wantErrorSaying(t, errorOf(m.Set(table)), "no table")
		wantErrorSaying(t, errorOf(table.Set("")), "no table")
		wantErrorSaying(t, errorOf(m.Activations(table, 0)), "no row 0")
	}
	zero := &data.Set{}
	wantErrorSaying(t, errorOf(mlp.Fit(t.Context(), zero, mlp.Auto(zero))), "no rows")
	wantErrorSaying(t, errorOf(mlp.Fit(t.Context(), irisSet(), mlp.Config{Valid: zero})), "no rows")
	wantErrorSaying(t, errorOf(m.Evaluate(zero)), "no rows")
}
