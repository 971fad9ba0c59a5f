package encode

import (
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
)

// A Fold is a part of the rows. A row's inputs are learned from the targets of other folds
// alone: with its own target in them, the network would come to trust them too much.
type Fold uint8

const (
	folds = 10
	// Reserved is for the rows that validate first and are trained on later. Only the final
	// encoding learns from them.
	Reserved Fold = folds
	noFold   Fold = folds + 1 // for rows that come after training
)

// FoldOf returns the fold of the row with an ID.
func FoldOf(id int64) Fold { return Fold(infer.Mix(infer.Mix(uint64(id))) % folds) }

// Examples are rows with what the network is trained against: Labels or Targets.
type Examples struct {
	Inputs  *data.Table
	Labels  []int32
	Targets []float32 // rows×Target.Width
	Weights []float64 // or nil
	Folds   []Fold
}

func (x *Examples) weight(row int) float64 {
	if x.Weights == nil {
		return 1
	}
	return x.Weights[row]
}

// signals are what statistics are taken of, rows×width: the targets, or one-hot classes. Two
// classes need one. Beyond mostSignals, each class or target adds a fixed random code of ±1s.
type signals struct {
	values []float32
	width  int
}

const mostSignals = 16

func (s signals) row(i int) []float32 { return s.values[i*s.width:][:s.width] }

// signalWidth returns how many signals a target gives.
func (t *Target) signalWidth() int {
	if t.Task == data.Classify && t.Width() == 2 {
		return 1
	}
	return min(t.Width(), mostSignals)
}

func (t *Target) signals(x Examples) signals {
	s := signals{make([]float32, len(x.Folds)*t.signalWidth()), t.signalWidth()}
	add := func(row, output int, amount float32) {
		if t.Width() <= mostSignals {
			s.row(row)[output] += amount
			return
		}
		for j, code := 0, infer.Mix(uint64(output)); j < s.width; j, code = j+1, code>>1 {
			s.row(row)[j] += amount * (float32(code&1)*2 - 1)
		}
	}
	for row, label := range x.Labels {
		if s.width == 1 {
			s.values[row] = float32(label)
		} else {
			add(row, int(label), 1)
		}
	}
	// Unscaled targets could overflow a float32 when they are squared or summed.
	const tame = 1 << 40
	for i, y := range x.Targets {
		add(i/t.Width(), i%t.Width(), float32(math.Max(-tame, math.Min(tame, float64(y)))))
	}
	return s
}

// learning returns the rows that are not reserved.
func (x *Examples) learning() (rows []int) {
	rows = slices.Grow(rows, len(x.Folds))
	for row, f := range x.Folds {
		if f != Reserved {
			rows = append(rows, row)
		}
	}
	return rows
}
