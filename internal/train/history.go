package train

import "slices"

// History is the part of an mlp.History that grows in training, and that checkpoints hold.
type History struct {
	Loss        []float64 `json:"loss"`
	ValidLoss   []float64 `json:"valid_loss,omitempty"`
	Best        int       `json:"kept"` // the entry that validation has chosen, from 1; 0 before any
	Stop        string    `json:"stop"` // "" while there are epochs to run
	TrainRows   int       `json:"train_rows"`
	ValidRows   int       `json:"valid_rows,omitempty"`
	Forgotten   int       `json:"forgotten,omitempty"`   // fed epochs that the lists leave out
	Temperature float64   `json:"temperature,omitempty"` // of the best epoch
}

// Epochs returns how many have been finished.
func (h *History) Epochs() int { return len(h.Loss) + h.Forgotten }

// remembered is how many of the latest fed epochs a history has at least.
const remembered = 5000

// forget keeps the lists from growing with a stream. It leaves the first so many epochs,
// the best and the latest. It makes new lists, since models share the old ones.
func (h *History) forget(first int) {
	if len(h.Loss) < first+2*remembered {
		return
	}
	latest, best := len(h.Loss)-remembered, h.Best-1
	shorten := func(list []float64) []float64 {
		if best >= first && best < latest {
			return slices.Concat(list[:first], list[best:best+1], list[latest:])
		}
		return slices.Concat(list[:first], list[latest:])
	}
	if len(h.ValidLoss) == len(h.Loss) {
		h.ValidLoss = shorten(h.ValidLoss)
	}
	loss := shorten(h.Loss)
	gone := len(h.Loss) - len(loss)
	if best >= first {
		h.Best = max(first+1, h.Best-gone)
	}
	h.Loss, h.Forgotten = loss, h.Forgotten+gone
}

// The values of mlp.Stop that training itself comes to.
const (
	stopEpochs     = "epochs"
	stopPatience   = "patience"
	stopConverged  = "converged"
	stopNoMistakes = "no-mistakes"
	stopFed        = "fed"
)

// An Epoch is an mlp.Epoch.
type Epoch struct {
	Number          int
	Loss, ValidLoss float64
	Validated       bool
}
