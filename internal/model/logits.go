package model

// chunkValues is how many float32s of encoded rows, or of logits, are worked on at a time.
const chunkValues = 1 << 21

// chunkRows returns how many rows of so many values each make a chunk.
func chunkRows(values int) int { return max(1, chunkValues/max(1, values)) }

// Logits are a network's outputs for some rows, before the link. Rows × outputs can be
// far more than the rows' own size, so they are kept only if they are few, and otherwise
// computed again, a chunk at a time, whenever they are visited.
type Logits struct {
	rows, outputs int
	chunkRows     int
	compute       func(dst []float32, from, to int) error
	buffer        []float32
	kept          bool // the buffer has all rows
}

// mostKept is the number of logits that are kept.
const mostKept = 4 * chunkValues

// NewLogits returns the logits that compute writes for the rows from ≤ i < to. It is asked
// for at most so many at a time.
func NewLogits(rows, outputs, most int, compute func(dst []float32, from, to int) error) *Logits {
	return &Logits{rows: rows, outputs: outputs, chunkRows: min(most, chunkRows(outputs)), compute: compute}
}

// Forget drops any logits that are kept, after the network has changed.
func (l *Logits) Forget() { l.kept = false }

// Each visits the rows in order. It reuses z. It is for one goroutine, unless the
// rows have been visited once.
func (l *Logits) Each(visit func(row int, z []float64)) error {
	fits, buffer := l.rows <= mostKept/l.outputs, l.buffer
	switch {
	case !fits:
		buffer = make([]float32, l.chunkRows*l.outputs)
	case buffer == nil:
		buffer = make([]float32, l.rows*l.outputs)
	}
	z := make([]float64, l.outputs)
	for from := 0; from == 0 || from < l.rows; from += l.chunkRows {
		to, chunk := min(from+l.chunkRows, l.rows), buffer
		if fits {
			chunk = buffer[from*l.outputs:]
		}
		if !l.kept {
			if err := l.compute(chunk[:(to-from)*l.outputs], from, to); err != nil {
				return err
			}
		}
		for row := from; row < to; row++ {
			for j := range z {
				z[j] = float64(chunk[(row-from)*l.outputs+j])
			}
			visit(row, z)
		}
	}
	if fits && !l.kept {
		l.buffer, l.kept = buffer, true
	}
	return nil
}
