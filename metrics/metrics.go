// Package metrics scores predictions, with the same results as scikit-learn.
//
// A class is an index from 0. Probabilities and values are flat and row-major,
// with a stated number of columns. A single column of probabilities means two
// classes and holds the probability of class 1.
//
// Slices that are empty, do not fit each other, or hold NaN or an infinity are
// an error. A score that valid input leaves undefined, such as the ROC AUC of
// one class, is NaN.
package metrics

import (
	"errors"
	"fmt"
	"math"
)

// Float is the element type of probabilities and values.
type Float interface{ float32 | float64 }

var errNoRows = errors.New("there are no rows to score")

// checkShape checks that truth and prediction are both rows×columns.
func checkShape(truth, predicted, columns int) error {
	switch {
	case truth != predicted:
		return fmt.Errorf("there are %d true values but %d predictions", truth, predicted)
	case truth == 0:
		return errNoRows
	case columns < 1 || truth%columns != 0:
		return fmt.Errorf("%d values do not make rows of %d columns", truth, columns)
	}
	return nil
}

func checkClasses(what string, classes []int, count int) error {
	for i, class := range classes {
		if class < 0 || class >= count {
			return fmt.Errorf("%s at index %d is class %d, outside 0 to %d", what, i, class, count-1)
		}
	}
	return nil
}

// checkLabels checks two lists of classes, of which there are count.
func checkLabels(truth, predicted []int, count int) error {
	if err := checkShape(len(truth), len(predicted), 1); err != nil {
		return err
	}
	if err := checkClasses("the truth", truth, count); err != nil {
		return err
	}
	return checkClasses("the prediction", predicted, count)
}

func checkFinite[F Float](what string, values []F) error {
	for i, v := range values {
		if v*0 != 0 {
			return fmt.Errorf("%s at index %d is %v, not a finite number", what, i, v)
		}
	}
	return nil
}

func checkUnitRange[F Float](what string, values []F) error {
	for i, v := range values {
		if v < 0 || v > 1 || math.IsNaN(float64(v)) {
			return fmt.Errorf("%s at index %d is %v, outside 0 to 1", what, i, v)
		}
	}
	return nil
}

// checkScores checks that each true class has a row of scores that covers it.
func checkScores[F Float](truth []int, scores []F, columns int) error {
	if len(truth) == 0 {
		return errNoRows
	}
	if columns < 1 || len(scores)%columns != 0 || len(scores)/columns != len(truth) {
		return fmt.Errorf("%d scores do not make %d rows of %d columns", len(scores), len(truth), columns)
	}
	if err := checkClasses("the truth", truth, max(columns, 2)); err != nil {
		return err
	}
	return checkFinite("the score", scores)
}

func checkProbabilities[F Float](truth []int, probabilities []F, columns int) error {
	if err := checkScores(truth, probabilities, columns); err != nil {
		return err
	}
	return checkUnitRange("the probability", probabilities)
}

// ratio is part/whole, and 0 where the whole is 0.
func ratio(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// sum adds pairwise, in NumPy's order. Averages of small fractions often fall
// on a rounding boundary, where the last bit decides a printed digit.
func sum(x []float64) float64 {
	const lanes, block = 8, 128
	if len(x) > block {
		half := len(x) / 2 / lanes * lanes
		return sum(x[:half]) + sum(x[half:])
	}
	var s [lanes]float64
	whole := len(x) / lanes * lanes
	for i, v := range x[:whole] {
		s[i%lanes] += v
	}
	total := ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]))
	for _, v := range x[whole:] {
		total += v
	}
	return total
}

func mean(x []float64) float64 { return sum(x) / float64(len(x)) }
