package playground

import (
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
)

// A run is one network being trained on one scene.
type run struct {
	id                string
	scene             *scene
	trainSet, testSet *data.Set  // testSet may be nil
	config            mlp.Config // as asked for, without defaults
	used              mlp.Config // with them, before any weight was typed
	misreading        string     // of points.csv, if the command reads that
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
	Settings settings      `json:"settings"`
	Typed    *typedWeights `json:"typed"`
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
	if frame, problem := r.begin(in, seed); problem != nil {
		r.close()
		out.Problem, out.Settings = page.Word(problem), settingsOf(r.config)
	} else {
		out.Settings, out.Frame = settingsOf(r.used), frame
		s.keep(r)
		out.ID = r.id
	}
	return out, nil
}

func (r *run) begin(in startRequest, seed uint64) (f *frame, err error) {
	if r.trainSet, r.testSet, err = r.scene.sets(); err != nil {
		return nil, err
	}
	if r.config, err = in.Settings.config(r.trainSet, seed); err != nil {
		return nil, err
	}
	if r.trainer, err = mlp.NewTrainer(r.trainSet, r.config); err != nil {
		return nil, err
	}
	r.used = r.trainer.Config()
	r.scene.Notices = append(r.scene.Notices, page.Lines(message.Of(r.trainer))...)
	if r.scene.Argument == pointsName {
		r.misreading = r.scene.misreading(r.trainSet)
	}
	if r.model, err = r.trainer.Model(); err != nil {
		return nil, err
	}
	if err := r.adopt(in.Typed); err != nil {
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

func (r *run) modelFile(*http.Request, nothing) ([]byte, error) { return saved(r.model) }
