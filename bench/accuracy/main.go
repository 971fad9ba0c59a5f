// Command accuracy compares mlp.Auto with CatBoost, LightGBM and scikit-learn's MLP, each at
// its defaults, on the same folds of the same tables. See docs/accuracy.md.
//
//	go run ./bench/accuracy -data DIR -suite tuning
//	go run ./bench/accuracy -data DIR
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

const ours = "mlp"

var knownPeers = []string{"catboost", "lightgbm", "sklearn"}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var (
		dir      = flag.String("data", "", "the `folder` that the manifest's files are in")
		manifest = flag.String("manifest", "", "a `file` like bench/accuracy/tables.json, in its place")
		names    = flag.String("tables", "", "the `names` of the tables to run, with commas; all if empty")
		folds    = flag.Int("folds", allFolds, "run only the first `n` of the five folds")
		peerList = flag.String("peers", "lightgbm,sklearn", "the `peers` to run, with commas; none if empty")
		python   = flag.String("python", "python3", "an `interpreter` that has pandas and the peers")
		suite    = flag.String("suite", "", "run this `part` of the folder's suite, against CatBoost's recorded errors: tuning, aside or all")
		effort   = flag.Float64("effort", 1, "mlp's")
		seed     = flag.Uint64("seed", 0, "for every learner")
	)
	flag.Parse()
	peers := list(*peerList)
	switch {
	case *dir == "" || flag.NArg() > 0:
		return errors.New("give the data's folder as -data DIR; -help lists the other flags")
	case *folds < 1 || *folds > allFolds:
		return fmt.Errorf("-folds is from 1 to %d, not %d", allFolds, *folds)
	case slices.ContainsFunc(peers, func(p string) bool { return !slices.Contains(knownPeers, p) }):
		return fmt.Errorf("-peers is %q; the choices are %v", peers, knownPeers)
	}
	if *suite != "" {
		return runSuite(ctx, os.Stdout, filepath.Join(*dir, "suite"), *suite, list(*names), job{Seed: *seed, effort: *effort})
	}
	tables, err := readManifest(*manifest, *dir, list(*names))
	if err != nil {
		return err
	}
	r := newReport(os.Stdout, peers, *folds)
	for _, t := range tables {
		j := job{table: t, Folds: *folds, Seed: *seed, effort: *effort}
		for _, learner := range append([]string{ours}, peers...) {
			var o outcome
			if j.Learner = learner; learner == ours {
				o, err = j.runOurs(ctx)
			} else {
				o, err = j.runPeer(ctx, *python)
			}
			if err == nil {
				err = r.add(t, learner, o)
			}
			if err != nil {
				return fmt.Errorf("%s on %s: %w", learner, t.Name, err)
			}
		}
	}
	r.conclude()
	return nil
}

func list(commas string) []string {
	return strings.FieldsFunc(commas, func(r rune) bool { return r == ',' })
}
