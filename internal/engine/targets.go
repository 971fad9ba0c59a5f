package engine

// FillTargets writes a row's targets, one for each output.
func (r Rows) FillTargets(targets []float64, row int) {
	switch outputs := len(targets); {
	case r.Labels == nil:
		for j, t := range r.Targets[row*outputs:][:outputs] {
			targets[j] = float64(t)
		}
	case outputs == 1:
		targets[0] = float64(r.Labels[row])
	default:
		clear(targets)
		targets[r.Labels[row]] = 1
	}
}

// Weight returns how much a row counts.
func (r Rows) Weight(row int) float64 {
	if r.Weights == nil {
		return 1
	}
	return float64(r.Weights[row])
}
