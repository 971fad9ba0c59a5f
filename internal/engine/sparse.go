package engine

// SparseRows lists the entries of rows that are mostly zero, as a CSR matrix: those of
// row i lie from Starts[i] up to Starts[i+1]. A row may list its indices in any order,
// and one that it lists twice counts twice.
//
// Starts need not begin at 0, so some of the rows are a slice of Starts alone.
type SparseRows struct {
	Starts  []int   // rows+1; may be empty if there are no rows
	Indices []int32 // among the sparse inputs, from 0
	Values  []float32
}

// Len returns the number of rows.
func (s *SparseRows) Len() int { return max(0, len(s.Starts)-1) }

// Entries returns the number of entries in all rows.
func (s *SparseRows) Entries() int {
	if len(s.Starts) == 0 {
		return 0
	}
	return s.Starts[len(s.Starts)-1] - s.Starts[0]
}

// MeanEntries returns the number of entries in a row, averaged and rounded up.
func (s *SparseRows) MeanEntries() int {
	if s.Len() == 0 {
		return 0
	}
	return (s.Entries() + s.Len() - 1) / s.Len()
}

// Row returns the entries of row i.
func (s *SparseRows) Row(i int) (indices []int32, values []float32) {
	from, to := s.Starts[i], s.Starts[i+1]
	return s.Indices[from:to], s.Values[from:to]
}

// Append adds a row, with a value for each index.
func (s *SparseRows) Append(indices []int32, values []float32) {
	if len(s.Starts) == 0 {
		s.Starts = append(s.Starts, 0)
	}
	s.Indices, s.Values = append(s.Indices, indices...), append(s.Values, values...)
	s.Starts = append(s.Starts, len(s.Indices))
}

// Reset removes every row, and keeps the memory.
func (s *SparseRows) Reset() { *s = SparseRows{s.Starts[:0], s.Indices[:0], s.Values[:0]} }
