package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
)

// TuneOptions bound a search. A zero field means the default beside it.
type TuneOptions struct {
	// Budget is the time to search for; a minute, or no limit if Trials is set. The
	// first trial runs to its end even if it takes longer, so there is always a model.
	Budget time.Duration
	Trials int // the most to start; no limit
	// Fixed names fields of mlp.Config to leave as they are. The search varies Hidden,
	// Activation, Scale, Rate, Batch, Dropout, and WeightDecay or L2.
	Fixed []string
	// Metric is what trials are compared by, on the validation rows; their loss. Within a
	// trial, the loss still chooses the epoch.
	Metric mlp.Metric
	// Progress is called as each trial ends, by one goroutine at a time.
	Progress func(Trial)
}

// An Outcome is how a trial ended.
type Outcome string

// The outcomes.
const (
	Finished Outcome = "finished"
	Dropped  Outcome = "dropped" // part way, it was behind most of the others
	Failed   Outcome = "failed"  // it diverged, say
	Cut      Outcome = "cut"     // the budget or the context ended
)

// A Trial is one Config that was tried.
type Trial struct {
	Number  int // from 1, in the order of starting; the first is the Config given
	Config  mlp.Config
	Outcome Outcome
	Err     error   // why it Failed
	Epochs  int     // that it ran
	Loss    float64 // the least on the validation rows, in the first trial's units, if it ran an epoch
	Score   float64 // the accuracy or RMSE on those rows, if it Finished
	Metric  float64 // TuneOptions.Metric on those rows, if that is set and it Finished
}

// Beats reports whether a finished trial is better than another: by a metric, which may
// be "", and then by the loss.
func (t Trial) Beats(other Trial, by mlp.Metric) bool {
	return by.Better(t.Metric, other.Metric) || t.Metric == other.Metric && t.Loss < other.Loss
}

// A Tuning is what [Tune] found.
type Tuning struct {
	Model *mlp.Model
	// Best is the finished trial that beats the others. mlp.Fit with the same set and
	// Best.Config gives Model again, byte for byte. Being the best of many on the same
	// rows, its Loss and Score are a little better than new rows will give.
	Best    Trial
	Verdict mlp.Verdict // on the Best
	Trials  []Trial     // by Number
	Notices []string
	notices
}

// notices gives the command a Tuning's notices to word for itself.
type notices = message.Notices

// Tune searches for a Config that does better than base, such as one from
// [mlp.Auto]. Each trial changes a few settings of the best so far, and is dropped
// part way if it is behind the median. One trial runs on each of base.Threads cores.
//
// All trials share base's validation rows: its Valid, Holdout or Reserve, or else a
// Holdout of 0.2. Which trials are run depends on timing, unless Threads is 1 and
// only Trials bounds the search.
//
// If ctx ends after a trial has finished, Tune returns the best so far with ctx's error.
func Tune(ctx context.Context, set *data.Set, base mlp.Config, o TuneOptions) (*Tuning, error) {
	if o.Budget < 0 || o.Trials < 0 {
		return nil, fmt.Errorf("the budget is %v and the number of trials %d; neither can be negative", o.Budget, o.Trials)
	}
	budget, cancel := context.WithCancel(ctx)
	defer cancel()
	if o.Budget > 0 || o.Trials == 0 {
		defer time.AfterFunc(cmp.Or(o.Budget, time.Minute), cancel).Stop()
	}
	s := &search{set: set, options: o, random: rand.New(rand.NewPCG(base.Seed, 1))}
	if err := s.prepare(base); err != nil {
		return nil, err
	}
	first, _ := s.next()
	var workers sync.WaitGroup
	for range min(cmp.Or(base.Threads, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(func() { s.work(budget) })
	}
	if errors.Is(s.try(ctx, first), errUndefined) { // as it will be for every trial
		cancel()
	}
	s.work(budget)
	workers.Wait()

	slices.SortFunc(s.Trials, func(a, b Trial) int { return a.Number - b.Number })
	if s.Model == nil {
		return nil, cmp.Or(ctx.Err(), s.Trials[0].Err)
	}
	if !slices.ContainsFunc(s.Trials[1:], func(t Trial) bool { return t.Outcome != Cut }) {
		alone := message.New("only the first trial ended, so nothing was compared").Advise("allow more time or more trials")
		s.notices = message.Hold(append(message.Of(s), alone)...)
	}
	s.Notices = message.Library.Lines(message.Of(s))
	return &s.Tuning, ctx.Err()
}

// A search is the state that Tune's workers share.
type search struct {
	set     *data.Set
	options TuneOptions
	base    mlp.Config // with its defaults
	free    []setting

	mutex sync.Mutex // guards the rest
	Tuning
	random *rand.Rand
	tried  []mlp.Config
	rungs  [len(rungs)][]Trial // those that got so far, as they stood there
}

// prepare fills in base's defaults, makes sure that it validates, and finds the
// settings that can vary.
func (s *search) prepare(base mlp.Config) error {
	for _, field := range s.options.Fixed {
		if _, ok := reflect.TypeFor[mlp.Config]().FieldByName(field); !ok {
			return fmt.Errorf("%q cannot be fixed, as it is not a field of Config", field)
		}
	}
	if m := s.options.Metric; m != "" && s.set != nil && !slices.Contains(mlp.Metrics(s.set.Task()), m) {
		return fmt.Errorf("the metric %q does not suit the task %s; the choices are %v", m, s.set.Task(), mlp.Metrics(s.set.Task()))
	}
	validates, err := s.adopt(base)
	if err == nil && !validates {
		base.Holdout = 0.2
		validates, err = s.adopt(base)
	}
	switch {
	case err != nil:
		return err
	case !validates:
		return fmt.Errorf("%d rows are too few to hold any out and compare trials on; give a validation set, or cross-validate a few settings", s.set.Rows())
	}
	for _, setting := range settings {
		if setting.applies(&s.base) && !slices.Contains(s.options.Fixed, setting.field) {
			s.free = append(s.free, setting)
		}
	}
	if len(s.free) == 0 {
		return errors.New("every setting that could be tuned is fixed; leave at least one open")
	}
	return nil
}

// adopt takes c as the base, and reports whether it has rows to validate on.
func (s *search) adopt(c mlp.Config) (validates bool, _ error) {
	trainer, err := mlp.NewTrainer(s.set, c)
	if err != nil {
		return false, err
	}
	defer trainer.Close()
	s.base, s.notices = trainer.Config(), message.Hold(message.Of(trainer)...)
	s.base.Progress = nil
	return s.base.Valid != nil || s.base.Holdout > 0 || s.base.Reserve > 0, nil
}

func (s *search) work(budget context.Context) {
	for budget.Err() == nil {
		trial, ok := s.next()
		if !ok {
			return
		}
		_ = s.try(budget, trial) // the trial keeps its error
	}
}

// next returns a trial that has not been run, unless none is left.
func (s *search) next() (Trial, bool) {
	const mostDraws = 200
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.tried) > 0 && len(s.tried) == s.options.Trials {
		return Trial{}, false
	}
	best := s.base
	if s.Model != nil {
		best = s.Best.Config
	}
	for c, draws := best, 0; draws < mostDraws; c, draws = neighbour(best, s.free, s.random), draws+1 {
		if !slices.ContainsFunc(s.tried, func(tried mlp.Config) bool { return reflect.DeepEqual(tried, c) }) {
			s.tried = append(s.tried, c)
			return Trial{Number: len(s.tried), Config: c}, true
		}
	}
	return Trial{}, false
}
