//go:build race

package mlp_test

const underRaceDetector = true
