package playground

import (
	"math"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// A frame is all that the page shows of a run at one moment.
type frame struct {
	Epoch   int      `json:"epoch"`
	Stop    mlp.Stop `json:"stop"`
	Warning string   `json:"warning"` // that the run is failing or has failed, and what to try
	Edited  bool     `json:"edited"`
	Train   *score   `json:"train"`
	Test    *score   `json:"test"`

	Regions regions       `json:"regions"`
	Layers  []layer       `json:"layers"`
	Typed   *typedWeights `json:"typed,omitempty"` // in answer to a typed weight

	Command string `json:"command"`
	Code    string `json:"code"`
	Caveat  string `json:"caveat"` // why those two do not train the model on show
}

type score struct {
	Loss  number `json:"loss"`
	Right int    `json:"right"`
	Rows  int    `json:"rows"`
}

// A number is null in JSON unless it is finite.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if x := float64(n); !math.IsNaN(x) && !math.IsInf(x, 0) {
		return strconv.AppendFloat(nil, x, 'g', 6, 64), nil
	}
	return []byte("null"), nil
}

// firstFrame is the frame that a descent begins with.
func (r *run) firstFrame() (*frame, error) {
	r.firstLoss = math.Inf(1)
	f, err := r.frame()
	if err == nil {
		r.firstLoss = float64(f.Train.Loss)
	}
	return f, err
}

func (r *run) frame() (f *frame, err error) {
	c, caveat := r.equivalent()
	f = &frame{
		Epoch: r.epoch, Stop: r.stop, Edited: r.edited,
		Command: r.command(r.scene.dataArguments(), c), Code: goCode(r.scene, c), Caveat: caveat,
	}
	if f.Train, err = r.score(r.trainSet); err != nil {
		return nil, err
	}
	f.Warning = r.warning(f.Train)
	if r.testSet != nil {
		if f.Test, err = r.score(r.testSet); err != nil {
			return nil, err
		}
	}
	if f.Regions, err = r.view.regions(r.model); err != nil {
		return nil, err
	}
	f.Layers, err = r.view.layers(r.model)
	return f, err
}

// score scales a summed loss to the number of training rows, so that the two curves compare.
func (r *run) score(set *data.Set) (*score, error) {
	e, err := r.model.Evaluate(set)
	if err != nil {
		return nil, err
	}
	if r.config.SumLoss {
		e.Loss *= float64(r.trainSet.Rows()) / float64(e.Rows)
	}
	return &score{number(e.Loss), int(math.Round(e.Score * float64(e.Rows))), e.Rows}, nil
}
