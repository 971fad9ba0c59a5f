package serve

import "golang.org/x/sync/semaphore"

// The 512 MiB that requests may hold are cut into these parts. The rest is for the first
// smallBytes of each request in the queue, and for garbage.
const (
	modestBodies = 16 << 20
	largeBodies  = 5 * maxBytes
	modestWork   = 32 << 20
	largeWork    = 176 << 20
	smallAnswers = 16 << 20

	smallBytes = 32 << 10 // of a body, or of an answer: so few are not counted
)

// memory is what predictions take their room from. Bodies have parts of their own, so
// that they cannot leave none for the work that would free them.
type memory struct {
	bodies, work pool
	smallAnswers *semaphore.Weighted
}

func newMemory() memory {
	return memory{newPool(modestBodies, largeBodies), newPool(modestWork, largeWork), semaphore.NewWeighted(smallAnswers)}
}

// A pool is bytes, given out in order of asking. Modest needs have a part to themselves,
// so that they do not stand in line behind large ones.
type pool struct {
	modest, large         *semaphore.Weighted
	mostModest, mostLarge int64 // that one request may take
}

func newPool(modest, large int64) pool {
	return pool{semaphore.NewWeighted(modest), semaphore.NewWeighted(large), modest / 8, large}
}

// try takes bytes that are free now. A need past the whole pool takes all of it, and so runs alone.
func (p *pool) try(bytes int64) (lease, bool) {
	if bytes <= p.mostModest && p.modest.TryAcquire(bytes) {
		return lease{p.modest, bytes}, true
	}
	if bytes = min(bytes, p.mostLarge); p.large.TryAcquire(bytes) {
		return lease{p.large, bytes}, true
	}
	return lease{}, false
}

// take waits for bytes of a pool.
func (t *ticket) take(p *pool, bytes int64) (lease, error) {
	if room, ok := p.try(bytes); ok {
		return room, nil
	}
	if bytes <= p.mostModest {
		return t.waitFor(p.modest, bytes, forMemory)
	}
	return t.waitFor(p.large, min(bytes, p.mostLarge), forMemory)
}
