package mlp_test

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// halfPlane has rows whose class is the side of a line that lies at an angle.
func halfPlane(seed uint64, rows int, angle float64) *data.Set {
	values, labels := normalValues(seed, 2*rows), make([]int, rows)
	for row := range labels {
		if float64(values[2*row])*math.Cos(angle)+float64(values[2*row+1])*math.Sin(angle) > 0 {
			labels[row] = 1
		}
	}
	return sure(data.NewClassSet(values, 2, labels))
}

func feedHalfPlanes(t *testing.T, trainer *mlp.Trainer, batches int, angle float64) (accuracy float64) {
	for i := range batches {
		sure(trainer.Feed(t.Context(), halfPlane(uint64(100+i), 100, angle)))
	}
	return sure(sure(trainer.Model()).Score(halfPlane(2, 1000, angle))).Score
}

func TestADefaultModelGoesOnLearningUnderItsOwnSettings(t *testing.T) {
	first := halfPlane(1, 300, 0)
	model := fitted(t, first, mlp.Auto(first))
	config := model.Config()
	config.Start = model
	trainer := trainerOf(t, first, config)
	if got := feedHalfPlanes(t, trainer, 20, 0); got < 0.97 {
		t.Errorf("more of the same rows leave an accuracy of %v", got)
	}
	if got := feedHalfPlanes(t, trainer, 60, 2); got < 0.95 {
		t.Errorf("after the line has turned the accuracy is %v", got)
	}
	var saved bytes.Buffer
	if err := errors.Join(trainer.Checkpoint(&saved), trainerOf(t, first, config).Resume(&saved)); err != nil {
		t.Error(err)
	}
}

func TestDiscardedBatchesGetANoticeWhoseAdviceWorks(t *testing.T) {
	for _, holdout := range []float64{0.2, 0} {
		trainer := trainerOf(t, halfPlane(1, 300, 0), mlp.Config{Hidden: []int{8}, Rate: 0.05, Holdout: holdout})
		feedHalfPlanes(t, trainer, 10, 0)
		accuracy := feedHalfPlanes(t, trainer, 40, math.Pi)
		noticed := strings.Contains(strings.Join(trainer.Notices(), "\n"), "Model discards")
		if stale := holdout > 0; noticed != stale || (accuracy < 0.9) != stale {
			t.Errorf("with a Holdout of %v the accuracy is %v, and the notices are %q", holdout, accuracy, trainer.Notices())
		}
	}
}

func TestAStreamsHistoryStaysBoundedAndKeepsItsBestEpoch(t *testing.T) {
	const batches = 16_000
	first, config := halfPlane(1, 60, 0), mlp.Config{Hidden: []int{}, Epochs: 2, Rate: 0.05, Holdout: 0.3, Threads: 1}
	trainer := trainerOf(t, first, config)
	same, opposite, least := halfPlane(2, 4, 0), halfPlane(2, 4, math.Pi), math.Inf(1)
	for i := 1; i <= batches; i++ {
		batch := opposite
		if i < 30 {
			batch = same
		}
		epoch := sure(trainer.Feed(t.Context(), batch))
		if least = min(least, epoch.ValidLoss); epoch.Number != i {
			t.Fatalf("batch %d is epoch %d", i, epoch.Number)
		}
	}
	h := sure(trainer.Model()).History()
	if len(h.Loss) > 10_002 || len(h.Loss)+h.Forgotten != batches || len(h.ValidLoss) != len(h.Loss) || h.ValidLoss[h.Kept-1] != least {
		t.Errorf("%d losses and %d validated, %d forgotten; entry %d is kept", len(h.Loss), len(h.ValidLoss), h.Forgotten, h.Kept)
	}
	var saved bytes.Buffer
	if err := errors.Join(trainer.Checkpoint(&saved), trainerOf(t, first, config).Resume(&saved)); err != nil {
		t.Error(err)
	}
}

// BenchmarkModelOfAStream takes a model after ever more batches; its time and memory should not grow.
func BenchmarkModelOfAStream(b *testing.B) {
	trainer, batch, fed := sure(mlp.NewTrainer(halfPlane(1, 200, 0), mlp.Config{})), halfPlane(2, 8, 0), 0
	defer trainer.Close()
	for _, batches := range []int{100, 10_000, 1_000_000} {
		for ; fed < batches; fed++ {
			sure(trainer.Feed(b.Context(), batch))
		}
		b.Run(strconv.Itoa(batches), func(b *testing.B) {
			for b.Loop() {
				sure(trainer.Model())
			}
			b.ReportMetric(float64(liveBytes()), "live-bytes")
		})
	}
}
