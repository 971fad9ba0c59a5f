package tabular

import (
	"maps"
	"slices"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
)

// sentinels warns of the numbers, such as -999, that may stand for missing values.
func (s *Set) sentinels() (notices []*message.Message) {
	const tried, mostNotices = 2000, 5
	trial, guesses := s.Subset(EvenRows(s.Rows(), tried)), s.inputs.guesses
	tables, holders := []*Table{trial.inputs}, map[float64][]int{}
	if s.task == infer.Regress && s.targets.guesses == guesses {
		tables = append(tables, trial.targets)
	}
	for _, t := range tables {
		for column, c := range t.Columns() {
			sample := func() []float64 {
				values, _ := t.ReadColumn(column, c.Format) // training reports an error
				return values
			}
			if at := t.sourceColumn(column); c.Used {
				for _, sentinel := range guesses.Sentinels(at, sample) {
					holders[sentinel] = append(holders[sentinel], at)
				}
			}
		}
	}
	for _, sentinel := range slices.Sorted(maps.Keys(holders))[:min(len(holders), mostNotices)] {
		notices = append(notices, guesses.SentinelNotice(sentinel, holders[sentinel]))
	}
	return notices
}
