// Package mlp trains, inspects and runs multilayer perceptrons.
//
// Package data pairs inputs with targets as a set. [Fit] trains a [Model] on it,
// by a [Config] of your own or by the one that [Auto] chooses for the data:
//
//	table, err := csvfile.Read(file)
//	set, err := table.Classes("species")
//	model, err := mlp.Fit(ctx, set, mlp.Auto(set))
//	err = model.Save(w)
//
// A model holds everything between a raw cell and a label, never changes, and is
// safe to use from many goroutines:
//
//	model, err := mlp.Load(r)
//	answer, err := model.PredictRecord(record) // a value, or nil, for each column by name
//	err = model.Predict(out, rows)             // flat numbers; no allocation
//
// Most programs need no more. [NewPredictor] predicts from structs; [NewTrainer] steps
// through a fit, with checkpoints and new batches; [Scan] trains on files that do not
// fit in memory; [NewModel] takes weights that were made elsewhere.
//
// The same data, Config and seed give the same model, byte for byte, at any
// number of threads, on the same build and kind of processor.
package mlp
