package csvfile

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/message"
)

// The separator is chosen on this much of a file.
const (
	sampleBytes   = 1 << 18
	sampleRecords = 100
)

// A dialect is how a file's lines are cut into cells.
type dialect struct {
	separator byte
	gap       int  // if not 0, cells are apart by a tab or at least this many spaces
	declared  bool // the first line is "sep=;"
	width     int  // cells in most rows; 0 if every line starts with #

	quotesFirst bool // most rows start with a quote
}

var (
	candidates = []dialect{{separator: ','}, {separator: '\t'}, {separator: ';'}, {separator: '|'}, {gap: 1}, {gap: 2}}
	byName     = map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t", "pipe": "|", "space": " ", "spaces": " "}

	declaration  = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n])"?[,;\t]*(\r|\n|$)`)
	commaNumber  = regexp.MustCompile(`^\D{0,3}(\d+,\d+|\d{1,3}([.,' ]\d{3})+([.,]\d+)?)([eE][-+]?\d+)?\D{0,2}$`)
	splitNumbers = regexp.MustCompile(`^[-+\d.]+ +[-+\d.]+( |$)`)
)

// chooseDialect picks the separator that cuts the sample most evenly. cut says
// that the file goes on after the sample.
func chooseDialect(sample []byte, cut bool, s settings) (dialect, error) {
	separator, skipLast := s.separator, s.table.SkipLast
	if cut {
		skipLast = 0
	}
	if end := bytes.LastIndexAny(sample, "\r\n"); cut && end > 0 {
		sample = sample[:end]
	} else if cut {
		sample = bytes.ToValidUTF8(sample, nil)
	}
	declared := declaration.FindSubmatch(sample)
	if name, ok := byName[strings.ToLower(separator)]; ok {
		separator = name
	} else if separator == "" && declared != nil {
		separator = string(declared[1])
	}
	choices := candidates
	switch {
	case separator == " ":
		choices = []dialect{{gap: 1}, {gap: 2}}
	case len(separator) == 1 && separator[0] < utf8.RuneSelf && !strings.ContainsAny(separator, "\"\r\n"):
		choices = []dialect{{separator: separator[0]}}
	case separator != "":
		return dialect{}, message.New("%v is one ASCII character, or comma, semicolon, tab, pipe or space; not %q",
			message.Separator, separator)
	}
	var best dialect
	var bestScore float64
	for i, d := range choices {
		d.declared = declared != nil
		if score := d.try(sample, skipLast); i == 0 || score > bestScore {
			best, bestScore = d, score
		}
	}
	return best, nil
}

// try sets the dialect's width, and scores it by the share of rows that have
// that width, less half the share of cells that another separator would cut.
// It scores 0 if the rows are single cells.
func (d *dialect) try(sample []byte, skipLast int) float64 {
	s := newScanner(bytes.NewReader(sample), *d)
	s.width = -1 // not known yet, so no comment is taken for a header
	s.skipped(0, skipLast)
	rowsOfWidth := make(map[int]int)
	rows, firstWidth, cells, uncut, digits := 0, 0, 0, 0, 0
	for ; rows < sampleRecords; rows++ {
		record, err := s.next()
		if err != nil { // reading the file will say what is wrong
			break
		}
		if rowsOfWidth[len(record)]++; rowsOfWidth[len(record)] >= rowsOfWidth[d.width] {
			d.width = len(record)
		}
		if rows == 0 {
			firstWidth = len(record)
		}
		for _, cell := range record[:min(len(record), 20)] {
			cell = bytes.TrimSpace(cell)
			if cells++; d.leavesUncut(cell) {
				uncut++
			}
			if len(cell) > 0 && cell[len(cell)-1]-'0' <= 9 {
				digits++
			}
		}
	}
	d.quotesFirst = 2*s.quotedFirst > rows
	if d.width == 1 && d.gap == 0 && firstWidth > 1 {
		return 0.01 // short rows under a header are an error, not one column
	}
	if d.width <= 1 || d.gap > 0 && firstWidth == 1 && 2*digits < cells { // one column of words
		return 0
	}
	score := 1 + float64(rowsOfWidth[d.width])/float64(rows) - float64(uncut)/float64(cells)/2
	if d.gap > 0 {
		score -= 0.15 // text has spaces in any file
	}
	return score
}

// leavesUncut reports whether a cell holds a separator other than the dialect's.
func (d *dialect) leavesUncut(cell []byte) bool {
	if d.gap != 1 && splitNumbers.Match(cell) {
		return true
	}
	for _, separator := range []byte("\t;|,") {
		if separator != d.separator && bytes.IndexByte(cell, separator) >= 0 && (separator != ',' || !commaNumber.Match(cell)) {
			return true
		}
	}
	return false
}
