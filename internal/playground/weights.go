package playground

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
)

// typedWeights are all the parameters of a network just after one was typed. The page keeps
// them, and gives them to later runs.
type typedWeights struct {
	Widths []int     `json:"widths"` // of the inputs, and of each layer
	Values []float32 `json:"values"`
}

func weightsOf(parts *model.Model) *typedWeights {
	w := &typedWeights{[]int{parts.Layers[0].In}, parts.Members[0]}
	for _, layer := range parts.Layers {
		w.Widths = append(w.Widths, layer.Out)
	}
	return w
}

// adopt starts from weights that were typed in an earlier run, if they fit this one's network.
func (r *run) adopt(typed *typedWeights) error {
	parts := model.Of(r.model).Clone()
	if own := weightsOf(parts); typed == nil || !slices.Equal(typed.Widths, own.Widths) || len(typed.Values) != len(own.Values) {
		return nil
	}
	copy(parts.Members[0], typed.Values)
	return r.startFrom(parts)
}

// startFrom shows an edited model, and starts a new descent from it.
func (r *run) startFrom(parts *model.Model) error {
	parts.Training = nil // the record is not that of these weights
	edited, err := model.Publish[mlp.Model](parts)
	if err != nil {
		return err
	}
	c := r.config
	c.Start, c.Initializer = edited, ""
	trainer, err := mlp.NewTrainer(r.trainSet, c)
	if err != nil {
		return err
	}
	r.trainer.Close()
	r.trainer, r.model, r.stop, r.edited = trainer, edited, "", true
	return nil
}

// A weightRequest names a weight by its layer and the units that it joins, all from 0.
type weightRequest struct {
	Layer int     `json:"layer"`
	From  int     `json:"from"` // −1 for the bias
	To    int     `json:"to"`
	Value float64 `json:"value"`
}

func (r *run) setWeight(_ *http.Request, in weightRequest) (*frame, error) {
	const largest = 1e6
	if math.Abs(in.Value) > largest {
		return nil, fmt.Errorf("a weight of %v is too large; keep it within a million of zero", in.Value)
	}
	parts := model.Of(r.model).Clone()
	weight := in.within(parts)
	if weight == nil {
		return nil, errors.New("the network has no such weight")
	}
	*weight = float32(in.Value)
	if err := r.startFrom(parts); err != nil {
		return nil, err
	}
	f, err := r.firstFrame()
	if err == nil {
		f.Typed = weightsOf(parts)
	}
	return f, err
}

func (in weightRequest) within(parts *model.Model) *float32 {
	if in.Layer < 0 || in.Layer >= len(parts.Layers) {
		return nil
	}
	groups, layer := engine.Split(parts.Network(), parts.Members[0]), parts.Layers[in.Layer]
	switch {
	case in.To < 0 || in.To >= layer.Out:
	case in.From == -1 && layer.Bias:
		return &groups.Biases[in.Layer][in.To]
	case in.From >= 0 && in.From < layer.In:
		return &groups.Weights[in.Layer][in.From*layer.Out+in.To]
	}
	return nil
}
