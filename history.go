package mlp

import (
	"slices"

	"github.com/mlp/mlp/internal/message"
)

// History is the record of a model's training. That of given weights is empty.
type History struct {
	// Loss has the objective in each epoch: over its batches as they were met, or
	// for L-BFGS after the iteration. For an ensemble it is the members' mean.
	Loss []float64 `json:"loss"`
	// ValidLoss has the loss on the validation rows after each epoch, without the L2
	// term. A summed loss is scaled to the number of training rows. With Calibrate it
	// is at that epoch's temperature, kept within 0.5 to 1.25, and without
	// smoothing. With Reserve it ends when those rows join the others.
	ValidLoss []float64 `json:"valid_loss,omitempty"`
	// Kept is the epoch, from 1, whose weights the model has; Objective is the
	// training objective at those weights, without dropout. If a context has just ended
	// a run on many rows, it and ValidScore are measured on a sample of them.
	Kept      int     `json:"kept"`
	Objective float64 `json:"objective"`

	Stop      Stop `json:"stop"`
	TrainRows int  `json:"train_rows"`
	ValidRows int  `json:"valid_rows,omitempty"` // with Reserve, TrainRows includes them

	// ValidEpoch is the epoch that validation chose. ValidScore and ValidBaseline are
	// its Evaluation's on the validation rows, which it was not trained on. Only with
	// Reserve does training go on from there, so that Kept is later.
	ValidEpoch    int     `json:"valid_epoch,omitempty"`
	ValidScore    float64 `json:"valid_score,omitempty"`
	ValidBaseline float64 `json:"valid_baseline,omitempty"`
	// Temperature is what Calibrate divided the last layer by.
	Temperature float64 `json:"temperature,omitempty"`

	// Forgotten counts the calls of [Trainer.Feed] that the lists leave out, so that a stream
	// does not grow them for ever. They keep the earliest, the best and at least the latest
	// 5,000. Kept and ValidEpoch are then places in the lists.
	Forgotten int `json:"forgotten,omitempty"`
}

func (h History) clone() History {
	h.Loss, h.ValidLoss = slices.Clone(h.Loss), slices.Clone(h.ValidLoss)
	return h
}

// Stop is why training ended.
type Stop string

// The reasons.
const (
	StopEpochs      Stop = "epochs"      // every epoch was run
	StopPatience    Stop = "patience"    // the validation loss stopped improving
	StopConverged   Stop = "converged"   // L-BFGS could lower the objective no further
	StopNoMistakes  Stop = "no-mistakes" // a perceptron got every row right
	StopInterrupted Stop = "interrupted" // the model was taken before training ended
	StopFed         Stop = "fed"         // training went on with Trainer.Feed
)

// An Epoch is the entry that one pass over the training rows adds to a [History].
type Epoch struct {
	Number          int // from 1
	Loss, ValidLoss float64
	Validated       bool // whether there is a ValidLoss
}

// A DivergedError says that the loss stopped being finite.
type DivergedError struct {
	Epoch int
	Rate  float64 // 0 for L-BFGS

	unscaled bool
}

func (c Config) diverged(epoch int) error {
	return &DivergedError{epoch, c.Rate, c.Scale == ScaleNone}
}

func (e *DivergedError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the same error as a cause and its ways out.
func (e *DivergedError) Unwrap() error {
	m := message.New("training diverged in epoch %d: the loss is no longer finite", e.Epoch)
	if e.Rate > 0 {
		m.Advise("try a lower learning rate, such as %v", message.Rate.To(twoDigits(e.Rate/10)))
	} else {
		m.Advise("try another optimizer, such as %v", message.Optimizer.To(Adam))
	}
	if e.unscaled {
		m.Advise("scale the inputs (%v)", message.Scale.To(ScaleStandard))
	}
	return m
}
