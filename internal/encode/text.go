package encode

import (
	"errors"
	"math"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/notation"
)

// A Text turns a cell of words into a few inputs: the scores of a linear model on the cell's
// TF-IDF vector. A term that occurs n times has the value (1 + ln n)·idf, and the vector is
// then scaled to length 1.
//
// The terms of a text, in lower case, are its words ("red"), its pairs of neighbouring words
// ("red wine") and its runs of three characters ("#d w"). A word is a run of letters, digits,
// marks and underscores, or one character of a script that is written without spaces.
type Text struct {
	Terms []string  `json:"terms"`
	Bias  []float32 `json:"bias"` // one for each score
	// Table is terms×(1+scores): a term's idf, then its weight in each score.
	Table []float32 `json:"-"`

	once  sync.Once
	index map[string]int32
}

// Width returns the number of scores, or 0 if there is no Text.
func (t *Text) Width() int {
	if t == nil {
		return 0
	}
	return len(t.Bias)
}

func (t *Text) indexed() map[string]int32 {
	t.once.Do(func() {
		if t.index == nil {
			t.index = make(map[string]int32, len(t.Terms))
			for i, term := range t.Terms {
				t.index[term] = int32(i)
			}
		}
	})
	return t.index
}

// score writes a text's inputs.
func (t *Text) score(dst []float32, text string) {
	s := splitters.Get().(*splitter)
	defer splitters.Put(s)
	stride := 1 + len(t.Bias)
	terms, values := s.tfidf(text, t.indexed(), t.Table, stride)
	dst = dst[:copy(dst, t.Bias)]
	for i, term := range terms {
		for j, weight := range t.Table[int(term)*stride+1:][:len(dst)] {
			dst[j] += values[i] * weight
		}
	}
}

func (t *Text) validate() error {
	if t != nil && (len(t.Table) != len(t.Terms)*(1+len(t.Bias)) || !allFinite32(t.Table) || !allFinite32(t.Bias)) {
		return errors.New("the weights of its terms are impossible")
	}
	return nil
}

// A splitter is the memory for taking one text apart.
type splitter struct {
	term, word, previous []byte
	terms                []int32
	values               []float32
}

var splitters = sync.Pool{New: func() any { return new(splitter) }}

// eachTerm visits a text's terms. It reuses the slice.
func (s *splitter) eachTerm(text string, visit func(term []byte)) {
	s.word, s.previous = s.word[:0], s.previous[:0]
	var last [2]rune // a control character until there have been two others
	for _, r := range text {
		r = unicode.ToLower(r)
		alone := notation.IsUnspaced(r)
		inWord := alone || r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
		if alone || !inWord {
			s.endWord(visit)
		}
		if inWord {
			s.word = utf8.AppendRune(s.word, r)
		}
		if alone {
			s.endWord(visit)
		}
		if min(last[0], last[1], r) >= ' ' { // so that the kind of line ending does not matter
			s.term = utf8.AppendRune(utf8.AppendRune(utf8.AppendRune(append(s.term[:0], '#'), last[0]), last[1]), r)
			visit(s.term)
		}
		last = [2]rune{last[1], r}
	}
	s.endWord(visit)
}

func (s *splitter) endWord(visit func(term []byte)) {
	if len(s.word) == 0 {
		return
	}
	if visit(s.word); len(s.previous) > 0 {
		s.term = append(append(append(s.term[:0], s.previous...), ' '), s.word...)
		visit(s.term)
	}
	s.previous, s.word = s.word, s.previous[:0]
}

// tfidf returns the known terms of a text, and their values, until the next call.
// Term i has the idf idfs[i·stride].
func (s *splitter) tfidf(text string, index map[string]int32, idfs []float32, stride int) (terms []int32, values []float32) {
	s.terms, s.values = s.terms[:0], s.values[:0]
	s.eachTerm(text, func(term []byte) {
		if i, known := index[string(term)]; known {
			s.terms = append(s.terms, i)
		}
	})
	slices.Sort(s.terms)
	squares := 0.0
	for rest := s.terms; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n] == rest[0] {
			n++
		}
		value := float64(idfs[int(rest[0])*stride])
		if n > 1 {
			value *= 1 + math.Log(float64(n))
		}
		s.terms[len(s.values)], s.values = rest[0], append(s.values, float32(value))
		squares, rest = squares+value*value, rest[n:]
	}
	factor := float32(inverse(math.Sqrt(squares)))
	for i := range s.values {
		s.values[i] *= factor
	}
	return s.terms[:len(s.values)], s.values
}
