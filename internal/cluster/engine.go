package cluster

import "github.com/mlp/mlp/internal/engine"

// Engine returns an engine whose steps are taken together with the other processes, and
// whose losses are over all their rows. It reports false if the engine cannot share a step.
func Engine(own engine.Engine, g Group) (engine.Engine, bool) {
	if g.Size() == 1 {
		return own, true
	}
	sharer, ok := own.(engine.Sharer)
	return sharedEngine{own, sharer, g}, ok
}

type sharedEngine struct {
	engine.Engine
	sharer engine.Sharer
	group  Group
}

func (e sharedEngine) Run(steps []engine.Step) (total float64, _ error) {
	for _, step := range steps {
		loss, err := e.sharer.RunShare(step, step.Before, step.After, e.group.Sum)
		if err != nil {
			return 0, err
		}
		total += loss
	}
	return Total(e.group, total)
}
