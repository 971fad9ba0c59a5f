package limit

import (
	"bufio"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestLinesOfAnyLengthComeBack(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), []string{"", strings.Repeat("x", 5<<20)}
	for i := range 200 {
		want = append(want, strings.Repeat(string(rune('a'+i%26)), 1+random.IntN(1<<random.IntN(19))))
	}
	var got []string
	lines := NewLines(iotest.DataErrReader(strings.NewReader(strings.Join(want, "\r\n"))), bufio.ScanLines)
	for lines.Scan() {
		got = append(got, lines.Text())
	}
	if lines.Err() != nil || !slices.Equal(got, want) {
		t.Errorf("got %d of %d lines, then %v", len(got), len(want), lines.Err())
	}
}

func TestAFailedReadIsNotTheEndOfALine(t *testing.T) {
	lines := NewLines(io.MultiReader(strings.NewReader("a\nb"), iotest.ErrReader(io.ErrUnexpectedEOF)), bufio.ScanLines)
	if !lines.Scan() || lines.Scan() || !errors.Is(lines.Err(), io.ErrUnexpectedEOF) {
		t.Errorf("it ends with %q, %v", lines.Text(), lines.Err())
	}
}

// endless gives zeros, a few at a time.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return min(len(p), 4096), nil }

func TestAnEndlessLineCostsLittleMoreThanTheLimit(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	searched := 0
	lines := NewLines(endless{}, func(text []byte, _ bool) (int, []byte, error) {
		searched += len(text)
		return 0, nil, nil
	})
	more := lines.Scan()
	runtime.ReadMemStats(&after)
	if held := after.TotalAlloc - before.TotalAlloc; more || !errors.Is(lines.Err(), bufio.ErrTooLong) || searched > 3*MaxLine || held > MaxLine+8<<20 {
		t.Errorf("searched %d bytes and allocated %d, then said %v", searched, held, lines.Err())
	}
}
