package train

// History is the part of an mlp.History that grows in training, and that checkpoints hold.
type History struct {
	Loss        []float64 `json:"loss"`
	ValidLoss   []float64 `json:"valid_loss,omitempty"`
	Best        int       `json:"kept"` // the epoch that validation has chosen, from 1; 0 before any
	Stop        string    `json:"stop"` // "" while there are epochs to run
	TrainRows   int       `json:"train_rows"`
	ValidRows   int       `json:"valid_rows,omitempty"`
	Temperature float64   `json:"temperature,omitempty"` // of the best epoch
}

// Epochs returns how many have been finished.
func (h *History) Epochs() int { return len(h.Loss) }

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
