package encode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mlp/mlp/data"
)

// A Surprise is a way in which a cell differs from the training rows.
type Surprise int

// The surprises.
const (
	Unseen  Surprise = iota // a category that training never saw
	Missing                 // an empty cell in a column that had none
	Drift                   // a value far outside the training range
	Pooled                  // a rare or unseen category of a column that has many
)

// A Finding counts one surprise in one column.
type Finding struct {
	What    Surprise
	Column  int // of Inputs.Columns
	Name    string
	Rows    int
	Place   string // of the first
	Example string // the first, ready to print
}

// A Report says how encoded rows differed from the training rows. The zero
// Report is empty, and can be merged into.
type Report struct {
	Rows       int
	ByPosition bool // only one of the model and the file names its columns
	findings   map[findingKey]*Finding
}

type findingKey struct {
	what   Surprise
	column int
}

func (r *Report) find(what Surprise, column int) *Finding {
	key := findingKey{what, column}
	finding := r.findings[key]
	if finding == nil {
		if r.findings == nil {
			r.findings = make(map[findingKey]*Finding)
		}
		finding = &Finding{What: what, Column: column}
		r.findings[key] = finding
	}
	return finding
}

// Merge adds the report of later rows.
func (r *Report) Merge(later Report) {
	r.Rows, r.ByPosition = r.Rows+later.Rows, r.ByPosition || later.ByPosition
	for key, finding := range later.findings {
		if mine := r.find(key.what, key.column); mine.Rows == 0 {
			*mine = *finding
		} else {
			mine.Rows += finding.Rows
		}
	}
}

// Findings returns the counts, by surprise and then by column.
func (r Report) Findings() (findings []Finding) {
	for finding := range maps.Values(r.findings) {
		findings = append(findings, *finding)
	}
	slices.SortFunc(findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.What, b.What), a.Column-b.Column) })
	return findings
}

// Notices returns a line for each finding, or for the first twenty of each surprise.
func (r Report) Notices() (notices []string) {
	const most = 20
	if r.ByPosition {
		notices = append(notices, "columns are matched by position, as only one of this file and the training file has a header")
	}
	findings := r.Findings()
	for len(findings) > 0 {
		n := 1
		for n < len(findings) && findings[n].What == findings[0].What {
			n++
		}
		for _, finding := range findings[:min(n, most)] {
			notices = append(notices, finding.String())
		}
		if n > most {
			notices = append(notices, "the same holds for "+plural(n-most, "more column", "more columns"))
		}
		findings = findings[n:]
	}
	return notices
}

// Strict returns the error for --strict: nil unless a category was unseen or a
// cell was missing for the first time.
func (r Report) Strict() error {
	findings := r.Findings()
	if len(findings) == 0 || findings[0].What > Missing {
		return nil
	}
	return fmt.Errorf("%s; fix the cells, or predict without --strict", findings[0])
}

func (f Finding) String() string {
	rows := plural(f.Rows, "row", "rows")
	switch f.What {
	case Unseen:
		return fmt.Sprintf("%s has an unseen category in %s, first %s at %s", label(f.Name), rows, f.Example, f.Place)
	case Missing:
		return fmt.Sprintf("%s is missing in %s, first at %s, but never was in training", label(f.Name), rows, f.Place)
	case Drift:
		return fmt.Sprintf("drift: %s is far outside its training range in %s, first at %s: %s", label(f.Name), rows, f.Place, f.Example)
	default:
		return fmt.Sprintf("%s has a rare or unseen category in %s, first %s at %s; these are pooled", label(f.Name), rows, f.Example, f.Place)
	}
}

func (c *Column) describeDrift(x float64) string {
	spell := func(x float64) string {
		if c.Format.Kind == data.KindDate {
			return time.Unix(int64(x), 0).UTC().Format(time.DateOnly)
		}
		return fmt.Sprintf("%.6g", x)
	}
	return fmt.Sprintf("%s, against %s to %s", spell(x), spell(c.Min), spell(c.Max))
}
