// Package ranking measures how well scores order rows, in memory that grows with the
// rows and with the classes, but not with their product.
package ranking

import (
	"iter"
	"math"
	"slices"
)

// Rows yields the classes that each row has, and its score for every class. It is ranged over twice.
type Rows = iter.Seq2[[]int, []float64]

// A Result is for one class against the rest.
type Result struct {
	ROCAUC           float64 // NaN if the class is in every row or in none
	AveragePrecision float64 // 0 if it is in none
}

// A class holds the scores of its own rows, and counts the other rows among them.
type class struct {
	own    []float64 // rising
	others []int     // by how many of own they are at least as high as
	ties   int       // pairs of an own row and another with one score
}

// EachClass ranks each of so many classes against the rest.
func EachClass(rows Rows, classes int) []Result {
	all := make([]class, classes)
	for has, scores := range rows {
		for _, c := range has {
			all[c].own = append(all[c].own, scores[c])
		}
	}
	for c := range all {
		slices.Sort(all[c].own)
		all[c].others = make([]int, len(all[c].own)+1)
	}
	for has, scores := range rows {
		for c := range all {
			if !slices.Contains(has, c) {
				all[c].addOther(scores[c])
			}
		}
	}
	results := make([]Result, classes)
	for c := range all {
		results[c] = Result{all[c].rocAUC(), all[c].averagePrecision()}
	}
	return results
}

// Mean averages EachClass; of two classes it takes the second alone.
func Mean(rows Rows, classes int) (sum Result) {
	results := EachClass(rows, classes)
	if classes == 2 {
		return results[1]
	}
	for _, r := range results {
		sum = Result{sum.ROCAUC + r.ROCAUC, sum.AveragePrecision + r.AveragePrecision}
	}
	return Result{sum.ROCAUC / float64(classes), sum.AveragePrecision / float64(classes)}
}

func (c *class) addOther(score float64) {
	below, tied := slices.BinarySearch(c.own, score)
	reached := below
	if tied {
		reached, _ = slices.BinarySearch(c.own, math.Nextafter(score, math.Inf(1)))
	}
	c.others[reached]++
	c.ties += reached - below
}

// rocAUC is the share of pairs of an own row and another in which the own is higher; a tie is half.
func (c *class) rocAUC() float64 {
	wins, others := float64(c.ties)/2, 0
	for reached, n := range c.others {
		wins += float64(n) * float64(len(c.own)-reached)
		others += n
	}
	return wins / (float64(others) * float64(len(c.own)))
}

// averagePrecision is the mean, over the own rows, of the precision at a cut just under each.
func (c *class) averagePrecision() (mean float64) {
	wrong := 0
	for i, score := range slices.Backward(c.own) {
		wrong += c.others[i+1]
		below, _ := slices.BinarySearch(c.own, score)
		right := len(c.own) - below
		mean += float64(right) / float64(right+wrong)
	}
	return mean / float64(max(1, len(c.own)))
}
