package cli

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
)

type predictFlags struct {
	*dataFlags
	proba, outputs, keepAll, rowNumbers, strict, raw bool
	intervals                                        intervalFlags
}

func (a *app) predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "predict MODEL DATA... [-o FILE]", Args: arguments("MODEL", "DATA..."),
		Short: "Write a model's answer for each row, as CSV",
		Long: `Write a model's answer for each row of DATA, in order, as CSV.

Columns are matched by name, in any order; the target and any others are ignored. CSV and
Parquet files of any size are read a part at a time. Notes count the categories that training
never saw, and values far outside its range. With several files, a pattern or --distributed,
-o names a directory, which gets a file of answers for each.

The output has 'row' with --row-numbers, the columns of --keep, then 'prediction', then
'lower' and 'upper' with --interval, or 'p_CLASS' for each class with --proba. --keep also takes
a variable of a .mat or .npz file, such as y. Several numbers come as 'prediction_TARGET';
several labels are joined by ';'. Text that a spreadsheet would run as a formula gets a leading
apostrophe, and control codes are escaped, unless you pass --raw.`,
		Example: `mlp predict churn.mlp customers.csv --keep id --proba -o predictions.csv
mlp predict churn.mlp customers.csv --threshold 0.3 --positive yes
mlp predict price.mlp houses.csv --interval 0.9
mlp predict gate.mlp example:and --keep-all --proba`,
	}
	f, name, flags := &predictFlags{}, "-", cmd.Flags()
	var keep []string
	flags.VarP(path(&name), "output", "o", "write to `FILE` (default: standard output)")
	flags.BoolVar(&f.proba, "proba", false, "add each class's probability; one-against-all sigmoid outputs are divided by their sum")
	flags.Var(columnList(&keep), "keep", "copy `COL`, such as an id, to the output exactly as it is written; a,b for several")
	flags.BoolVar(&f.keepAll, "keep-all", false, "copy every column to the output")
	flags.BoolVar(&f.rowNumbers, "row-numbers", false, "number each file's rows from 1, not counting the header or empty lines")
	f.intervals.addTo(flags)
	flags.BoolVar(&f.outputs, "outputs", false, "add the value of each output unit, as output_1, output_2, …")
	flags.BoolVar(&f.strict, "strict", false, "refuse an unseen category, or an empty cell where training had none")
	flags.BoolVar(&f.raw, "raw", false, "write text as it is, with nothing escaped")
	relabel, decision := addRelabelFlag(cmd), addThresholdFlags(cmd)
	f.dataFlags = a.addDataFlags(cmd, forPredicting)
	join := a.addDistributedFlag(cmd, "share out the files among the processes of mpirun or srun")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		f.read.Data.Keep = keep
		if err := join(); err != nil {
			return err
		}
		inputs, err := source.Expand(args[1:])
		if err != nil {
			return err
		}
		jobs, err := a.predictJobs(name, []string{args[0], f.intervals.calibration}, inputs, len(inputs) > 1 || inputs[0] != args[1] || a.world != nil)
		if err != nil {
			return err
		}
		m, err := a.loadModelFor(args[0], inputs[0], f.intervals.calibration)
		if err != nil {
			return err
		}
		if f.proba && !hasProbabilities(m.Loss()) {
			return usagef("--proba needs a model of classes with the softmax or sigmoid loss, but this one has the %s loss; --outputs gives its raw outputs", m.Loss())
		}
		if m, err = decision.apply(a, m); err != nil {
			return err
		}
		if m, err = relabel.model(m); err != nil {
			return err
		}
		if m, err = f.intervals.prepare(f.dataFlags, m); err != nil {
			return err
		}
		for i := 0; i < len(jobs) && err == nil; i++ {
			err = f.predictFile(m, jobs[i])
		}
		return err
	}
	return cmd
}

func (f *predictFlags) predictFile(m *mlp.Model, job predictJob) error {
	o := f.optionsToAnswer(m, job.input)
	return job.out.write(func(w io.Writer) error { return f.predict(w, m, source.NewStream(job.input, o)) })
}

// optionsToAnswer reads rows for a model to answer.
func (d *dataFlags) optionsToAnswer(m *mlp.Model, input string) source.Options {
	o := d.optionsFor(m)
	// An example's labels are known to be no input, even to a model that goes by position.
	if strings.HasPrefix(input, examplePrefix) && o.Data.Expect.Names == nil {
		if set, err := source.Set(input, source.Options{}); err == nil && !tabular.Of(set.Inputs()).IsArray() {
			o.Data.Drop = append(o.Data.Drop, set.Targets().Names()...)
		}
	}
	return o
}

func (f *predictFlags) predict(w io.Writer, m *mlp.Model, stream *source.Stream) error {
	var rows rowWriter
	var surprises mlp.Surprises
	var kept []keptColumn
	var notes tabular.Notes
	done := 0
	for table, err := range stream.Chunks() {
		if err != nil {
			return err
		}
		notes.Merge(tabular.Of(table).Notes())
		for part := range model.Chunks(table, 4*m.Outputs()) { // two float64s for each
			predictions, found, err := m.PredictTable(part)
			if err == nil && f.strict {
				err = found.Err()
			}
			if err != nil {
				return err
			}
			bounds, err := f.intervals.bounds(m, part, predictions)
			if err != nil {
				return err
			}
			if surprises.Add(found); rows == nil {
				if kept, err = f.keptColumns(stream, part); err != nil {
					return err
				}
				rows = f.newRowWriter(w, f.header(m, part, kept))
			}
			if err := f.writeRows(rows, m.Task(), part, done, kept, predictions, bounds); err != nil {
				return err
			}
			done += part.Rows()
		}
	}
	f.app.notify(notes.Messages("")...)
	f.app.notifyOfSurprises(surprises)
	return rows.finish()
}

func (f *predictFlags) header(m *mlp.Model, table *data.Table, kept []keptColumn) []string {
	answers := answerNames("prediction", m)
	if f.intervals.level > 0 {
		answers = slices.Concat(answers, answerNames("lower", m), answerNames("upper", m))
	}
	if f.proba {
		answers = append(answers, prefixed("p_", m.Classes())...)
	}
	if f.outputs {
		answers = append(answers, prefixed("output_", numbered(m.Outputs()))...)
	}
	if f.rowNumbers {
		return slices.Concat([]string{"row"}, f.keptNames(kept, table, append([]string{"row"}, answers...)), answers)
	}
	return append(f.keptNames(kept, table, answers), answers...)
}

// answerNames returns the name of an answer's column, or one for each of several targets.
func answerNames(name string, m *mlp.Model) []string {
	switch {
	case m.Task() != data.Regress || m.Outputs() == 1:
		return []string{name}
	case len(m.Targets()) > 0:
		return prefixed(name+"_", m.Targets())
	}
	return prefixed(name+"_", numbered(m.Outputs()))
}

// numbered returns "1", "2", … up to n.
func numbered(n int) (numbers []string) {
	for i := range n {
		numbers = append(numbers, strconv.Itoa(i+1))
	}
	return numbers
}

func prefixed(prefix string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}

// writeRows writes the answers for a part of a file, which done rows came before.
func (f *predictFlags) writeRows(rows rowWriter, task data.Task, table *data.Table, done int, kept []keptColumn, predictions []mlp.Prediction, bounds [][]float64) error {
	var texts []string
	var numbers []float64
	for row, p := range predictions {
		texts, numbers = texts[:0], numbers[:0]
		if f.rowNumbers {
			texts = append(texts, strconv.Itoa(done+row+1))
		}
		for _, column := range kept {
			texts = append(texts, column.text(table, done, row))
		}
		switch task {
		case data.Classify:
			texts = append(texts, p.Class)
		case data.Multilabel:
			texts = append(texts, strings.Join(p.Labels, ";"))
		case data.Regress:
			numbers = append(numbers, p.Values...)
		}
		if bounds != nil {
			numbers = append(numbers, bounds[row]...)
		}
		if f.proba {
			numbers = append(numbers, p.Probabilities...)
		}
		if f.outputs {
			numbers = append(numbers, p.Values...)
		}
		rows.add(texts, numbers)
		if err := rows.endRow(); err != nil {
			return err
		}
	}
	return nil
}

func (f *predictFlags) newRowWriter(w io.Writer, header []string) rowWriter {
	if f.app.json {
		return newJSONRows(w, header)
	}
	return newCSVRows(w, header, f.raw)
}
