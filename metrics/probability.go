package metrics

import (
	"fmt"
	"math"
	"slices"
)

// LogLoss is the mean of −ln p, p being the probability given to the true class.
// p is kept within [ε, 1−ε], ε being the machine epsilon of F, so a certain
// mistake costs 15.9 in float32 and 36.0 in float64.
func LogLoss[F Float](truth []int, probabilities []F, columns int) (float64, error) {
	if err := checkProbabilities(truth, probabilities, columns); err != nil {
		return 0, err
	}
	total := 0.0
	for i, class := range truth {
		switch {
		case columns > 1:
			total += surprise(probabilities[i*columns+class])
		case class == 1:
			total += surprise(probabilities[i])
		default:
			total += surprise(1 - probabilities[i])
		}
	}
	return total / float64(len(truth)), nil
}

// BinaryCrossEntropy is the mean of −y·ln p − (1−y)·ln(1−p) over all outputs of
// all rows, y being the target (one-hot, for classes). It clips as [LogLoss] does.
func BinaryCrossEntropy[F Float](targets, probabilities []F) (float64, error) {
	if err := checkShape(len(targets), len(probabilities), 1); err != nil {
		return 0, err
	}
	if err := checkUnitRange("the target", targets); err != nil {
		return 0, err
	}
	if err := checkUnitRange("the probability", probabilities); err != nil {
		return 0, err
	}
	total := 0.0
	for i, p := range probabilities {
		y := float64(targets[i])
		total += y*surprise(p) + (1-y)*surprise(1-p)
	}
	return total / float64(len(targets)), nil
}

// surprise is −ln p, with p clipped.
func surprise[F Float](p F) float64 {
	epsilon := 0x1p-52
	if _, single := any(p).(float32); single {
		epsilon = 0x1p-23
	}
	return -math.Log(min(max(float64(p), epsilon), 1-epsilon))
}

// Calibration compares stated probabilities with how often they come true.
type Calibration struct {
	Bins []CalibrationBin `json:"bins"` // those that hold rows, from low to high
	// ExpectedError is the mean over rows of their bin's |Observed − Predicted|.
	ExpectedError float64 `json:"expected_error"`
}

// A CalibrationBin sums up the rows with similar probabilities.
type CalibrationBin struct {
	Predicted float64 `json:"predicted"` // their mean probability
	Observed  float64 `json:"observed"`  // the share that came true
	Rows      int     `json:"rows"`
}

const maxBins = 1 << 20

// NewCalibration sorts rows into bins of equal width. With two classes it bins
// the probability of class 1; with more, that of each row's likeliest class.
func NewCalibration[F Float](truth []int, probabilities []F, columns, bins int) (*Calibration, error) {
	if bins < 1 || bins > maxBins {
		return nil, fmt.Errorf("calibration takes 1 to %d bins, not %d", maxBins, bins)
	}
	if err := checkProbabilities(truth, probabilities, columns); err != nil {
		return nil, err
	}
	edges := make([]float64, bins-1)
	for i := range edges {
		edges[i] = float64(i+1) * (1 / float64(bins))
	}
	totals := make([]CalibrationBin, bins)
	for i, class := range truth {
		row := probabilities[i*columns:][:columns]
		p, stated := row[columns-1], 1
		if columns > 2 {
			p = slices.Max(row)
			stated = slices.Index(row, p)
		}
		bin, _ := slices.BinarySearch(edges, float64(p))
		totals[bin].Predicted += float64(p)
		totals[bin].Observed += float64(count(class == stated))
		totals[bin].Rows++
	}
	c := new(Calibration)
	for _, t := range totals {
		if n := float64(t.Rows); n > 0 {
			c.Bins = append(c.Bins, CalibrationBin{t.Predicted / n, t.Observed / n, t.Rows})
			c.ExpectedError += math.Abs(t.Observed-t.Predicted) / float64(len(truth))
		}
	}
	return c, nil
}
