package metrics

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/plaintext"
)

// A matrix of this many classes takes 128 MiB.
const maxConfusionClasses = 4096

// A Confusion counts rows by their true and their predicted class.
type Confusion struct {
	Classes []string `json:"classes"`
	Counts  [][]int  `json:"counts"` // Counts[true][predicted]
}

// NewConfusion counts predicted classes, which are indices into names. It keeps
// only the classes that occur in truth or in predicted, in the order of names;
// more than 4096 of those are an error.
func NewConfusion(truth, predicted []int, names []string) (*Confusion, error) {
	if err := checkLabels(truth, predicted, len(names)); err != nil {
		return nil, err
	}
	occurs := make([]bool, len(names))
	for i, class := range truth {
		occurs[class], occurs[predicted[i]] = true, true
	}
	c := new(Confusion)
	place := make([]int, len(names))
	for class, name := range names {
		if occurs[class] {
			place[class] = len(c.Classes)
			c.Classes = append(c.Classes, name)
		}
	}
	n := len(c.Classes)
	if n > maxConfusionClasses {
		return nil, fmt.Errorf("%d classes are too many for a confusion matrix, which takes %d; use the classification report", n, maxConfusionClasses)
	}
	c.Counts = slices.Collect(slices.Chunk(make([]int, n*n), n))
	for i, class := range truth {
		c.Counts[place[class]][place[predicted[i]]]++
	}
	return c, nil
}

// String returns a table with a line for each true class and a column for each
// predicted one. Control codes in names are escaped.
func (c *Confusion) String() string {
	table := [][]string{{`true \ predicted`}}
	for i, name := range c.Classes {
		name = plaintext.Terminal(name)
		table[0] = append(table[0], name)
		line := []string{name}
		for _, n := range c.Counts[i] {
			line = append(line, strconv.Itoa(n))
		}
		table = append(table, line)
	}
	widths := make([]int, len(table[0]))
	for _, line := range table {
		for j, cell := range line {
			widths[j] = max(widths[j], plaintext.Width(cell))
		}
	}
	var out strings.Builder
	for _, line := range table {
		for j, cell := range line {
			if j > 0 {
				out.WriteString("  ")
			}
			out.WriteString(strings.Repeat(" ", widths[j]-plaintext.Width(cell)) + cell)
		}
		out.WriteByte('\n')
	}
	return out.String()
}
