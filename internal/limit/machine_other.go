//go:build !linux && !darwin

package limit

// machineMemory assumes a small laptop where the system is not asked.
func machineMemory() int64 { return 8 << 30 }
