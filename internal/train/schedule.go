package train

import "math"

// rateFactor returns the share of the full rate at a step, counted from 0, under an mlp.Schedule.
func rateFactor(schedule string, step, steps int) float64 {
	t := float64(step) / float64(steps)
	middle := (float64(step) + 0.5) / float64(steps) // for curves that start at 0
	switch schedule {
	case "linear":
		return 1 - t
	case "cosine":
		return halfCosine(t)
	case "step":
		return []float64{1, 1, 0.1, 0.01}[int(4*t)]
	case "one-cycle":
		const rise = 0.1
		if middle < rise {
			return middle / rise
		}
		return halfCosine((middle - rise) / (1 - rise))
	case "waves":
		return 1 - halfCosine(2*math.Log2(1+15*middle))
	}
	return 1
}

func halfCosine(t float64) float64 { return (1 + math.Cos(math.Pi*t)) / 2 }

// fading is 1 for half the run, then falls along a cosine to 0.
func fading(step, steps int) float64 {
	return halfCosine(max(0, 2*float64(step)/float64(steps)-1))
}
