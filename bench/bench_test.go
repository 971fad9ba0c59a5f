package main

import (
	"math"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/kernel"
)

func TestAStepCountsThreeProductsALayerButNoDeltasForTheInputs(t *testing.T) {
	w := workload{Layers: []int{5, 7, 3}, Batch: 10, recipe: plain}
	if got, want := w.stepOperations(), 2.0*10*(2*5*7+3*7*3); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAShapeThatSomePeerCannotRunIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"4-3": "not 4", "4-x-3,relu,8,4": `"x"`, "4-3,relu,8,0": `"0"`, "4,relu,8,4": "at least 3 classes",
		"4-9,relu,8,4": "at most 8", "4-3,mish,8,4": "every peer", "4-3,relu,8,3": "whole batches",
	} {
		if _, err := parseShape(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}

func TestUnequalLearningFailsTheRun(t *testing.T) {
	for _, c := range []struct {
		ours, theirs float64
		fair         bool
	}{{1, 1.1, true}, {1, 1.9, false}, {1.9, 1, false}, {2, 2, false}, {1, math.NaN(), false}} {
		r := trainingResult{firstLoss: 2, ours: &contender{loss: c.ours}, theirs: []*contender{{loss: c.theirs}}}
		if err := r.checkLosses(); (err == nil) != c.fair {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestOurSideLearnsAndIsMeasuredWithoutPeers(t *testing.T) {
	w, err := parseShape("6-9-4,tanh,400,8")
	if err != nil {
		t.Fatal(err)
	}
	w.recipe = recipe{Members: 2, Dropout: 0.1, LearnScale: true, ValidRows: 40}
	b := &bench{schedule: schedule{rounds: 1}, kernels: kernel.Available()[0], folder: t.TempDir()}
	trained, err := b.train(t.Context(), w, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := trained.checkLosses(); err != nil {
		t.Error(err)
	}
	predicted, err := b.predict(t.Context(), w, nil)
	if err != nil || trained.ours.best == 0 || predicted.oneRow.ours.best == 0 || predicted.bulk.ours.best == 0 {
		t.Errorf("got %+v and %+v, %v", trained, predicted, err)
	}
}
