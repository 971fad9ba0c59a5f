package encode

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/tabular"
)

// A text has a model for each of textFolds, which is two of the other folds together; then
// one without the reserve; then one of all rows.
const (
	textFolds  = folds / 2
	textModels = textFolds + 2
)

// textModel returns the model that has not seen the rows of a fold.
func textModel(f Fold) int {
	if f < folds {
		return int(f) % textFolds
	}
	return textFolds + int(f-Reserved)
}

// hasSeen reports whether a model learns from the rows of a fold.
func hasSeen(model int, f Fold) bool {
	if f == Reserved {
		return model == textModel(noFold)
	}
	return model != textModel(f)
}

// learnText fits ridge regressions of the signals on a column's TF-IDF vectors.
func learnText(c *Column, at int, x Examples, s signals) (models [textModels]*Text, _ error) {
	k, err := kernel.Chosen()
	if err != nil {
		return models, err
	}
	names, codes := tabular.Of(x.Inputs).Categories(at, c.Format)
	rows := rowsForText(names, codes)
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = names[codes[row]]
	}
	const lanes, mostWeights = 16, 1 << 22
	width := (textModels*s.width + lanes - 1) / lanes * lanes
	terms, idfs := vocabulary(texts, mostWeights/width)
	index := (&Text{Terms: terms}).indexed()

	r := ridge{kernel: k, width: width, rows: sparseMatrix{starts: []int{0}}}
	var split splitter
	for _, text := range texts {
		r.rows.add(split.tfidf(text, index, idfs, 1))
	}
	r.columns = r.rows.transposed(len(terms))
	weights := r.solve(r.problem(x, s, rows))

	mean, factor := heldOutScale(r.rows.times(k, weights, width), width, s.width, x.Folds, rows)
	for m := range models {
		t := &Text{Terms: terms, index: index, Table: make([]float32, 0, len(terms)*(1+s.width))}
		for _, center := range mean {
			t.Bias = append(t.Bias, float32(-center*factor))
		}
		for term, idf := range idfs {
			t.Table = append(t.Table, idf)
			for _, w := range weights[term*width+m*s.width:][:s.width] {
				t.Table = append(t.Table, w*float32(factor))
			}
		}
		models[m] = t
	}
	return models, nil
}

// rowsForText returns all rows or, if their texts are too long for that, evenly spaced ones.
func rowsForText(names []string, codes []int32) []int {
	const mostBytes = 1 << 24 // each gives about one non-zero
	bytes := 1
	for _, code := range codes {
		bytes += len(names[code])
	}
	return tabular.EvenRows(len(codes), max(1, int(float64(len(codes))*min(1, mostBytes/float64(bytes)))))
}

// vocabulary returns the commonest terms of those that are in two texts or more, and
// ln((1+texts)/(1+texts with the term)) + 1 for each.
func vocabulary(texts []string, most int) (terms []string, idfs []float32) {
	type seen struct{ texts, latest int32 }
	found := map[string]*seen{}
	var split splitter
	for i, text := range texts {
		split.eachTerm(text, func(term []byte) {
			if s := found[string(term)]; s == nil {
				found[string(term)] = &seen{1, int32(i)}
			} else if s.latest != int32(i) {
				*s = seen{s.texts + 1, int32(i)}
			}
		})
	}
	maps.DeleteFunc(found, func(_ string, s *seen) bool { return s.texts < 2 })
	terms = slices.SortedFunc(maps.Keys(found), func(a, b string) int {
		return cmp.Or(cmp.Compare(found[b].texts, found[a].texts), strings.Compare(a, b))
	})
	terms = terms[:min(most, len(terms))]
	for _, term := range terms {
		idfs = append(idfs, float32(math.Log(float64(1+len(texts))/float64(1+found[term].texts))+1))
	}
	return terms, idfs
}

// problem returns the row weights and the targets, rows×width, of every model and signal.
// A model's targets are centred on its own rows.
func (r *ridge) problem(x Examples, s signals, rows []int) (weights, targets []float32) {
	weights, targets = make([]float32, len(rows)*r.width), make([]float32, len(rows)*r.width)
	for model := range textModels {
		var seen, total float64
		means := make([]float64, s.width)
		for _, row := range rows {
			if hasSeen(model, x.Folds[row]) {
				seen, total = seen+1, total+x.weight(row)
				for j, t := range s.row(row) {
					means[j] += x.weight(row) * float64(t)
				}
			}
		}
		for i, row := range rows {
			for j := 0; j < s.width && total > 0 && hasSeen(model, x.Folds[row]); j++ {
				at := i*r.width + model*s.width + j
				weights[at], targets[at] = float32(x.weight(row)*seen/total), s.row(row)[j]-float32(means[j]/total)
			}
		}
	}
	return weights, targets
}

// heldOutScale returns what standardises the scores that training rows get from the models
// that have not seen them: a mean for each signal, and one factor.
func heldOutScale(scores []float32, width, signals int, rowFolds []Fold, rows []int) (means []float64, factor float64) {
	variance := 0.0
	for j := range signals {
		var s summary
		for i, row := range rows {
			if f := rowFolds[row]; f != Reserved {
				s.add(float64(scores[i*width+textModel(f)*signals+j]))
			}
		}
		means, variance = append(means, s.mean()), variance+s.deviation()*s.deviation()/float64(signals)
	}
	return means, inverse(math.Sqrt(variance))
}
