package limit

import "golang.org/x/sys/unix"

func machineCeiling() ceiling {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unlimited
	}
	return ceiling{int64(bytes), byMachine}
}
