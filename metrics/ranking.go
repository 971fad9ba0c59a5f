package metrics

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/ranking"
)

// An ROC curve shows what each threshold on a score catches, rightly and
// wrongly. Point i calls a row positive if its score is at least Thresholds[i].
// A rate is NaN if there is no row of its kind, and then so is AUC.
type ROC struct {
	FalsePositiveRate []float64
	TruePositiveRate  []float64
	Thresholds        []float64 // falling, from +Inf
	AUC               float64   // the area under the curve
}

// NewROC returns the ROC curve of scores, which should be high for the positive
// rows. Points in the middle of equal steps are left out.
func NewROC[F Float](positive []bool, scores []F) (*ROC, error) {
	cuts, err := thresholds(positive, scores)
	if err != nil {
		return nil, err
	}
	all := cuts[len(cuts)-1]
	r := new(ROC)
	add := func(c cut) {
		r.FalsePositiveRate = append(r.FalsePositiveRate, c.wrong/all.wrong)
		r.TruePositiveRate = append(r.TruePositiveRate, c.right/all.right)
		r.Thresholds = append(r.Thresholds, c.score)
	}
	before := cut{score: math.Inf(1)}
	add(before)
	for i, c := range cuts {
		r.AUC += (c.wrong - before.wrong) * (c.right + before.right) / 2
		if i == 0 || i == len(cuts)-1 ||
			cuts[i+1].wrong-c.wrong != c.wrong-before.wrong || cuts[i+1].right-c.right != c.right-before.right {
			add(c)
		}
		before = c
	}
	r.AUC /= all.wrong * all.right
	return r, nil
}

// A PrecisionRecall curve has a point for each distinct score, and a last one,
// with no threshold, at precision 1 and recall 0.
type PrecisionRecall struct {
	Precision  []float64
	Recall     []float64
	Thresholds []float64 // rising
	// AveragePrecision is Σ (Recall[i] − Recall[i+1]) · Precision[i].
	AveragePrecision float64
}

// NewPrecisionRecall returns the precision-recall curve of scores. With no
// positive row, recall is 1 at every threshold and the average precision is 0.
func NewPrecisionRecall[F Float](positive []bool, scores []F) (*PrecisionRecall, error) {
	cuts, err := thresholds(positive, scores)
	if err != nil {
		return nil, err
	}
	n, positives := len(cuts), cuts[len(cuts)-1].right
	c := &PrecisionRecall{Precision: make([]float64, n+1), Recall: make([]float64, n+1), Thresholds: make([]float64, n)}
	c.Precision[n] = 1
	for k, at := range cuts {
		i := n - 1 - k
		c.Thresholds[i], c.Precision[i], c.Recall[i] = at.score, at.right/(at.right+at.wrong), 1
		if positives > 0 {
			c.Recall[i] = at.right / positives
		}
		c.AveragePrecision += (c.Recall[i] - c.Recall[i+1]) * c.Precision[i]
	}
	return c, nil
}

// ROCAUC is the area under the ROC curve: of class 1 if there are two classes,
// and otherwise the mean of each class against the rest. It is NaN unless every
// class occurs in truth.
func ROCAUC[F Float](truth []int, scores []F, columns int) (float64, error) {
	result, err := oneVsRest(truth, scores, columns)
	return result.ROCAUC, err
}

// AveragePrecision sums up the precision-recall curve: of class 1 if there are
// two classes, and otherwise as the mean of each class against the rest.
func AveragePrecision[F Float](truth []int, scores []F, columns int) (float64, error) {
	result, err := oneVsRest(truth, scores, columns)
	return result.AveragePrecision, err
}

func oneVsRest[F Float](truth []int, scores []F, columns int) (ranking.Result, error) {
	if err := checkScores(truth, scores, columns); err != nil {
		return ranking.Result{}, err
	}
	row := make([]float64, max(columns, 2))
	rows := func(yield func([]int, []float64) bool) {
		for i := range truth {
			for c := range row { // a lone column is that of class 1
				row[c] = float64(scores[i*columns+min(c, columns-1)])
			}
			if !yield(truth[i:i+1], row) {
				return
			}
		}
	}
	return ranking.Mean(rows, len(row)), nil
}

// A cut counts the positive and the negative rows at or above a score.
type cut struct{ score, right, wrong float64 }

// thresholds returns a cut for each distinct score, from high to low.
func thresholds[F Float](positive []bool, scores []F) ([]cut, error) {
	if err := checkShape(len(positive), len(scores), 1); err != nil {
		return nil, err
	}
	if err := checkFinite("the score", scores); err != nil {
		return nil, err
	}
	var positives []F
	for i, score := range scores {
		if positive[i] {
			positives = append(positives, score)
		}
	}
	slices.Sort(positives)
	sorted := slices.Clone(scores)
	slices.Sort(sorted)

	var cuts []cut
	below := len(positives)
	for i, score := range slices.Backward(sorted) {
		if i > 0 && sorted[i-1] == score {
			continue
		}
		for below > 0 && positives[below-1] >= score {
			below--
		}
		right := len(positives) - below
		cuts = append(cuts, cut{float64(score), float64(right), float64(len(sorted) - i - right)})
	}
	return cuts, nil
}
