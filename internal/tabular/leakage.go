package tabular

import (
	"fmt"
	"math"
)

// leaks warns of inputs that copy a target, even under other names or units.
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
		// The sample rules out nearly every column cheaply.
		if info.Used && info.Err == nil && sample.copies(column, info.Format) && s.copies(column, info.Format) {
			at := s.inputs.sourceColumn(column)
			notices = append(notices, fmt.Sprintf("%s copies the target, so the score may be due to leakage; --drop %s leaves it out",
				s.inputs.label(at), s.inputs.argument(at)))
		}
	}
	return notices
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
