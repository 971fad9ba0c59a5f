package serve

import (
	"bytes"
	"time"
)

// An extent is the size of a request's rows, as a quick look at its body tells it. It errs
// on the large side.
type extent struct {
	rows             int
	columns, cells   int // that are in a table at one time
	texts, textBytes int // of those cells, the ones that are not plain numbers
	otherBytes       int // that reading takes, beside a table
	echoedBytes      int // of the request, that the answer repeats
}

// needs are what a prediction will take of the server.
type needs struct {
	rows      int
	time      time.Duration // of one core
	working   int64         // bytes, until every row has its logits
	answering int64         // bytes, until the client has taken the answer
}

func (n needs) isSmall() bool {
	const mostBytes = 4 << 20
	const fewRows = 2 // one, and a line of CSV that may be its header
	return (n.rows <= fewRows || n.time <= smallTime) && n.working+n.answering <= mostBytes
}

// What a table takes, in bytes (TestARequestHoldsNoMoreThanWasCounted).
const (
	bytesPerColumn = 1536
	bytesPerCell   = 10
	bytesPerText   = 56 // its entry in a dictionary, beside its characters
	// Cells gather in a buffer, of at least so many rows and cells, before they are stored.
	bufferedRows, bufferedCells = 128, 1 << 17
)

func (m *served) needs(e extent) needs {
	rows := min(e.rows, m.mostRows)
	cells := int64(e.cells) + 2*int64(min(e.cells, max(bufferedCells, bufferedRows*e.columns)))
	table := int64(e.columns)*bytesPerColumn + cells*bytesPerCell + int64(e.texts)*bytesPerText + 2*int64(e.textBytes)
	encoded := 4 * int64(min(rows, m.ChunkRows())) * int64(m.Inputs.Width())
	return needs{
		rows: rows, time: time.Duration(rows) * m.rowTime,
		working: table + encoded + int64(e.otherBytes), answering: m.answerBytes(rows) + 2*int64(e.echoedBytes),
	}
}

// answerBytes is what an answer holds while it is sent: every row's logits as float32, one
// row's as float64 with its outputs and probabilities, and the buffer.
func (m *served) answerBytes(rows int) int64 {
	return int64(m.units)*(4*int64(rows)+3*8) + int64(m.bufferBytes(rows))
}

// bufferBytes is the most text that waits to be sent. A header of CSV is about a row long.
func (m *served) bufferBytes(rows int) int {
	const keyBytes = 48
	row := m.rowBytes + keyBytes
	return int(min(int64(rows)*int64(row), flushBytes)) + row
}

// reckonRowTime returns about how long a core takes to read, predict and write a row. It only
// has to tell small requests from bulk ones, so it may be out by a few times.
func (m *served) reckonRowTime() time.Duration {
	const (
		multiplyAddsPerNanosecond = 20
		perColumn, perInput       = 150, 4 // nanoseconds
		perOutput, perRow         = 100, 300
	)
	return time.Duration(m.RowWork()/multiplyAddsPerNanosecond + m.rowBytes/4 +
		perColumn*len(m.columns) + perInput*m.Inputs.Width() + perOutput*m.units + perRow)
}

// surveyJSON takes any text. Each record has an innermost array or object, so there are no
// more rows than those.
func (m *served) surveyJSON(body []byte) extent {
	e, innermost := extent{columns: len(m.columns)}, false
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case '[', '{':
			innermost = true
		case ']', '}':
			if innermost {
				e.rows++
			}
			innermost = false
		case '"':
			start := i
			for i++; i < len(body) && body[i] != '"'; i++ {
				if body[i] == '\\' {
					i++
				}
			}
			if isKey := i+1 < len(body) && body[i+1] == ':'; !isKey {
				e.texts, e.textBytes = e.texts+1, e.textBytes+i-start
			}
		}
	}
	rows := min(e.rows, m.mostRows, max(1, maxValues/e.columns))
	e.cells = rows * e.columns
	e.texts = min(e.cells, e.texts+rows*m.spelledColumns)
	return e
}

// surveyCSV takes any of the usual separators for one. The reader holds two chunks at a
// time, for which the first stands.
func (m *served) surveyCSV(body []byte, separator string) extent {
	const chunkBytes, readerBytes = 4 << 20, 1 << 20
	const headRows, bytesPerHeadCell = 100, 48 // in which the header is sought
	const mostDigits = 15                      // of a plain number
	var e extent
	var length, lineCells, lineStart, longestLine int
	isText, sample := false, body[:min(len(body), chunkBytes)]
	for i, b := range sample {
		switch {
		case b >= '0' && b <= '9', b == '.', b == '-' && length == 0:
			length++
		case b == ',', b == ';', b == '|', b <= ' ', len(separator) == 1 && b == separator[0]:
			if isText || length > mostDigits {
				e.texts, e.textBytes = e.texts+1, e.textBytes+length
			}
			e.cells, lineCells, length, isText = e.cells+1, lineCells+1, 0, false
			if b == '\n' || b == '\r' {
				e.columns, longestLine = max(e.columns, lineCells), max(longestLine, i-lineStart)
				lineCells, lineStart = 0, i
			}
		default:
			length, isText = length+1, true
		}
	}
	if len(body) > chunkBytes {
		e.cells, e.texts, e.textBytes = 2*e.cells, 2*e.texts, 2*e.textBytes
	}
	if lineStart < len(sample)/2 { // the last line may run to the body's end
		longestLine = max(longestLine, len(body)-lineStart)
	}
	e.columns = min(max(e.columns, lineCells+1), m.mostColumns())
	e.rows = countLines(body)
	e.otherBytes = readerBytes + 4*longestLine + bytesPerHeadCell*min(e.cells, headRows*e.columns)
	return e
}

// countLines ends a line at LF, CRLF or CR.
func countLines(text []byte) int {
	text = bytes.TrimRight(text, "\r\n")
	count := func(end string) int { return bytes.Count(text, []byte(end)) }
	return 1 + count("\n") + count("\r") - count("\r\n")
}
