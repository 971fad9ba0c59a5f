package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
)

// Row i is tested in fold i mod allFolds.
const allFolds = 5

// A job is one learner on one table.
type job struct {
	table
	Learner string `json:"learner"`
	Folds   int    `json:"folds"`
	Seed    uint64 `json:"seed"`

	effort float64
}

// An outcome is a learner's raw answers, so that one piece of code scores them all.
type outcome struct {
	Version string `json:"version"`
	Fits    []fit  `json:"fits"`

	deviation float64 // of a regression's targets, tested or not
}

type fit struct {
	Truth     []float64 `json:"truth"`     // a value, or the index of a class
	Predicted []float64 `json:"predicted"` // a value, or a probability for each class
	Seconds   float64   `json:"seconds"`   // of CPU time, to fit the encoding and the model and to predict
}

func (j job) runOurs(ctx context.Context) (o outcome, err error) {
	options := source.Options{Task: j.Task, Labels: j.Labels, Data: data.Options{Drop: j.Drop}}
	if j.Target > 0 {
		options.Targets = []string{strconv.Itoa(j.Target)}
	}
	set, err := source.Set(j.File, options)
	if err != nil {
		return o, err
	}
	if o.Version = runtime.Version(); j.Task == data.Regress {
		targets, err := tabular.Of(set.Targets()).ReadColumn(0, tabular.Format{Kind: data.KindNumber})
		if err != nil {
			return o, err
		}
		o.deviation = math.Sqrt(encode.MomentsOf(targets).Squares / float64(len(targets)))
	}
	if j.Test != "" {
		test, err := source.Set(j.Test, source.Options{Task: j.Task, Labels: j.TestLabels})
		if err != nil {
			return o, err
		}
		err = j.fitOurs(ctx, &o, set, test)
		return o, err
	}
	for fold := range j.Folds {
		var split data.Split
		for row := range set.Rows() {
			if row%allFolds == fold {
				split.Test = append(split.Test, row)
			} else {
				split.Train = append(split.Train, row)
			}
		}
		if err := j.fitOurs(ctx, &o, set.Subset(split.Train), set.Subset(split.Test)); err != nil {
			return o, err
		}
	}
	return o, nil
}

func (j job) fitOurs(ctx context.Context, o *outcome, train, test *data.Set) error {
	start := cpuSeconds()
	config := mlp.Auto(train)
	config.Seed, config.Effort = j.Seed, config.Effort*j.effort
	model, err := mlp.Fit(ctx, train, config)
	if err != nil {
		return err
	}
	e, err := model.Evaluate(test)
	if err != nil {
		return err
	}
	f := fit{Seconds: cpuSeconds() - start}
	for row, p := range e.Predictions {
		if j.Task == data.Regress {
			f.Truth, f.Predicted = append(f.Truth, e.Targets[row]), append(f.Predicted, p.Values...)
		} else {
			f.Truth, f.Predicted = append(f.Truth, float64(e.Truth[row])), append(f.Predicted, p.Probabilities...)
		}
	}
	o.Fits = append(o.Fits, f)
	return nil
}

//go:embed peers.py
var peerScript string

func (j job) runPeer(ctx context.Context, python string) (o outcome, err error) {
	request, err := json.Marshal(j)
	if err != nil {
		return o, err
	}
	command := exec.CommandContext(ctx, python, "-c", peerScript)
	command.Stdin, command.Stderr = bytes.NewReader(request), os.Stderr
	answer, err := command.Output()
	if err != nil {
		return o, cmp.Or(ctx.Err(), fmt.Errorf("%w; name an interpreter that has pandas and the peer with -python, or leave it out of -peers", err))
	}
	err = json.Unmarshal(answer, &o)
	return o, err
}
