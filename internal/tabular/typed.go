package tabular

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// A Cell is a value from a file that knows its type. The zero Cell is empty.
type Cell struct {
	text   string
	number float64
	typed  bool
}

// TextCell returns a cell that is read as one of a CSV file would be.
func TextCell(text string) Cell { return Cell{text: text} }

// NumberCell returns a number; NaN is an empty cell.
func NumberCell(value float64) Cell { return Cell{number: value, typed: !math.IsNaN(value)} }

// IntCell returns a whole number, whose Text is exact even above 2⁵³.
func IntCell(value int64) Cell {
	if value > -1<<53 && value < 1<<53 {
		return NumberCell(float64(value))
	}
	return TextCell(strconv.FormatInt(value, 10))
}

// TimeCell returns a date, with its time of day unless that is midnight in UTC.
func TimeCell(t time.Time) Cell {
	return TextCell(strings.TrimSuffix(t.UTC().Format("2006-01-02 15:04:05.999999999"), " 00:00:00"))
}

func (c Cell) String() string {
	if c.typed {
		return formatNumber(c.number)
	}
	return c.text
}
