package mlp_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// A torchRecord is what testdata/pytorch.py writes.
type torchRecord struct {
	Inputs  []float32
	Weights []float64
	Layers  []mlp.Layer
	Targets map[string][]float32
	Cases   []torchCase
}

type torchCase struct {
	Name, Targets string
	Outputs       int
	Weighted      bool
	Config        mlp.Config
	Losses        []float64 // in each epoch, and after the last
}

func (r torchRecord) set(c torchCase) *data.Set {
	task := map[string]data.Task{"labels": data.Multilabel, "values": data.Regress, "counts": data.Regress}[c.Targets]
	rows, targets := len(r.Weights), r.Targets[c.Targets]
	set := sure(data.NewSet(sure(data.FromRows(r.Inputs, len(r.Inputs)/rows)), sure(data.FromRows(targets, len(targets)/rows)), cmp.Or(task, data.Classify)))
	if c.Weighted {
		return sure(set.WithWeights(r.Weights))
	}
	return set
}

// start returns the recorded layers, with the last cut to the case's outputs.
func (r torchRecord) start(c torchCase, task data.Task) *mlp.Model {
	layers, last := slices.Clone(r.Layers[:len(r.Layers)-1]), r.Layers[len(r.Layers)-1]
	for l := range layers {
		layers[l].Activation = c.Config.Activation
	}
	cut := mlp.Layer{Biases: last.Biases[:c.Outputs]}
	for _, row := range last.Weights {
		cut.Weights = append(cut.Weights, row[:c.Outputs])
	}
	return sure(mlp.NewModel(mlp.Weights{Layers: append(layers, cut), Task: task}))
}

func TestTenEpochsFromTheSameWeightsMatchPyTorch(t *testing.T) {
	var record torchRecord
	if err := json.Unmarshal(sure(os.ReadFile("testdata/pytorch.json")), &record); err != nil || len(record.Cases) == 0 {
		t.Fatalf("the record has %d cases: %v", len(record.Cases), err)
	}
	for _, c := range record.Cases {
		t.Run(c.Name, func(t *testing.T) {
			set, config := record.set(c), c.Config
			config.Start, config.Scale, config.InOrder = record.start(c, set.Task()), mlp.ScaleNone, true
			config.Epochs, config.Batch = 10, cmp.Or(config.Batch, mlp.FullBatch)
			history := fitted(t, set, config).History()
			losses := slices.Concat(history.Loss, []float64{history.Objective})
			for i, want := range c.Losses {
				wantNear(t, fmt.Sprint("loss ", i+1), losses[i], want, 2e-6)
			}
		})
	}
}
