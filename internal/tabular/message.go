package tabular

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

func namedError(name, format string, args ...any) error {
	if name == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %w", name, fmt.Errorf(format, args...))
}

func linePlace(name string, line int) string {
	if name == "" {
		return "line " + strconv.Itoa(line)
	}
	return name + ":" + strconv.Itoa(line)
}

// quote makes a user's text safe and short enough for a message.
func quote(text string) string {
	if quoted := fmt.Sprintf("%.60q", text); quoted != strconv.Quote(text) {
		return quoted + "…"
	}
	return strconv.Quote(text)
}

// argument spells a text as a flag's value: bare if a shell would leave it alone.
func argument(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	}
	if text == "" || len(text) > 60 || strings.ContainsFunc(text, special) {
		return quote(text)
	}
	return text
}

// list joins the first few items.
func list(items []string) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return list(quoted)
}
