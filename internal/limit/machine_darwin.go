package limit

import "golang.org/x/sys/unix"

func machineMemory() int64 {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return 8 << 30
	}
	return int64(bytes)
}
