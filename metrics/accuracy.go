package metrics

import (
	"fmt"
	"maps"
	"slices"
)

// Accuracy is the share of rows whose class is predicted correctly.
func Accuracy(truth, predicted []int) (float64, error) {
	if err := checkShape(len(truth), len(predicted), 1); err != nil {
		return 0, err
	}
	right := 0
	for i, class := range truth {
		if predicted[i] == class {
			right++
		}
	}
	return ratio(right, len(truth)), nil
}

// BalancedAccuracy is the mean recall of the classes that occur in truth.
func BalancedAccuracy(truth, predicted []int) (float64, error) {
	if err := checkShape(len(truth), len(predicted), 1); err != nil {
		return 0, err
	}
	support, right := map[int]int{}, map[int]int{}
	for i, class := range truth {
		support[class]++
		if predicted[i] == class {
			right[class]++
		}
	}
	var recalls []float64
	for _, class := range slices.Sorted(maps.Keys(support)) {
		recalls = append(recalls, ratio(right[class], support[class]))
	}
	return mean(recalls), nil
}

// TopKAccuracy is the share of rows whose true class is among the k with the
// highest scores. Of equal scores the later class ranks higher. A single column
// predicts class 1 where it exceeds 0.5.
func TopKAccuracy[F Float](truth []int, scores []F, columns, k int) (float64, error) {
	if k < 1 {
		return 0, fmt.Errorf("top-k accuracy needs k of 1 or more, not %d", k)
	}
	check := checkScores[F]
	if columns == 1 {
		check = checkProbabilities[F]
	}
	if err := check(truth, scores, columns); err != nil {
		return 0, err
	}
	right := 0
	for i, class := range truth {
		if rank(scores[i*columns:][:columns], class) < k {
			right++
		}
	}
	return ratio(right, len(truth)), nil
}

// rank counts the classes that come ahead of class.
func rank[F Float](row []F, class int) int {
	if len(row) == 1 {
		if (row[0] > 0.5) == (class == 1) {
			return 0
		}
		return 1
	}
	ahead := 0
	for other, score := range row {
		if score > row[class] || score == row[class] && other > class {
			ahead++
		}
	}
	return ahead
}
