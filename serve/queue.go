package serve

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// A prediction is small or bulk. Small ones have places, turns and memory of their own, so
// they never wait for bulk ones. Bulk ones share the cores a slice of time each, and leave
// one core alone while small ones are coming: with every core busy, Go looks at the network
// only every 10 ms.
const (
	smallTime = time.Millisecond      // of work, at most, unless it is one row
	briefTime = 20 * time.Millisecond // a bulk prediction of no more work needs no seat
	sliceTime = 2 * time.Millisecond
	spareTime = 10 * time.Second // for which a small prediction keeps a core free
)

// A queue decides which predictions run, and bounds their number and their memory.
type queue struct {
	capacity    int64 // for small predictions, and again for bulk ones
	patience    time.Duration
	small, bulk atomic.Int64 // under way
	spareUntil  atomic.Int64 // as a time since started

	smallTurns      *semaphore.Weighted
	allCores, spare cores // bulk predictions take their turns from one or the other
	// Long predictions need a seat. If all shared the cores, all would finish too late.
	seats *semaphore.Weighted

	memory
}

// cores are the turns that bulk predictions may hold at once.
type cores struct {
	*semaphore.Weighted
	count int
	taken atomic.Int64
}

func newQueue(processors, waiting int, patience time.Duration) *queue {
	running, allButOne := 2*int64(processors)+2, max(1, processors-1)
	return &queue{
		capacity: running + int64(min(waiting, 1<<30)), patience: patience,
		smallTurns: semaphore.NewWeighted(running), seats: semaphore.NewWeighted(running),
		allCores: cores{Weighted: semaphore.NewWeighted(int64(processors)), count: processors},
		spare:    cores{Weighted: semaphore.NewWeighted(int64(allButOne)), count: allButOne},
		memory:   newMemory(),
	}
}

func (q *queue) underWay() int64 { return q.small.Load() + q.bulk.Load() }

// spareCore keeps a core free of bulk work from now on. It seldom writes, as all cores call it.
func (q *queue) spareCore(now time.Time) {
	if until := int64(now.Sub(started) + spareTime); until-q.spareUntil.Load() > int64(time.Second) {
		q.spareUntil.Store(until)
	}
}

// A lease is a part of what a semaphore guards. The zero lease is none.
type lease struct {
	from *semaphore.Weighted
	size int64
}

// shrink gives back all but so much.
func (l *lease) shrink(size int64) {
	if size < l.size {
		l.from.Release(l.size - size)
		l.size = size
	}
}

func (l *lease) end() { l.shrink(0) }

func (l *lease) held() bool { return l.size > 0 }

// A ticket is what one prediction holds of the queue. It waits for things in the order
// body, seat, work, turn, and never for one that comes before any it holds, so none waits
// for ever. It holds no turn while it waits for the client.
type ticket struct {
	queue   *queue
	ctx     context.Context
	arrived time.Time
	waited  time.Duration
	isBulk  bool

	body, seat, work, turn lease
	cores                  *cores // whose turn a bulk prediction has
	sliceBegan             time.Time
}

// enter counts a prediction as small, until it turns out not to be. It must leave, even after an error.
func (t *ticket) enter(ctx context.Context, q *queue, now time.Time) error {
	t.queue, t.ctx, t.arrived = q, ctx, now
	return q.checkCount(q.small.Add(1))
}

func (q *queue) checkCount(underWay int64) error {
	if underWay > q.capacity {
		return busy.because("the queue is full, with %d requests under way; try again shortly", q.capacity)
	}
	return nil
}

func (t *ticket) becomeBulk() error {
	if t.isBulk {
		return nil
	}
	t.isBulk = true
	bulk := t.queue.bulk.Add(1)
	t.queue.small.Add(-1)
	return t.queue.checkCount(bulk)
}

func (t *ticket) leave() {
	t.pause()
	t.work.end()
	t.seat.end()
	t.body.end()
	if t.isBulk {
		t.queue.bulk.Add(-1)
	} else {
		t.queue.small.Add(-1)
	}
}

// admit waits until there is room for a prediction's needs, and gives it a turn.
func (t *ticket) admit(n needs) error {
	if !t.isBulk && n.isSmall() {
		return t.admitSmall(n)
	}
	err := t.becomeBulk()
	if err == nil && n.time > briefTime {
		t.seat, err = t.waitFor(t.queue.seats, 1, inQueue)
	}
	if err == nil {
		t.work, err = t.take(&t.queue.work, n.working+n.answering)
	}
	if err == nil {
		t.resume()
	}
	return err
}

func (t *ticket) admitSmall(n needs) (err error) {
	t.queue.spareCore(t.arrived)
	if n.answering > smallBytes {
		if t.work, err = t.waitFor(t.queue.smallAnswers, n.answering, forMemory); err != nil {
			return err
		}
	}
	t.turn, err = t.waitFor(t.queue.smallTurns, 1, inQueue)
	return err
}

// What a request may wait for, as its refusal says it.
const (
	inQueue   = "in the queue"
	forMemory = "for its share of the 512 MiB that requests may hold"
)

// waitFor gives up any turn, if it has to wait. All of a request's waits share one patience.
func (t *ticket) waitFor(from *semaphore.Weighted, size int64, what string) (lease, error) {
	if from.TryAcquire(size) {
		return lease{from, size}, nil
	}
	t.pause()
	began := time.Now()
	ctx, cancel := context.WithTimeout(t.ctx, t.queue.patience-t.waited)
	defer cancel()
	err := from.Acquire(ctx, size)
	t.waited += time.Since(began)
	switch {
	case err == nil:
		return lease{from, size}, nil
	case t.ctx.Err() != nil:
		return lease{}, tooSlow.because("the request was cancelled while it waited %s", what)
	}
	return lease{}, busy.because("the request waited %v %s; try again shortly", t.queue.patience, what)
}

// pause gives up the turn, if there is one.
func (t *ticket) pause() {
	if t.cores != nil {
		t.cores.taken.Add(-1)
		t.cores = nil
	}
	t.turn.end()
}

// resume waits for a turn, unless it has one. That takes a slice for each prediction ahead.
func (t *ticket) resume() {
	if t.turn.held() {
		return
	}
	turns := t.queue.smallTurns
	if t.isBulk {
		t.cores = &t.queue.allCores
		if int64(time.Since(started)) < t.queue.spareUntil.Load() {
			t.cores = &t.queue.spare
		}
		turns = t.cores.Weighted
		t.cores.taken.Add(1)
	}
	_ = turns.Acquire(context.Background(), 1) // only a context can fail it
	t.turn, t.sliceBegan = lease{turns, 1}, time.Now()
}

// yield lets the others have their turns, once a bulk prediction has had its slice.
func (t *ticket) yield() {
	if t.cores != nil && time.Since(t.sliceBegan) >= sliceTime {
		t.pause()
		runtime.Gosched()
		t.resume()
	}
}

// threads returns how many a bulk prediction may use in its turn: its own core, and those
// that no other wants. For a small one it is 0, which is no limit.
func (t *ticket) threads() int {
	if t.cores == nil {
		return 0
	}
	return 1 + max(0, t.cores.count-int(t.cores.taken.Load()))
}
