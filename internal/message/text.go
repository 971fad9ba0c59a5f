package message

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/plaintext"
)

const (
	longestQuoted = 80 // characters
	mostListed    = 12
)

// Quote makes a user's text safe and short enough for a message.
func Quote(text string) string {
	if quoted := fmt.Sprintf("%.*q", longestQuoted, text); quoted != strconv.Quote(text) {
		return quoted + "…"
	}
	return strconv.Quote(text)
}

// List joins the first few items, and counts the rest.
func List(items []string) string {
	if len(items) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostListed], ", "), len(items)-mostListed)
	}
	return strings.Join(items, ", ")
}

// QuoteList is List for users' texts.
func QuoteList(texts []string) string {
	quoted := make([]string, len(texts))
	listed := texts[:min(len(texts), mostListed)]
	for i, text := range listed {
		quoted[i] = Quote(text)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(quoted[:len(listed)])))) < len(listed) { // they start alike
		for i, text := range plaintext.ShortenAll(listed, func(text string) bool { return utf8.RuneCountInString(text) <= longestQuoted }) {
			quoted[i] = Quote(text)
		}
	}
	return List(quoted)
}

// Column gives `column "price"`, or `column 3` for one that is named after its place.
func Column(name string) string {
	if number, ok := strings.CutPrefix(name, "column "); ok {
		if _, err := strconv.Atoi(number); err == nil {
			return name
		}
	}
	return "column " + Quote(name)
}
