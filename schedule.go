package mlp

import "math"

// Schedule is how the learning rate changes over a run.
type Schedule string

// The schedules, as factors on Config.Rate while t goes from 0 to 1.
const (
	ScheduleConstant Schedule = "constant"
	ScheduleLinear   Schedule = "linear"    // 1 − t
	ScheduleCosine   Schedule = "cosine"    // ½(1 + cos πt)
	ScheduleStep     Schedule = "step"      // 1; a tenth from t = ½; a hundredth from t = ¾
	ScheduleOneCycle Schedule = "one-cycle" // a linear rise over the first tenth, then ScheduleCosine
	ScheduleWaves    Schedule = "waves"     // ½(1 − cos 2π·log₂(1+15t)): four ever longer waves
)

var schedules = []Schedule{ScheduleConstant, ScheduleLinear, ScheduleCosine, ScheduleStep, ScheduleOneCycle, ScheduleWaves}

// factor returns the share of the full rate at a step, counted from 0.
func (s Schedule) factor(step, steps int) float64 {
	t := float64(step) / float64(steps)
	middle := (float64(step) + 0.5) / float64(steps) // for curves that start at 0
	switch s {
	case ScheduleLinear:
		return 1 - t
	case ScheduleCosine:
		return halfCosine(t)
	case ScheduleStep:
		return []float64{1, 1, 0.1, 0.01}[int(4*t)]
	case ScheduleOneCycle:
		const rise = 0.1
		if middle < rise {
			return middle / rise
		}
		return halfCosine((middle - rise) / (1 - rise))
	case ScheduleWaves:
		return 1 - halfCosine(2*math.Log2(1+15*middle))
	}
	return 1
}

func halfCosine(t float64) float64 { return (1 + math.Cos(math.Pi*t)) / 2 }

// fading is 1 for half the run, then falls along a cosine to 0.
func fading(step, steps int) float64 {
	return halfCosine(max(0, 2*float64(step)/float64(steps)-1))
}
