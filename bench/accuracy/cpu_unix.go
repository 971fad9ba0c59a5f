//go:build unix

package main

import (
	"syscall"
	"time"
)

// cpuSeconds returns the time that the process has spent on all cores.
func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for another argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
