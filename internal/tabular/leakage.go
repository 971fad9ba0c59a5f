package tabular

import (
	"fmt"
	"math"
)

// leaks warns of inputs that copy a target, even under other names or units, or that give the class away.
func (s *Set) leaks() (notices []string) {
	const sampled = 2000
	if s.inputs.array != nil || s.Rows() <= 4 { // a truth table may well repeat an input
		return nil
	}
	rows := make([]int, min(s.Rows(), sampled))
	for i := range rows {
		rows[i] = i * s.Rows() / len(rows)
	}
	sample := s.Subset(rows)
	for column, info := range s.inputs.Columns() {
		if !info.Used || info.Err != nil {
			continue
		}
		// The sample rules out nearly every column cheaply.
		var how string
		switch {
		case sample.copies(column, info.Format) && s.copies(column, info.Format):
			how = "%s copies the target"
		case s.task != Classify || !sample.determines(column, info, 1) || !s.determines(column, info, accident):
			continue
		case info.Format.Kind == KindCategory:
			how = "each category of %s has only one class"
		default:
			how = "whether %s is missing tells the class"
		}
		at := s.inputs.sourceColumn(column)
		notices = append(notices, fmt.Sprintf(how+", so the score may be due to leakage; --drop %s leaves it out",
			s.inputs.label(at), s.inputs.argument(at)))
	}
	return notices
}

// accident is the chance below which a pattern is taken to be real.
const accident = 1e-6

// determines reports whether rows of one category have one class, and labels
// drawn at random would do so with at most the given chance. Numbers and dates
// have two categories: missing, and not.
func (s *Set) determines(column int, info ColumnInfo, chance float64) bool {
	var codes []int32
	switch {
	case info.Format.Kind == KindCategory:
		_, codes = s.inputs.Categories(column, info.Format)
	case info.Missing > 0:
		values, _ := s.inputs.ReadColumn(column, info.Format) // an error would be info.Err
		codes = make([]int32, len(values))
		for row, value := range values {
			if math.IsNaN(value) {
				codes[row] = 1
			}
		}
	default:
		return false
	}
	sizes, classOf, logChance := s.classSizes(), make(map[int32]int32), 0.0
	for row, code := range codes {
		label := s.labels[row]
		switch class, seen := classOf[code]; {
		case !seen:
			classOf[code] = label
		case class != label:
			return false
		default:
			logChance += math.Log(float64(sizes[label]) / float64(s.Rows()))
		}
	}
	return logChance <= math.Log(chance)
}

func (s *Set) copies(column int, format Format) bool {
	if s.task == Classify {
		return s.renamesClasses(column, format)
	}
	if format.Kind != KindNumber {
		return false
	}
	x, err := s.inputs.ReadColumn(column, format)
	for target := 0; err == nil && target < s.targets.Width(); target++ {
		if y, err := s.targets.ReadColumn(target, Format{Kind: KindNumber}); err == nil && collinear(x, y) {
			return true
		}
	}
	return false
}

// renamesClasses reports whether a column's values and the classes pair off one to one.
func (s *Set) renamesClasses(column int, format Format) bool {
	values, codes := s.inputs.Categories(column, format)
	if len(values) > len(s.classes) || 2*len(values) > s.Rows() {
		return false
	}
	classOf, valueOf := make([]int32, len(values)), make([]int32, len(s.classes)) // each plus one
	for row, code := range codes {
		label := s.labels[row]
		if classOf[code] == 0 && valueOf[label] == 0 {
			classOf[code], valueOf[label] = label+1, code+1
		}
		if classOf[code] != label+1 {
			return false
		}
	}
	return true
}

// collinear reports whether the correlation is ±1 but for rounding.
func collinear(x, y []float64) bool {
	var n, meanX, meanY, xx, yy, xy float64
	for i := range x {
		if math.IsNaN(x[i]) {
			continue
		}
		n++
		dx, dy := x[i]-meanX, y[i]-meanY
		meanX, meanY = meanX+dx/n, meanY+dy/n
		xx, yy, xy = xx+dx*(x[i]-meanX), yy+dy*(y[i]-meanY), xy+dx*(y[i]-meanY)
	}
	return 2*int(n) > len(x) && xy*xy > (1-1e-8)*xx*yy
}
