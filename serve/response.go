package serve

import (
	"encoding/json"
	"strconv"
)

// An answer is sent whenever this much of it has been written, which is about a slice's work.
const flushBytes = 256 << 10

// Values of Content-Type. Responses share them, and net/http only reads them.
var (
	jsonType   = []string{"application/json"}
	csvType    = []string{"text/csv; charset=utf-8"}
	binaryType = []string{"application/octet-stream"}
)

// A response is written to out, and sent whole if it is short, or else a part at a time.
type response struct {
	status      int
	contentType []string
	out         []byte
	begun       bool  // the status has been sent
	sendErr     error // nothing is sent after it

	measuring bool // what is written is only counted
	measured  int
}

// keepSending comes before each row of an answer. It reports false once the client has gone.
func (c *call) keepSending(row int) bool {
	const rowsPerYield = 8 // a look at the clock costs a tenth of a short row
	switch {
	case len(c.out) >= flushBytes && c.measuring:
		c.measured, c.out = c.measured+len(c.out), c.out[:0]
	case len(c.out) >= flushBytes:
		c.pause()
		c.flush()
		c.resume()
	case row%rowsPerYield == 0:
		c.yield()
	}
	return c.sendErr == nil
}

// measure returns how many bytes write would send. Nothing must have been written yet.
func (c *call) measure(write func()) int {
	c.measuring, c.measured = true, 0
	write()
	length := c.measured + len(c.out)
	c.measuring, c.out = false, c.out[:0]
	return length
}

func (c *call) flush() {
	if !c.begun {
		c.w.Header()["Content-Type"], c.begun = c.contentType, true
		c.w.WriteHeader(c.status)
	}
	if c.sendErr == nil {
		_, c.sendErr = c.w.Write(c.out)
	}
	c.out = c.out[:0]
}

// finish sends the rest of the response.
func (c *call) finish() {
	const measured = 2048 // net/http gives a shorter response its length
	if c.pause(); !c.begun && len(c.out) >= measured {
		c.w.Header().Set("Content-Length", strconv.Itoa(len(c.out)))
	}
	c.flush()
}

type object = map[string]any

func (c *call) sendJSON(value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return internalFault.because("%v", err)
	}
	c.out, c.contentType = append(append(c.out[:0], text...), '\n'), jsonType
	c.finish()
	return nil
}
