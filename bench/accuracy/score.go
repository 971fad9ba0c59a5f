package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/metrics"
)

// A score is taken over the tested rows of all folds together.
type score struct {
	rows int
	// miss is the share misclassified, or the RMSE over the target's standard deviation.
	miss                 float64
	logLoss, calibration float64 // for classes
	seconds, slowest     float64 // of a fit: the mean and the most
}

func newScore(task data.Task, fits []fit) (s score, err error) {
	var truth, predicted []float64
	for _, f := range fits {
		truth, predicted = append(truth, f.Truth...), append(predicted, f.Predicted...)
		s.seconds, s.slowest = s.seconds+f.Seconds/float64(len(fits)), max(s.slowest, f.Seconds)
	}
	if s.rows = len(truth); task == data.Regress {
		r2, err := metrics.R2(truth, predicted, 1)
		s.miss = math.Sqrt(1 - r2)
		return s, err
	}
	classes, labels := len(predicted)/max(1, len(truth)), make([]int, len(truth))
	for row := range labels {
		p := predicted[row*classes:][:classes]
		if labels[row] = int(truth[row]); slices.Index(p, slices.Max(p)) != labels[row] {
			s.miss += 1 / float64(s.rows)
		}
	}
	s.logLoss, err = metrics.LogLoss(labels, predicted, classes)
	calibration, errBins := metrics.NewCalibration(labels, predicted, classes, 10)
	if err := cmp.Or(err, errBins); err != nil {
		return s, err
	}
	s.calibration = calibration.ExpectedError
	return s, nil
}
