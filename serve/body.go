package serve

import (
	"bufio"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/mlp/mlp/internal/message"
)

var errTooLong = tooLarge.because("the body is over the limit of 32 MiB; send the rows in several requests")

// receive enters the queue and fills c.in. A request that is bulk by its body then has a
// turn. The call must leave the queue, even after an error.
func (c *call) receive(q *queue) error {
	if err := c.enter(c.r.Context(), q, c.began); err != nil {
		return err
	}
	if c.r.ContentLength > maxBytes {
		return errTooLong
	}
	body, compressed, err := c.openBody()
	for err == nil {
		if len(c.in) == cap(c.in) {
			if err := c.growBody(compressed); err != nil {
				return err
			}
		}
		if c.isBulk && compressed {
			c.resume()
			c.yield()
		}
		var n int
		n, err = body.Read(c.in[len(c.in):cap(c.in)])
		if c.in = c.in[:len(c.in)+n]; len(c.in) > maxBytes {
			return errTooLong
		}
	}
	if !errors.Is(err, io.EOF) {
		return unreadable(err)
	}
	if len(c.in) == 0 {
		return badRequest.because("the body is empty; send the rows in it")
	}
	if c.isBulk {
		c.body.shrink(int64(cap(c.in)))
		c.resume()
	}
	return nil
}

func unreadable(err error) error {
	if _, ok := errors.AsType[*refusal](err); ok {
		return err
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return tooSlow.because("the body did not arrive in time; send fewer rows, or raise the server's timeout")
	}
	return badRequest.because("the body is cut short or damaged: %v", err)
}

// growBody makes room in c.in. A claimed length is believed once smallBytes of it have come.
// There is room for one byte more, in which to find the end.
func (c *call) growBody(compressed bool) error {
	size := max(1024, 2*cap(c.in))
	if size > smallBytes {
		lengthKnown := !compressed && c.r.ContentLength >= int64(len(c.in))
		if lengthKnown {
			size = int(c.r.ContentLength) + 1
		} else if size >= maxBytes {
			size = maxBytes + 1
		}
		if err := c.reserveBody(int64(min(size, maxBytes)), lengthKnown); err != nil {
			return err
		}
	}
	c.in = append(make([]byte, 0, size), c.in...)
	return nil
}

// reserveBody makes the body's lease at least so large. One of unknown length that outgrows
// the modest part takes the most it could need, since it must not wait for a part that it holds.
func (c *call) reserveBody(bytes int64, lengthKnown bool) error {
	if err := c.becomeBulk(); err != nil || bytes <= c.body.size {
		return err
	}
	bodies := &c.queue.bodies
	if !lengthKnown {
		if bytes <= bodies.mostModest && bodies.modest.TryAcquire(bytes) {
			c.body.end()
			c.body = lease{bodies.modest, bytes}
			return nil
		}
		bytes = maxBytes
	}
	room, err := c.takeForBody(bytes)
	c.body.end()
	c.body = room
	return err
}

func (c *call) takeForBody(bytes int64) (lease, error) {
	if room, ok := c.queue.bodies.try(bytes); ok {
		return room, nil
	}
	// Over HTTP/2, a body that is left unread would stop the others of its connection.
	if c.r.ProtoMajor > 1 {
		return lease{}, busy.because("the bodies under way hold their share of the limit of 512 MiB; try again shortly")
	}
	room, err := c.take(&c.queue.bodies, bytes)
	if server, ok := c.ctx.Value(http.ServerContextKey).(*http.Server); ok && server.ReadTimeout > 0 {
		// The wait was not the client's doing. If the deadline cannot be moved, it stands.
		_ = http.NewResponseController(c.w).SetReadDeadline(c.began.Add(server.ReadTimeout + c.waited))
	}
	return room, err
}

func (c *call) openBody() (body io.Reader, compressed bool, err error) {
	switch coding := strings.ToLower(c.header("Content-Encoding")); coding {
	case "", "identity":
		return c.r.Body, false, nil
	case "gzip":
		body, err = gzip.NewReader(c.compressedBody())
	case "deflate":
		body, err = zlib.NewReader(c.compressedBody())
	default:
		err = wrongType.because("the Content-Encoding %s is not known; use gzip, deflate or none", message.Quote(coding))
	}
	return body, true, err
}

// compressedBody is read in large pieces, since each may cost a wait for a turn.
func (c *call) compressedBody() io.Reader {
	size := int64(2 * smallBytes)
	if c.r.ContentLength > 0 {
		size = min(size, c.r.ContentLength)
	}
	return bufio.NewReaderSize(pausedReader{c}, int(size))
}

// A pausedReader holds no turn while it waits for the client, though decompressing does.
type pausedReader struct{ call *call }

func (r pausedReader) Read(p []byte) (int, error) {
	if r.call.turn.held() {
		r.call.pause()
		defer r.call.resume()
	}
	return r.call.r.Body.Read(p)
}

// header is Header.Get for a name that is already canonical.
func (c *call) header(name string) string {
	if values := c.r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}
