package plaintext_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/plaintext"
)

func within(n int) func(string) bool {
	return func(text string) bool { return utf8.RuneCountInString(text) <= n }
}

func TestShortenedNamesKeepWhereTheyDiffer(t *testing.T) {
	question := func(about string) string {
		return "How satisfied were you with the " + about + " on your last visit to one of our shops?"
	}
	got := plaintext.ShortenAll([]string{question("price"), "age", question("staff"), question("queue")}, within(24))
	for i, want := range []string{"price", "age", "staff", "queue"} {
		if !strings.Contains(got[i], want) {
			t.Errorf("%q lacks %q", got[i], want)
		}
	}
}

func TestShortenedNamesFitAndStayDistinct(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var names []string
		for range 12 {
			name := slices.Repeat([]rune{'é'}, 20+random.IntN(3)*15)
			name[random.IntN(len(name))] = 'x'
			names = append(names, string(name))
		}
		fits := within(6 + random.IntN(20))
		short := plaintext.ShortenAll(names, fits)
		for i, name := range names {
			if !fits(short[i]) || slices.Index(short, short[i]) != slices.Index(names, name) {
				t.Fatalf("%q became %q", names, short)
			}
		}
	}
}
