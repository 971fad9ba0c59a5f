package serve

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// With timeouts on, net/http moves a connection's deadlines nine times a request, and
// the runtime's timers then cost as much as a small network (bench/serve). A lazyConn
// keeps the same deadlines, but lets an earlier timer stand, and resets it if it fires.
type lazyConn struct {
	net.Conn
	tcp         *net.TCPConn
	read, write deadline
}

type lazyListener struct{ net.Listener }

func (l lazyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return conn, err
	}
	return &lazyConn{tcp, tcp, deadline{setTimer: tcp.SetReadDeadline}, deadline{setTimer: tcp.SetWriteDeadline}}, nil
}

func (c *lazyConn) Read(p []byte) (int, error) {
	for c.read.begin() {
		if n, err := c.Conn.Read(p); !c.read.end(err) {
			return n, err
		}
	}
	return 0, os.ErrDeadlineExceeded
}

func (c *lazyConn) Write(p []byte) (written int, _ error) {
	for c.write.begin() {
		n, err := c.Conn.Write(p[written:])
		if written += n; !c.write.end(err) {
			return written, err
		}
	}
	return written, os.ErrDeadlineExceeded
}

func (c *lazyConn) SetReadDeadline(t time.Time) error  { return c.read.set(t) }
func (c *lazyConn) SetWriteDeadline(t time.Time) error { return c.write.set(t) }
func (c *lazyConn) SetDeadline(t time.Time) error {
	return errors.Join(c.read.set(t), c.write.set(t))
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *lazyConn) CloseWrite() error { return c.tcp.CloseWrite() }

// A deadline is that of one direction. While a call is under way, timer is never
// later than wanted. The zero time is none.
type deadline struct {
	sync.Mutex
	wanted, timer time.Time
	calls         int
	setTimer      func(time.Time) error
}

// started is earlier than any deadline but those that are set to interrupt a call.
var started = time.Now()

func (d *deadline) set(t time.Time) error {
	d.Lock()
	defer d.Unlock()
	if d.wanted = t; d.calls == 0 {
		return nil
	}
	return d.tighten()
}

func (d *deadline) tighten() error {
	if d.wanted.IsZero() || !d.timer.IsZero() && !d.wanted.Before(d.timer) {
		return nil
	}
	d.timer = d.wanted
	return d.setTimer(d.timer)
}

// begin reports whether a call may start.
func (d *deadline) begin() bool {
	d.Lock()
	defer d.Unlock()
	if !d.wanted.IsZero() && d.wanted.Before(started) {
		return false
	}
	d.calls++
	_ = d.tighten() // it fails on a closed connection, and then so does the call
	return true
}

// end reports whether the call was stopped by an early timer, and must be made again.
func (d *deadline) end(err error) bool {
	d.Lock()
	defer d.Unlock()
	d.calls--
	if err == nil || !errors.Is(err, os.ErrDeadlineExceeded) || !d.wanted.IsZero() && time.Until(d.wanted) <= 0 {
		return false
	}
	d.timer = d.wanted
	return d.setTimer(d.timer) == nil
}
