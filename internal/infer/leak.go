package infer

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// Coded is a column as its distinct cells, and each row's index among them.
type Coded struct {
	Cells []notation.Cell
	Codes []int32
}

// Answers are the targets of some rows, in the two ways that an input may give them away.
type Answers struct {
	Classes Coded       // a code of -1 is missing; no codes if the targets are not classes
	Values  [][]float64 // by target; nil if they are not numbers
}

// A Leak is the evidence on whether one input gives the target away. For nearly every
// input the first rows refute that, and it then needs no more.
type Leak struct {
	ByCell, ByMissing Pairing
	Lines             []Line // with each target
	NotLinear         bool
}

// NeedsCells reports whether AddCells could change the verdict.
func (l *Leak) NeedsCells() bool { return !l.ByCell.Refuted }

// NeedsValues reports whether AddValues could.
func (l *Leak) NeedsValues() bool { return !l.ByMissing.Refuted || !l.NotLinear }

// AddCells takes in rows of the input. Numbers can leak only as other names for the classes.
func (l *Leak) AddCells(input Coded, kind notation.Kind, a Answers) {
	if kind != notation.KindCategory && len(input.Cells) > len(a.Classes.Cells) {
		l.ByCell.Refuted = true
	}
	l.ByCell.addRows(input, a.Classes)
}

// AddValues takes in the same rows as numbers or dates, or as nil if they are neither.
func (l *Leak) AddValues(x []float64, a Answers) {
	presence := Coded{[]notation.Cell{{Text: "present"}, {Text: "missing"}}, make([]int32, len(x))}
	for row := range x {
		if math.IsNaN(x[row]) {
			presence.Codes[row] = 1
		}
	}
	l.ByMissing.addRows(presence, a.Classes)
	if l.NotLinear = l.NotLinear || x == nil || a.Values == nil; l.NotLinear {
		return
	}
	lines := make([]Line, len(a.Values))
	for target, y := range a.Values {
		for row := range x {
			if !math.IsNaN(x[row] + y[row]) {
				lines[target].merge(Line{N: 1, MeanX: x[row], MeanY: y[row]})
			}
		}
	}
	l.Merge(&Leak{Lines: lines})
}

// Forget drops the rows so far, but not what they have refuted.
func (l *Leak) Forget() { l.ByCell.Pairs, l.ByMissing.Pairs, l.Lines = nil, nil, nil }

// Merge adds the evidence of other rows.
func (l *Leak) Merge(other *Leak) {
	l.ByCell.merge(&other.ByCell)
	l.ByMissing.merge(&other.ByMissing)
	for target, line := range other.Lines {
		if target == len(l.Lines) {
			l.Lines = append(l.Lines, Line{})
		}
		l.Lines[target].merge(line)
	}
	mayBeStraight := func(line Line) bool { return line.N < 100 || line.XY*line.XY >= 0.9*line.XX*line.YY }
	l.NotLinear = l.NotLinear || other.NotLinear || l.Lines != nil && !slices.ContainsFunc(l.Lines, mayBeStraight)
}

// LeakNotice warns of an input that copies a target, even under other names or in other
// units, or that gives the class away. It returns nil for any other.
func (t *Table) LeakNotice(column int, l *Leak, task Task, rows int) *message.Message {
	c, how := t.Column(column), "%s copies the target"
	// The correlation is ±1 but for rounding.
	straight := func(line Line) bool { return 2*int(line.N) > rows && line.XY*line.XY > (1-1e-8)*line.XX*line.YY }
	renames, determines := l.ByCell.verdict()
	_, missingDetermines := l.ByMissing.verdict()
	switch {
	case rows <= 4: // a truth table may well repeat an input
		return nil
	case task == Classify && renames:
	case task != Classify && c.Format.Kind == notation.KindNumber && !l.NotLinear &&
		slices.ContainsFunc(l.Lines, straight):
	case task == Classify && c.Format.Kind == notation.KindCategory && determines:
		how = "each category of %s has only one class"
	case task == Classify && c.Format.Kind != notation.KindCategory && missingDetermines:
		how = "whether %s is missing tells the class"
	default:
		return nil
	}
	return message.New(how+", so the score may be due to leakage", t.Label(column)).
		Advise("%v leaves it out", message.Drop.To(t.Argument(column)))
}

// A Pairing has the class of each value of an input, until some value has two.
type Pairing struct {
	Pairs   map[uint64]Pair // by the value's key
	Refuted bool
}

// A Pair is the rows that have one value.
type Pair struct {
	Class uint64 // its key
	Rows  int
}

func (p *Pairing) addRows(input, classes Coded) {
	p.Refuted = p.Refuted || input.Codes == nil || classes.Codes == nil
	for row := 0; row < len(input.Codes) && !p.Refuted; row++ {
		if class := classes.Codes[row]; class >= 0 {
			p.add(key(input.Cells[input.Codes[row]]), Pair{key(classes.Cells[class]), 1})
		}
	}
}

func (p *Pairing) add(value uint64, pair Pair) {
	const mostValues = 1 << 14 // bounds the memory that an id takes
	earlier, seen := p.Pairs[value]
	if p.Refuted || seen && earlier.Class != pair.Class || len(p.Pairs) > mostValues {
		*p = Pairing{Refuted: true}
		return
	}
	if p.Pairs == nil {
		p.Pairs = make(map[uint64]Pair)
	}
	p.Pairs[value] = Pair{pair.Class, earlier.Rows + pair.Rows}
}

func (p *Pairing) merge(other *Pairing) {
	p.Refuted = p.Refuted || other.Refuted
	for value, pair := range other.Pairs {
		p.add(value, pair)
	}
}

// verdict reports whether values and classes pair off one to one, and whether labels
// drawn at random would give each value one class less than once in a million.
func (p *Pairing) verdict() (renames, determines bool) {
	if p.Refuted {
		return false, false
	}
	sizes, rows, logChance := make(map[uint64]int), 0, 0.0
	for _, pair := range p.Pairs {
		sizes[pair.Class] += pair.Rows
		rows += pair.Rows
	}
	for _, pair := range p.Pairs {
		logChance += float64(pair.Rows-1) * math.Log(float64(sizes[pair.Class])/float64(rows))
	}
	return len(sizes) == len(p.Pairs) && 2*len(sizes) <= rows, logChance <= math.Log(1e-6)
}

// A Line has the means of an input and a target, and the sums of products about them.
type Line struct{ N, MeanX, MeanY, XX, YY, XY float64 }

// merge adds other points, by the formula of Chan, Golub and LeVeque.
func (l *Line) merge(other Line) {
	share := other.N / max(1, l.N+other.N)
	dx, dy, weight := other.MeanX-l.MeanX, other.MeanY-l.MeanY, l.N*share
	l.XX += other.XX + dx*dx*weight
	l.YY += other.YY + dy*dy*weight
	l.XY += other.XY + dx*dy*weight
	l.N, l.MeanX, l.MeanY = l.N+other.N, l.MeanX+dx*share, l.MeanY+dy*share
}
