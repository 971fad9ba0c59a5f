package serve

// The limits on a request.
const (
	maxBytes     = 32 << 20
	maxRows      = 100_000
	maxValues    = maxBytes / 2 // in JSON records; only those with absent keys can have more
	maxOutputs   = 10_000_000   // rows × output units
	maxAnswer    = 8 * maxBytes
	spareColumns = 10_000 // beyond those that the model was trained with
)

// rowLimit returns the most rows that a request may have, and the refusal of more.
func (m *served) rowLimit() (int, error) {
	const advice = "send this model at most %d rows at a time"
	byOutputs, byAnswer := maxOutputs/m.units, max(1, maxAnswer/m.rowBytes)
	switch most := min(maxRows, byOutputs, byAnswer); most {
	case maxRows:
		return most, tooLarge.because("there are more rows than the limit of 100,000; send them in several requests")
	case byOutputs:
		return most, tooLarge.because("the answer would pass the limit of 10,000,000 values; "+advice, most)
	default:
		return most, tooLarge.because("the answer would pass the limit of 256 MiB; "+advice, most)
	}
}

// checkRows refuses a request whose rows, or their answers, are too many.
func (m *served) checkRows(rows int) error {
	if rows > m.mostRows {
		return m.tooManyRows
	}
	return nil
}

// checkValues refuses records whose absent keys would make a small body a huge table.
func (m *served) checkValues(rows int) error {
	if most := max(1, maxValues/len(m.columns)); rows > most {
		return tooLarge.because("with their absent keys the records would pass the limit of 16,777,216 values; "+
			"send this model at most %d rows at a time", most)
	}
	return nil
}

// mostColumns bounds a row's width, since two bytes of a request, "1,", would become
// some hundreds of memory as a column.
func (m *served) mostColumns() int { return max(len(m.columns), m.Inputs.FileColumns) + spareColumns }

func (m *served) tooWide() error {
	return tooLarge.because("a row has more columns than the limit of %d; send only those that the model reads",
		m.mostColumns())
}
