package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"runtime"
	"slices"

	"github.com/mlp/mlp/data"
)

// A report prints a Markdown table, a row as each result comes.
type report struct {
	w        io.Writer
	peers    []string
	versions map[string]string
	own      score                // on the current table
	ratios   map[string][]float64 // of our error to each peer's, on the cross-validated tables
}

func newReport(w io.Writer, peers []string, folds int) *report {
	r := &report{w: w, peers: peers, versions: map[string]string{}, ratios: map[string][]float64{}}
	r.printf("%d of %d folds, on %d cores\n\n", folds, allFolds, runtime.GOMAXPROCS(0))
	r.printf("| Table | Learner | Error | Log loss | Calibration error | CPU seconds a fit | Slowest |\n|---|---|---|---|---|---|---|\n")
	return r
}

func (r *report) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.w, format, args...) }

// add takes our outcome on a table, and after it the peers'.
func (r *report) add(t table, learner string, o outcome) error {
	s, err := newScore(t.Task, o.Fits)
	switch {
	case err != nil:
		return err
	case learner == ours:
		r.own = s
	case s.rows != r.own.rows:
		return fmt.Errorf("it tested %d rows and %s tested %d; check the header and separator in the manifest", s.rows, ours, r.own.rows)
	case t.Test == "" && s.miss == r.own.miss: // perhaps both 0
		r.ratios[learner] = append(r.ratios[learner], 1)
	case t.Test == "":
		r.ratios[learner] = append(r.ratios[learner], r.own.miss/s.miss)
	}
	r.versions[learner] = o.Version
	probabilities := "|"
	if t.Task == data.Classify {
		probabilities = fmt.Sprintf("%.4f | %.4f", s.logLoss, s.calibration)
	}
	r.printf("| %s | %s | %.4f | %s | %.1f | %.1f |\n", t.Name, learner, s.miss, probabilities, s.seconds, s.slowest)
	return nil
}

func (r *report) conclude() {
	r.printf("\n")
	for _, peer := range knownPeers {
		ratios, ahead, logs := r.ratios[peer], 0, 0.0
		for _, ratio := range ratios {
			if logs += math.Log(ratio); ratio < 1 {
				ahead++
			}
		}
		if len(ratios) > 0 {
			r.printf("Against %s: ahead on %d of %d cross-validated tables; the geometric mean of the error ratios is %.3f.\n",
				peer, ahead, len(ratios), math.Exp(logs/float64(len(ratios))))
		} else if !slices.Contains(r.peers, peer) {
			r.printf("Not run: %s.\n", peer)
		}
	}
	for _, learner := range slices.Sorted(maps.Keys(r.versions)) {
		r.printf("%s: %s\n", learner, r.versions[learner])
	}
}
