// Package plaintext keeps text from users' files from acting on the program
// that shows it: a terminal, a picture viewer or a spreadsheet.
package plaintext

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Terminal returns s as one line that is safe to print and valid in XML.
// Control codes, line breaks, bidirectional embeddings, overrides and isolates,
// and bytes that are not UTF-8 become Go escapes such as \x1b. Text in any
// script, with its joiners and direction marks, is untouched.
func Terminal(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, acts) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		if acts(r) || !utf8.ValidString(char) {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		out.WriteString(char)
		s = s[size:]
	}
	return out.String()
}

// acts reports whether r does something to a display other than show itself.
func acts(r rune) bool {
	return unicode.IsControl(r) ||
		'\u2028' <= r && r <= '\u202e' || // line and paragraph separators, embeddings, overrides
		'\u2066' <= r && r <= '\u2069' || // isolates
		r == '\ufffe' || r == '\uffff' // forbidden in XML
}

// Width returns how many cells of a terminal s takes.
func Width(s string) int { return uniseg.StringWidth(s) }

var signedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?$`)
})

// Cell returns s as the content of a CSV cell that a spreadsheet will not run:
// what could start a formula gets a leading apostrophe. Numbers such as -1, and
// a sign on its own, are untouched. Quoting is left to the CSV writer.
func Cell(s string) string {
	// Some spreadsheets trim a cell before they look for a formula.
	text := strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	first, _ := utf8.DecodeRuneInString(text)
	if !strings.ContainsRune("=+-@＝＋－＠", first) || text == "+" || text == "-" || signedNumber().MatchString(text) {
		return s
	}
	return "'" + s
}
