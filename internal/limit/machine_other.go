//go:build !linux && !darwin && !windows

package limit

func machineCeiling() ceiling { return unlimited }
