package limit

import (
	"errors"
	"fmt"
	"runtime/metrics"
)

// ErrOutgrown is in the error of a Watch.
var ErrOutgrown = errors.New("the data is past the memory limit")

// A Watch notices when data of unknown size outgrows the limit as it is read.
type Watch struct{ start int64 }

// StartWatch counts from now.
func StartWatch() Watch { return Watch{liveBytes()} }

// Check compares the growth of the live heap, as of the last collection, with the limit.
func (w Watch) Check() error {
	if allowed := Memory(); liveBytes()-w.start > allowed {
		return fmt.Errorf("%w of %s; use less of it or raise --memory", ErrOutgrown, size(float64(allowed)))
	}
	return nil
}

func liveBytes() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
