// Package datafile reads data files of any format, as the command does: it tells the
// format by the content, looks through gzip and zip, and trains from disk on what memory cannot hold.
//
// A name is the path of a file or of a folder of parts, "-" for standard input, or example:NAME[:ROWS]. The package links every
// reader under format; a program that needs only one can import that instead.
package datafile

import (
	"io"
	"iter"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/source"
)

// Options override what is otherwise inferred. To read rows for a model, set Data to its
// ReadOptions, and Targets and Task to its own.
type Options struct {
	Data    data.Options // for tables of every format
	Targets []string     // columns, as for data.Table.Set
	Task    data.Task
	Weight  string // a column of row weights
	Labels  string // a second file that holds the targets
	X, Y    string // the inputs and targets of a MAT or npz file
	Sheet   string // of a workbook, by name or number from 1

	Separator, Encoding string // of CSV, as package csvfile takes them

	// Memory is how many bytes of data may be held; 0 is 75% of what the process may use.
	// To keep the whole process near it, also call runtime/debug.SetMemoryLimit.
	Memory int64
	Seed   uint64    // of a generated example
	Stdin  io.Reader // os.Stdin if nil
}

// ReadSet reads a file's inputs and targets into memory.
func ReadSet(name string, o Options) (*data.Set, error) { return source.Set(name, source.Options(o)) }

// Chunks yields a file's rows some thousands at a time, as to predict from, and ends with
// an error if there is one. Text and Parquet take memory that does not grow with the file.
func Chunks(name string, o Options) iter.Seq2[*data.Table, error] {
	return source.NewStream(name, source.Options(o)).Chunks()
}
