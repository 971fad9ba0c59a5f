// Package testalloc checks that refusing a file is cheap.
package testalloc

import (
	"runtime"
	"strings"
	"testing"
)

// Refuses fails the test unless read returns an error that contains want,
// having allocated less than 8 MiB.
func Refuses(tb testing.TB, want string, read func() error) {
	tb.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := read()
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), want) {
		tb.Errorf("got error %v, want one that says %q", err, want)
	}
	if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 8<<20 {
		tb.Errorf("allocated %d bytes before saying %v", bytes, err)
	}
}
