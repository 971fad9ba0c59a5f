package serve

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// The limits on a request, and on the bodies of all requests under way.
const (
	maxBytes     = 32 << 20
	maxRows      = 100_000
	maxOutputs   = 10_000_000 // rows × output units
	maxAnswer    = 8 * maxBytes
	maxHeld      = 16 * maxBytes
	spareColumns = 10_000 // beyond those that the model was trained with
)

// A queue bounds the predictions under way, the memory of their bodies, and how many run.
type queue struct {
	workers        chan struct{}
	capacity       int64
	patience       time.Duration
	admitted, held atomic.Int64
}

func newQueue(workers, waiting int, patience time.Duration) *queue {
	return &queue{workers: make(chan struct{}, workers), capacity: int64(workers) + int64(min(waiting, 1<<30)), patience: patience}
}

// run reads the call's body, gives work its turn, and sends what work leaves in c.out.
// A worker is held only for work, so a slow client keeps none from the others.
func (q *queue) run(c *call, work func() (contentType []string, _ error)) error {
	defer func() {
		q.admitted.Add(-1)
		q.held.Add(-c.held)
	}()
	if q.admitted.Add(1) > q.capacity {
		return busy.because("the queue is full, with %d requests under way; try again shortly", q.capacity)
	}
	if err := q.read(c); err != nil {
		return err
	}
	contentType, err := q.inTurn(c.r.Context(), work)
	if err == nil {
		q.charge(c, len(c.out)) // it stays in memory until the client has taken it
		c.send(contentType)
	}
	return err
}

func (q *queue) charge(c *call, bytes int) (fits bool) {
	c.held += int64(bytes)
	return q.held.Add(int64(bytes)) <= maxHeld
}

func (q *queue) inTurn(ctx context.Context, work func() ([]string, error)) ([]string, error) {
	select {
	case q.workers <- struct{}{}:
	default:
		select {
		case q.workers <- struct{}{}:
		case <-time.After(q.patience):
			return nil, busy.because("the request waited %v in the queue; try again shortly", q.patience)
		case <-ctx.Done():
			return nil, tooSlow.because("the request was cancelled while it waited in the queue")
		}
	}
	defer func() { <-q.workers }()
	return work()
}

// read fills c.in. Room follows the bytes that arrive, not the length that is claimed.
func (q *queue) read(c *call) error {
	const tooLong = "the body is over the limit of 32 MiB; send the rows in several requests"
	if c.r.ContentLength > maxBytes {
		return tooLarge.because(tooLong)
	}
	body, err := decompressed(c)
	for err == nil {
		if len(c.in) == cap(c.in) {
			c.in = slices.Grow(c.in, max(1024, min(len(c.in), maxBytes+1-len(c.in))))
		}
		var n int
		n, err = body.Read(c.in[len(c.in):cap(c.in)])
		if c.in = c.in[:len(c.in)+n]; len(c.in) > maxBytes {
			return tooLarge.because(tooLong)
		}
		if !q.charge(c, n) {
			return busy.because("the requests under way hold the limit of 512 MiB; try again shortly")
		}
	}
	if errors.Is(err, io.EOF) {
		if len(c.in) == 0 {
			return badRequest.because("the body is empty; send the rows in it")
		}
		return nil
	}
	if _, ok := errors.AsType[*refusal](err); ok {
		return err
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return tooSlow.because("the body did not arrive in time; send fewer rows, or raise the server's timeout")
	}
	return badRequest.because("the body is cut short or damaged: %v", err)
}

func decompressed(c *call) (io.Reader, error) {
	switch coding := strings.ToLower(c.header("Content-Encoding")); coding {
	case "", "identity":
		return c.r.Body, nil
	case "gzip":
		return gzip.NewReader(c.r.Body)
	case "deflate":
		return zlib.NewReader(c.r.Body)
	default:
		return nil, wrongType.because("the Content-Encoding %.40q is not known; use gzip, deflate or none", coding)
	}
}

// header is Header.Get for a name that is already canonical.
func (c *call) header(name string) string {
	if values := c.r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}
