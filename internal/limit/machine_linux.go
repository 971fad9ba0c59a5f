package limit

import (
	"math"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// machineMemory returns the least of the installed memory and a container's limit.
func machineMemory() int64 {
	bytes := int64(math.MaxInt64)
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) == nil {
		bytes = int64(info.Totalram) * int64(info.Unit)
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(path) // An absent file, like "max", means no limit.
		if n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			bytes = min(bytes, n)
		}
	}
	return bytes
}
