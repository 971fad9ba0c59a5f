package limit

import (
	"syscall"
	"unsafe"
)

func machineCeiling() ceiling {
	var status struct { // MEMORYSTATUSEX
		length, _ uint32
		installed uint64
		_         [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	query := syscall.NewLazyDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return unlimited
	}
	return ceiling{int64(status.installed), byMachine}
}
