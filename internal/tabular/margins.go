package tabular

import "slices"

// trimEmptyColumns removes what a separator at the end of each line leaves:
// last columns with neither a name nor a value.
func (s *source) trimEmptyColumns() {
	least := 1
	if s.names == nil && s.options.Expect != nil {
		least = max(1, s.options.Expect.Columns) // the model's last column may be empty here
	}
	for s.width > least {
		c := &s.stored[s.width-1]
		empty := s.height == 0 || c.texts.size() == 1 && c.entry(0) == "" && int(c.texts.counts[0]) == s.height
		expected := s.options.Expect != nil && slices.Contains(s.options.Expect.Names, positionalName(s.width-1))
		if !empty || s.names != nil && !c.unnamed || expected {
			return
		}
		s.width--
	}
}

// rowsOtherThan returns all rows but the given ones, which ascend.
func (s *source) rowsOtherThan(rows []int) []int {
	others := make([]int, 0, s.height-len(rows))
	for row := range s.height {
		if len(rows) > 0 && rows[0] == row {
			rows = rows[1:]
		} else {
			others = append(others, row)
		}
	}
	return others
}

// removeRows takes out the given rows, which ascend, by storing each column anew.
func (s *source) removeRows(rows []int) {
	kept := s.rowsOtherThan(rows)
	var st stage
	for i := range s.stored {
		c := &s.stored[i].cells
		old := *c
		c.blocks, c.marks = nil, marks{}
		for _, row := range rows {
			if value, f := old.at(row); f == formText {
				c.texts.counts[int(value)]--
			}
		}
		for block := range slices.Chunk(kept, 1<<c.shift) {
			for _, row := range block {
				values, forms := st.row(1)
				values[0], forms[0] = old.at(row)
			}
			st.flush(s.stored[i : i+1])
		}
	}
	var lines []lineRun
	for i, row := range kept {
		if n, line := len(lines), s.line(row); n == 0 || lines[n-1].line+i-lines[n-1].row != line {
			lines = append(lines, lineRun{row: i, line: line})
		}
	}
	s.height, s.lines = len(kept), lines
}
