package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
)

// A table has standard-normal inputs, and classes from a random linear map with unit columns.
type table struct {
	directions [][]float64 // by class
	random     *rand.Rand
	values     []float64
	line       []byte
}

func newTable(inputs, classes int) *table {
	t := &table{random: rand.New(rand.NewPCG(1, 2)), values: make([]float64, inputs)}
	for range classes {
		direction, length := make([]float64, inputs), 0.0
		for i := range direction {
			direction[i] = t.random.NormFloat64()
			length = math.Hypot(length, direction[i])
		}
		for i := range direction {
			direction[i] /= length
		}
		t.directions = append(t.directions, direction)
	}
	return t
}

// row returns a line that is valid until the next call.
func (t *table) row() (line []byte, class int) {
	const unit = 10_000_000 // seven decimals, which FormatFloat would take far longer over
	line = t.line[:0]
	for i := range t.values {
		if t.values[i] = t.random.NormFloat64(); t.values[i] < 0 {
			line = append(line, '-')
		}
		n, at := int64(min(math.Abs(t.values[i]), 9)*unit), len(line)
		line = append(strconv.AppendInt(line, 10*unit+n, 10), ',')
		line[at], line[at+1] = line[at+1], '.'
	}
	best := math.Inf(-1)
	for c, direction := range t.directions {
		sum := 0.0
		for i, x := range t.values {
			sum += x * direction[i]
		}
		if sum > best {
			best, class = sum, c
		}
	}
	t.line = append(strconv.AppendInt(line, int64(class), 10), '\n')
	return t.line, class
}

// write makes CSV files, into which fill puts rows.
func (t *table) write(names []string, fill func(files []*bufio.Writer) error) (err error) {
	var files []*bufio.Writer
	for _, name := range names {
		f, failed := os.Create(name)
		if failed != nil {
			return failed
		}
		w := bufio.NewWriterSize(f, 1<<20) // which keeps any error for Flush
		defer func() { err = cmp.Or(err, w.Flush(), f.Close()) }()
		for i := range t.values {
			fmt.Fprintf(w, "x%d,", i)
		}
		fmt.Fprintln(w, "class")
		files = append(files, w)
	}
	return fill(files)
}

// deal writes so many rows, to each of some files in turn.
func (t *table) deal(rows int, names ...string) error {
	return t.write(names, func(files []*bufio.Writer) (err error) {
		for i := 0; i < rows && err == nil; i++ {
			line, _ := t.row()
			_, err = files[i%len(files)].Write(line)
		}
		return err
	})
}
