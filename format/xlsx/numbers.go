package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/tabular"
)

// A numberStyle is what a cell's display format says about its meaning.
type numberStyle struct {
	date, clock bool
	digits      int // a code shown with leading zeros: 5 for the format 00000
}

func (w *Workbook) readStyles(part string) error {
	if part == "" {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	err := w.decode(part, &styles)
	custom := map[int]numberStyle{}
	for _, f := range styles.Custom {
		custom[f.ID] = styleOf(f.Code)
	}
	for _, f := range styles.Cells {
		style, ok := custom[f.ID]
		if !ok {
			style = builtInStyle(f.ID)
		}
		w.styles = append(w.styles, style)
	}
	return err
}

// builtInStyle knows the formats that ECMA-376 numbers, East Asian and Thai ones included.
func builtInStyle(id int) numberStyle {
	within := func(first, last int) bool { return first <= id && id <= last }
	return numberStyle{
		date:  within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58) || within(71, 74) || id == 77 || id == 81,
		clock: within(18, 21) || within(32, 35) || id == 45 || id == 47 || id == 75 || id == 76 || id == 78 || id == 80,
	}
}

var (
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
	elapsed  = regexp.MustCompile(`\[(h+|m+|s+)\]`)
)

// styleOf reads a format such as `dd/mm/yyyy` or `0.0 "days"`. A duration stays a number of days.
func styleOf(code string) numberStyle {
	if len(code) > 1 && len(code) < 20 && strings.Trim(code, "0") == "" {
		return numberStyle{digits: len(code)}
	}
	if code = strings.ToLower(code); elapsed.MatchString(code) {
		return numberStyle{}
	}
	code = literals.ReplaceAllString(code, "")
	clock := strings.ContainsAny(code, "hs")
	return numberStyle{clock: clock, date: strings.ContainsAny(code, "dy") || !clock && strings.Contains(code, "m")}
}

func (w *Workbook) number(text string, styleIndex int) (tabular.Cell, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return tabular.Cell{}, rawarray.Damaged("%.40q is stored as a number", text)
	}
	var style numberStyle
	if styleIndex >= 0 && styleIndex < len(w.styles) {
		style = w.styles[styleIndex]
	}
	const lastDay = 2958465 // 9999-12-31
	switch {
	case style.clock && !style.date && x >= 0 && x < 1:
		return tabular.TextCell(w.instant(x).Format("15:04:05.999")), nil
	case (style.date || style.clock) && math.Abs(x) < lastDay+1:
		return tabular.TimeCell(w.instant(x)), nil
	case style.digits > 0 && x >= 0 && x == math.Trunc(x):
		return tabular.TextCell(fmt.Sprintf("%0*.0f", style.digits, x)), nil
	case math.Abs(x) >= 1<<53 && !strings.ContainsAny(text, ".eE"):
		return tabular.TextCell(text), nil // a long id keeps every digit stored
	}
	return tabular.NumberCell(x), nil
}

// instant converts a count of days, to the millisecond.
func (w *Workbook) instant(days float64) time.Time {
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case w.from1904:
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case days > 0 && days < 60:
		days++ // Excel counts a 29 February 1900.
	}
	return time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*24*60*60*1000))).UTC()
}
