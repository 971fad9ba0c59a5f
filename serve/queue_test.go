package serve

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"
)

// The sum model's rows, as a request of each size.
var (
	oneRow     = "[[1,2]]"
	modestRows = sumRows(5_000)                                     // brief, and under every modest limit
	paddedRows = sumRows(5_000) + strings.Repeat(" ", 3<<20)        // a large body
	manyRows   = sumRows(maxRows)                                   // long, with large work
	gzippedRow = packed(oneRow+strings.Repeat(" ", 3<<20), gzipped) // a large body of unknown length
)

func sumRows(n int) string { return "[" + strings.Repeat("[1,2],", n-1) + "[1,2]]" }

func running() int64 { return 2*int64(runtime.GOMAXPROCS(0)) + 2 }

// occupy takes all that is free of each semaphore, as other predictions would.
func occupy(semaphores ...*semaphore.Weighted) (release func()) {
	taken := make([]int64, len(semaphores))
	for i, s := range semaphores {
		for size := int64(1 << 30); size > 0; size /= 2 {
			if s.TryAcquire(size) {
				taken[i] += size
			}
		}
	}
	return func() {
		for i, s := range semaphores {
			s.Release(taken[i])
		}
	}
}

func isFree(s *semaphore.Weighted, size int64) bool {
	free := s.TryAcquire(size)
	if free {
		s.Release(size)
	}
	return free
}

func holdsNoCore(q *queue) bool {
	return isFree(q.smallTurns, running()) && isFree(q.seats, running()) &&
		isFree(q.allCores.Weighted, int64(q.allCores.count)) && isFree(q.spare.Weighted, int64(q.spare.count)) &&
		q.allCores.taken.Load() == 0 && q.spare.taken.Load() == 0
}

func holdsNoBody(q *queue) bool {
	return isFree(q.bodies.modest, modestBodies) && isFree(q.bodies.large, largeBodies)
}

func isIdle(q *queue) bool {
	return q.underWay() == 0 && holdsNoCore(q) && holdsNoBody(q) &&
		isFree(q.work.modest, modestWork) && isFree(q.work.large, largeWork) && isFree(q.smallAnswers, smallAnswers)
}

func becomesIdle(t *testing.T, s *Server) {
	t.Helper()
	eventually(t, "all was given back", func() bool { return isIdle(s.queue) })
}

// later posts from another goroutine.
func (s site) later(body string, headers ...string) <-chan reply {
	replies := make(chan reply, 1)
	go func() { replies <- s.post("/predict", body, headers...) }()
	return replies
}

func TestAFullQueueGives503AndLosesNoWaitingRequest(t *testing.T) {
	server := newServer(Options{Queue: 3}, "sum")
	s, release := host(t, server), occupy(server.queue.smallTurns)
	server.queue.small.Add(running())
	waiting := []<-chan reply{s.later(oneRow), s.later(oneRow), s.later(oneRow)}
	underWay(t, server, running()+3)
	if r := s.post("/predict", oneRow).expect(t, 503, "queue is full"); r.header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	s.get("/healthz").expect(t, 200)
	server.queue.small.Add(-running())
	release()
	for _, replies := range waiting {
		(<-replies).expect(t, 200, ":21}")
	}
	becomesIdle(t, server)
}

func TestSmallRequestsPassBulkOnesThatHaveTakenEverything(t *testing.T) {
	server := newServer(Options{Queue: 1})
	s, q := host(t, server), server.queue
	release := occupy(q.allCores.Weighted, q.spare.Weighted, q.seats,
		q.bodies.modest, q.bodies.large, q.work.modest, q.work.large)
	var bulk []chan reply
	for range q.capacity {
		replies := make(chan reply, 1)
		go func() { replies <- s.post("/models/sum/predict", modestRows) }()
		bulk = append(bulk, replies)
	}
	eventually(t, "the queue was full", func() bool { return q.bulk.Load() == q.capacity })
	s.post("/models/sum/predict", modestRows).expect(t, 503, "queue is full")

	s.post("/models/sum/predict", sumRows(100)).expect(t, 200, ":21}")
	s.post("/models/class/predict", cellsCSV, asCSV).expect(t, 200)
	s.post(inferSum, inputs(input("input", "FP32", "[1,2]", `"data": [1, 2]`))).expect(t, 200, "[21]")
	must(t, server.SetModel("wide", wide(1, 5000)))
	s.post("/models/wide/predict", "[[1]]").expect(t, 200)
	s.post("/models/wide/predict", "x\n1\n", asCSV).expect(t, 200)

	release()
	for _, replies := range bulk {
		(<-replies).expect(t, 200, ":21}")
	}
	becomesIdle(t, server)
}

func TestModestRequestsPassLargeOnes(t *testing.T) {
	server := newServer(Options{}, "sum")
	s, q := host(t, server), server.queue
	release := occupy(q.seats, q.bodies.large, q.work.large)
	large := []<-chan reply{s.later(manyRows), s.later(paddedRows), s.later(gzippedRow, "Content-Encoding: gzip")}
	underWay(t, server, 3)
	s.post("/predict", modestRows).expect(t, 200, ":21}")
	underWay(t, server, 3)
	release()
	for _, replies := range large {
		(<-replies).expect(t, 200, ":21}")
	}
	becomesIdle(t, server)
}

// bulkTicket returns one that has a turn.
func bulkTicket(t *testing.T, q *queue) *ticket {
	entered := new(ticket)
	must(t, entered.enter(t.Context(), q, time.Now()))
	must(t, entered.admit(needs{rows: 1000, time: briefTime, working: 1}))
	return entered
}

func TestBulkWorkLeavesACoreWhileSmallRequestsCome(t *testing.T) {
	q := newQueue(4, 10, time.Minute)
	alone := bulkTicket(t, q)
	if alone.threads() != 4 {
		t.Errorf("with no small request it has %d of 4 threads", alone.threads())
	}
	alone.leave()

	var small ticket
	must(t, small.enter(t.Context(), q, time.Now()))
	must(t, small.admit(needs{rows: 1}))
	small.leave()
	for _, want := range []int{3, 2, 1} {
		if got := bulkTicket(t, q).threads(); got != want {
			t.Errorf("after a small request, a bulk one has %d threads, not %d", got, want)
		}
	}
	if isFree(q.spare.Weighted, 1) {
		t.Error("a fourth bulk request could take the last core")
	}

	q = newQueue(4, 10, time.Minute)
	if q.spareCore(time.Now().Add(-spareTime)); bulkTicket(t, q).threads() != 4 {
		t.Error("the core stays spare long after the last small request")
	}
}

func TestBulkRequestsTakeTurns(t *testing.T) {
	q := newQueue(1, 10, time.Minute)
	first, second := bulkTicket(t, q), make(chan bool, 1)
	go func() {
		entered := bulkTicket(t, q)
		second <- true
		entered.leave()
	}()
	eventually(t, "the second had a turn before the first had finished", func() bool {
		first.yield()
		return len(second) > 0
	})
	first.leave()
}

func TestEveryWaitTimesOut(t *testing.T) {
	server := newServer(Options{Timeout: 10 * time.Millisecond}, "sum")
	s, q := host(t, server), server.queue
	for _, c := range []struct {
		taken       *semaphore.Weighted
		body, cause string
	}{
		{q.smallTurns, oneRow, "waited 10ms in the queue"}, {q.seats, manyRows, "waited 10ms in the queue"},
		{q.work.large, manyRows, "512 MiB"}, {q.bodies.large, paddedRows, "512 MiB"},
	} {
		release, w := occupy(c.taken), httptest.NewRecorder() // a connection may be reset over an unread body
		server.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/predict", strings.NewReader(c.body)))
		reply{status: w.Code, body: w.Body.String()}.expect(t, 503, c.cause)
		release()
		s.post("/predict", c.body).expect(t, 200)
		becomesIdle(t, server)
	}
}

func TestACancelledRequestLeavesTheQueue(t *testing.T) {
	server := newServer(Options{}, "sum")
	release, w := occupy(server.queue.work.large), httptest.NewRecorder()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	server.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, "/predict", strings.NewReader(manyRows)))
	if release(); w.Code != 408 || !isIdle(server.queue) {
		t.Errorf("the status is %d, and the queue idle: %v", w.Code, isIdle(server.queue))
	}
}

func TestAWaitForMemoryIsNotTakenFromTheTimeToSend(t *testing.T) {
	server := newServer(Options{}, "sum")
	hosted := httptest.NewUnstartedServer(server)
	hosted.Config.ReadTimeout = time.Second
	hosted.Start()
	defer hosted.Close()
	release := occupy(server.queue.bodies.large)
	replies := site{t, hosted.URL, hosted.Client()}.later(paddedRows)
	eventually(t, "it waited", func() bool { return server.queue.bulk.Load() == 1 })
	time.Sleep(hosted.Config.ReadTimeout)
	release()
	(<-replies).expect(t, 200)
}

func TestOverHTTP2ABodyWithoutRoomIsRefusedAtOnce(t *testing.T) {
	server := newServer(Options{}, "sum")
	hosted := httptest.NewUnstartedServer(server)
	hosted.EnableHTTP2, hosted.TLS = true, &tls.Config{MinVersion: tls.VersionTLS12}
	hosted.StartTLS()
	defer hosted.Close()
	s, release := site{t, hosted.URL, hosted.Client()}, occupy(server.queue.bodies.large)
	s.post("/predict", paddedRows).expect(t, 503, "bodies under way")
	s.post("/predict", manyRows).expect(t, 200)
	release()
	s.post("/predict", paddedRows).expect(t, 200)
}

func TestStalledSendersHoldNoCore(t *testing.T) {
	server := newServer(Options{}, "sum")
	s := host(t, server)
	claim(t, s, maxBytes)
	underWay(t, server, 1)
	if !holdsNoBody(server.queue) {
		t.Error("a length that was only claimed took memory")
	}
	sure(io.WriteString(claim(t, s, len(paddedRows)), paddedRows[:1<<20]))
	body, feed := io.Pipe()
	defer feed.Close()
	go s.do(http.MethodPost, "/predict", body, "Content-Encoding: gzip")
	sure(io.WriteString(feed, gzippedRow[:len(gzippedRow)-4])) // all but the end of its trailer
	eventually(t, "both stalled, with no core", func() bool {
		return server.queue.bulk.Load() == 2 && !isFree(server.queue.bodies.large, largeBodies-maxBytes) &&
			holdsNoCore(server.queue)
	})
	s.post("/predict", manyRows).expect(t, 200)
}

func TestABodyLongerThanItsHeaderSaysIsRead(t *testing.T) { // as when a middleware has decompressed it
	for _, claimed := range []int{10, smallBytes, 100_000} {
		server, w := newServer(Options{}, "sum"), httptest.NewRecorder()
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/predict", strings.NewReader(paddedRows))
		r.ContentLength = int64(claimed)
		if server.ServeHTTP(w, r); w.Code != 200 || !isIdle(server.queue) {
			t.Error(fmt.Sprint(claimed, ": status ", w.Code))
		}
	}
}
