package playground

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
)

// A run is one network being trained on one scene.
type run struct {
	id                string
	scene             *scene
	trainSet, testSet *data.Set  // testSet may be nil
	config            mlp.Config // as asked for, without defaults
	command           CommandFunc
	view              *view

	mu        sync.Mutex
	trainer   *mlp.Trainer // nil once closed
	model     *mlp.Model   // the one shown
	epoch     int
	stop      mlp.Stop // "" while training can go on
	edited    bool
	firstLoss float64 // before training, or after the last edit
}

const (
	stopDiverged mlp.Stop = "diverged"
	// A request trains no further epoch after this long.
	frameTime = 100 * time.Millisecond
)

type startRequest struct {
	source
	Settings settings `json:"settings"`
}

// A startAnswer has a Problem, and no run, if the points can be shown but not trained on.
type startAnswer struct {
	Scene    *scene   `json:"scene"`
	Problem  string   `json:"problem,omitempty"`
	ID       string   `json:"id,omitempty"`
	Settings settings `json:"settings,omitempty"`
	Frame    *frame   `json:"frame,omitempty"`
}

func (s *Server) start(_ *http.Request, in startRequest) (out startAnswer, err error) {
	seed, err := in.Settings.seed()
	if err != nil {
		return out, err
	}
	if out.Scene, err = newScene(in.source, seed); err != nil {
		return out, err
	}
	r := &run{scene: out.Scene, command: s.command}
	if frame, problem := r.begin(in.Settings, seed); problem != nil {
		r.close()
		out.Problem, out.Settings = problem.Error(), settingsOf(r.config)
	} else {
		out.Settings, out.Frame = settingsOf(r.trainer.Config()), frame
		s.keep(r)
		out.ID = r.id
	}
	return out, nil
}

func (r *run) begin(asked settings, seed uint64) (f *frame, err error) {
	if r.trainSet, r.testSet, err = r.scene.sets(); err != nil {
		return nil, err
	}
	if r.config, err = asked.config(r.trainSet, seed); err != nil {
		return nil, err
	}
	if r.trainer, err = mlp.NewTrainer(r.trainSet, r.config); err != nil {
		return nil, err
	}
	r.scene.Notices = append(r.scene.Notices, r.trainer.Notices()...)
	if r.model, err = r.trainer.Model(); err != nil {
		return nil, err
	}
	if r.view, err = newView(r.scene, r.model); err != nil {
		return nil, err
	}
	return r.firstFrame()
}

func (r *run) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.trainer != nil {
		r.trainer.Close()
		r.trainer = nil
	}
}

type trainRequest struct {
	Epochs int `json:"epochs"` // at most
}

// train leaves the last finite model on show if the run diverges.
func (r *run) train(request *http.Request, in trainRequest) (*frame, error) {
	if r.stop != "" {
		return r.frame()
	}
	var err error
	last, deadline := r.epoch+min(in.Epochs, maxEpochs), time.Now().Add(frameTime)
	for _, err = range r.trainer.Epochs(request.Context()) {
		if err != nil {
			break
		}
		if r.epoch++; r.epoch >= last || time.Now().After(deadline) {
			break
		}
	}
	var model *mlp.Model
	if err == nil {
		model, err = r.trainer.Model()
	}
	if _, diverged := errors.AsType[*mlp.DivergedError](err); diverged {
		r.stop = stopDiverged
		return r.frame()
	}
	if err != nil {
		return nil, err
	}
	if r.model = model; model.History().Stop != mlp.StopInterrupted {
		r.stop = model.History().Stop
	}
	return r.frame()
}

// A weightRequest names a weight by its layer and the units that it joins, all from 0.
type weightRequest struct {
	Layer int     `json:"layer"`
	From  int     `json:"from"` // −1 for the bias
	To    int     `json:"to"`
	Value float64 `json:"value"`
}

// setWeight changes the model on show, and starts a new descent from it.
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
	*weight, parts.Training = float32(in.Value), nil // the record is not that of these weights
	edited, err := model.Publish[mlp.Model](parts)
	if err != nil {
		return nil, err
	}
	c := r.config
	c.Start = edited
	trainer, err := mlp.NewTrainer(r.trainSet, c)
	if err != nil {
		return nil, err
	}
	r.trainer.Close()
	r.trainer, r.model, r.stop, r.edited = trainer, c.Start, "", true
	return r.firstFrame()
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

func (r *run) modelFile(*http.Request, nothing) ([]byte, error) { return saved(r.model) }

// equivalent returns a Config that trains the model on show. That takes all the epochs
// if their number shapes the run, or if a weight was edited, when it cannot be done.
func (r *run) equivalent() mlp.Config {
	c := r.config
	c.Epochs = r.trainer.Config().Epochs
	if r.epoch > 0 && !r.edited && r.stop == "" && c.Reserve == 0 && cmp.Or(c.Schedule, mlp.ScheduleConstant) == mlp.ScheduleConstant {
		c.Epochs = r.epoch
	}
	return c
}
