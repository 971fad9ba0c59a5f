package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/metrics"
)

// A suite is a folder of tables, NAME.csv.gz, whose last column is the target. Its index.tsv has
// each one's name, task and rows. Its errors.tsv has CatBoost's errors and CPU seconds, which
// are recorded since they take over an hour.
type suiteTable struct {
	table
	rows           int
	aside          bool // never used to tune the recipe
	error, seconds float64
}

func readTSV(path string) (rows []map[string]string, _ error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.Comma, reader.LazyQuotes = '\t', true
	lines, err := reader.ReadAll()
	for i := 1; i < len(lines); i++ {
		row := map[string]string{}
		for j, name := range lines[0] {
			row[name] = lines[i][j]
		}
		rows = append(rows, row)
	}
	return rows, err
}

// readSuite returns the tables by name. Every third is set aside.
func readSuite(dir string) (tables []suiteTable, _ error) {
	index, badIndex := readTSV(filepath.Join(dir, "index.tsv"))
	recorded, badErrors := readTSV(filepath.Join(dir, "errors.tsv"))
	if err := cmp.Or(badIndex, badErrors); err != nil {
		return nil, err
	}
	slices.SortFunc(index, func(a, b map[string]string) int { return strings.Compare(a["name"], b["name"]) })
	for i, entry := range index {
		t := suiteTable{table: table{Name: entry["name"], File: filepath.Join(dir, entry["name"]+".csv.gz"), Task: data.Classify}, aside: i%3 == 2}
		if entry["task"] == "regress" {
			t.Task = data.Regress
		}
		at := slices.IndexFunc(recorded, func(row map[string]string) bool { return row["name"] == t.Name })
		if at < 0 {
			return nil, fmt.Errorf("errors.tsv lacks %s", t.Name)
		}
		var bad [3]error
		t.rows, bad[0] = strconv.Atoi(entry["rows"])
		t.error, bad[1] = strconv.ParseFloat(recorded[at]["catboost"], 64)
		t.seconds, bad[2] = strconv.ParseFloat(recorded[at]["catboost_cpu_seconds"], 64)
		if err := cmp.Or(bad[:]...); err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		tables = append(tables, t)
	}
	return tables, nil
}

func (t suiteTable) folds() int {
	switch {
	case t.rows < 2500:
		return allFolds
	case t.rows < 10_000:
		return 2
	}
	return 1
}

// suiteError returns the folds' mean of 1 − ROC AUC for two classes, of the log loss for more,
// and of the RMSE over the standard deviation of all targets.
func suiteError(o outcome) (mean float64, _ error) {
	const leastProbability = 1e-7
	for _, f := range o.Fits {
		rows := float64(len(f.Truth))
		var e float64
		switch classes := len(f.Predicted) / len(f.Truth); classes {
		case 1:
			rmse, err := metrics.RMSE(f.Truth, f.Predicted, 1)
			if e = rmse / o.deviation; err != nil {
				return 0, err
			}
		case 2:
			var positive []bool
			var scores []float64
			for row, label := range f.Truth {
				positive, scores = append(positive, label == 1), append(scores, f.Predicted[2*row+1])
			}
			roc, err := metrics.NewROC(positive, scores)
			if err != nil {
				return 0, err
			}
			e = 1 - roc.AUC
		default:
			for row, label := range f.Truth {
				if int(label) >= classes { // training never saw it
					e -= math.Log(leastProbability) / rows
				} else {
					e -= math.Log(max(f.Predicted[row*classes+int(label)], leastProbability)) / rows
				}
			}
		}
		mean += e / float64(len(o.Fits))
	}
	return mean, nil
}

// A standing sums up our results over CatBoost's.
type standing struct {
	tables, ahead           int
	logErrors, logSeconds   float64
	worstRatio, mostSeconds float64
}

func (s *standing) add(t suiteTable, miss, seconds float64) {
	if s.tables++; miss < t.error {
		s.ahead++
	}
	s.logErrors, s.logSeconds = s.logErrors+math.Log(miss/t.error), s.logSeconds+math.Log(seconds/t.seconds)
	s.worstRatio, s.mostSeconds = max(s.worstRatio, miss/t.error), max(s.mostSeconds, seconds)
}

func (s *standing) String() string {
	n := float64(s.tables)
	return fmt.Sprintf("%.3f of CatBoost's error, ahead on %d of %d, at worst %.2f; %.2f of its CPU time, at most %.1f s a fit",
		math.Exp(s.logErrors/n), s.ahead, s.tables, s.worstRatio, math.Exp(s.logSeconds/n), s.mostSeconds)
}

// runSuite prints a Markdown table, and the geometric means of each part.
func runSuite(ctx context.Context, w io.Writer, dir, part string, names []string, j job) error {
	if !slices.Contains([]string{"tuning", "aside", "all"}, part) {
		return fmt.Errorf("-suite is tuning, aside or all, not %q", part)
	}
	tables, err := readSuite(dir)
	if err != nil {
		return err
	}
	r := report{w: w}
	r.printf("| Table | Part | mlp | CatBoost | Ratio | CPU seconds a fit | CatBoost's |\n|---|---|---|---|---|---|---|\n")
	standings := map[string]*standing{"tuning": {}, "aside": {}, "all": {}}
	for _, t := range tables {
		own := map[bool]string{false: "tuning", true: "aside"}[t.aside]
		if part != "all" && part != own || len(names) > 0 && !slices.Contains(names, t.Name) {
			continue
		}
		j.table, j.Folds = t.table, t.folds()
		o, err := j.runOurs(ctx)
		miss, unscored := suiteError(o)
		if err := cmp.Or(err, unscored); err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		seconds := 0.0
		for _, f := range o.Fits {
			seconds += f.Seconds / float64(len(o.Fits))
		}
		standings[own].add(t, miss, seconds)
		standings["all"].add(t, miss, seconds)
		r.printf("| %s | %s | %.4f | %.4f | %.2f | %.1f | %.1f |\n", t.Name, own, miss, t.error, miss/t.error, seconds, t.seconds)
	}
	r.printf("\n")
	for _, name := range []string{"tuning", "aside", "all"} {
		if s := standings[name]; s.tables > 0 && (name == part || part == "all") {
			r.printf("%s: %v\n", name, s)
		}
	}
	return nil
}
