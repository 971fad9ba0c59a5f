package serve

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"
)

func lazyPair(t *testing.T) (*lazyConn, net.Conn) {
	listener := lazyListener{listen(t)}
	defer listener.Close()
	peer := sure(new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String()))
	conn := sure(listener.Accept()).(*lazyConn)
	t.Cleanup(func() { _ = errors.Join(conn.Close(), peer.Close()) })
	return conn, peer
}

func TestALazyDeadlineStopsCallsAndCanBeMovedLater(t *testing.T) {
	conn, peer := lazyPair(t)
	sent := make([]byte, 16<<20) // more than the sockets hold
	sure(rand.NewChaCha8([32]byte{}).Read(sent))
	must(t, conn.SetDeadline(time.Now().Add(10*time.Millisecond)))
	written, writeErr := conn.Write(sent)
	if _, readErr := conn.Read(make([]byte, 1)); !errors.Is(readErr, os.ErrDeadlineExceeded) || !errors.Is(writeErr, os.ErrDeadlineExceeded) {
		t.Fatalf("past the deadline, a read gave %v and a write %v", readErr, writeErr)
	}

	// The timers have fired and still stand. One direction gets longer, the other for ever.
	must(t, errors.Join(conn.SetWriteDeadline(time.Now().Add(time.Hour)), conn.SetReadDeadline(time.Time{})))
	go func() {
		if got, _ := io.ReadAll(peer); bytes.Equal(got, sent) {
			_, _ = peer.Write([]byte("same"))
		}
		_ = peer.Close()
	}()
	sure(conn.Write(sent[written:]))
	must(t, conn.CloseWrite())
	if got, err := io.ReadAll(conn); string(got) != "same" {
		t.Errorf("the peer said %q, %v", got, err)
	}
}

func TestALazyDeadlineInterruptsAReadUnderWay(t *testing.T) {
	conn, _ := lazyPair(t)
	must(t, conn.SetReadDeadline(time.Now().Add(time.Hour)))
	failed := make(chan error)
	read := func() {
		_, err := conn.Read(make([]byte, 1))
		failed <- err
	}
	go read()
	eventually(t, "the read began", func() bool {
		conn.read.Lock()
		defer conn.read.Unlock()
		return conn.read.calls == 1
	})
	must(t, conn.SetReadDeadline(time.Unix(1, 0)))
	go read()
	if first, second := <-failed, <-failed; !errors.Is(first, os.ErrDeadlineExceeded) || !errors.Is(second, os.ErrDeadlineExceeded) {
		t.Errorf("the reads gave %v and %v", first, second)
	}
}
