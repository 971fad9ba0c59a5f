package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/plaintext"
)

func isShort(text string) bool { return utf8.RuneCountInString(text) <= 80 }

func shortened(text string) string { return plaintext.Shorten(text, isShort) }

// shortNames maps the long ones among some names to forms that can still be told apart.
func shortNames(names []string) map[string]string {
	long, short := slices.DeleteFunc(slices.Clone(names), isShort), map[string]string{}
	for i, name := range plaintext.ShortenAll(long, isShort) {
		short[long[i]] = name
	}
	return short
}

// column returns the name under which a column is shown.
func (w *writer) column(name string) string { return cmp.Or(w.short[name], shortened(name)) }

// shown returns the name under which a class is shown.
func (w *writer) shown(class string) string { return w.column(cmp.Or(w.ClassNames[class], class)) }

func (w *writer) shownList(classes []string) string { return listed(classes, w.shown) }

// quoted lists columns in a sentence.
func (w *writer) quoted(columns ...string) string {
	return listed(columns, func(name string) string { return "“" + plaintext.InOrder(w.column(name)) + "”" })
}

func (w *writer) quotedClass(class string) string {
	return w.quoted(cmp.Or(w.ClassNames[class], class))
}

// listed joins the first few names, and counts the rest.
func listed(names []string, show func(string) string) string {
	const most = 8
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, plaintext.InOrder(show(name)))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}

// amount writes four significant digits, or all those of a larger whole part.
func amount(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "undefined"
	case size >= 1000 && size < 1e15:
		return plaintext.Grouped(strconv.FormatFloat(x, 'f', 0, 64))
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

// percent never rounds a share up to 100%.
func percent(share float64) string {
	if share < 1 {
		share = min(share, 0.999)
	}
	return strconv.FormatFloat(100*share, 'f', 1, 64) + "%"
}
