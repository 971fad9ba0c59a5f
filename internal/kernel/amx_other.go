//go:build !amd64

package kernel

// No set has a matrix unit, so nothing reaches these.
var amxCode [4]*byte

func runAMX(int, *amxArgs) {}
