package limit

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

func machineCeiling() ceiling {
	c := unlimited
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) == nil {
		c = c.lowered(int64(info.Totalram)*int64(info.Unit), byMachine)
	}
	c = c.lowered(controlGroupLimit(os.DirFS("/")), "its control group")

	// These two limits also count what is mapped but not in use, of which Go starts with much.
	var mapped, data, other int64
	pages, _ := os.ReadFile("/proc/self/statm") // without it, nothing seems mapped
	_, _ = fmt.Sscan(string(pages), &mapped, &other, &other, &other, &other, &data)
	c = c.lowered(leftOf(syscall.RLIMIT_AS, mapped), "ulimit -v")
	return c.lowered(leftOf(syscall.RLIMIT_DATA, data), "ulimit -d")
}

// leftOf returns the bytes that a resource limit leaves, with so many pages taken.
func leftOf(resource int, pages int64) int64 {
	var bytes syscall.Rlimit
	if syscall.Getrlimit(resource, &bytes) != nil || bytes.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	return max(int64(bytes.Cur)-pages*int64(os.Getpagesize()), programBytes)
}
