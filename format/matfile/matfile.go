// Package matfile reads MATLAB's MAT-files, versions 4 to 7, and Octave's text
// format, and writes files that MATLAB, Octave and SciPy load.
package matfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/signature"
)

// A Variable is one named value. Exactly one of Array, Text and Unusable is set.
type Variable struct {
	// Name is "s.X" for the field X of a 1×1 struct s.
	Name string
	// Kind is MATLAB's class, such as "double", "logical", "cell" or "table",
	// after "sparse " and "complex " where they apply.
	Kind string
	// Shape is nil for an object that does not store one.
	Shape []int
	// Array holds numeric, logical and sparse values: its element [i, j] is MATLAB's
	// (i+1, j+1). A large sparse matrix stays sparse, until Float64s is called.
	Array *data.Array
	// Text holds the rows of a char matrix, or a cell array of strings in row-major order.
	Text []string
	// Unusable says why the values were not read, and the way out.
	Unusable string
}

const (
	maxNesting   = 64
	maxVariables = 1 << 16
	maxName      = signature.MaxMATName
	headBytes    = 4096
)

// Read returns a file's variables in the order stored. One that cannot be used
// is listed with its name, kind and shape, and does not harm the others.
func Read(r io.Reader) ([]Variable, error) {
	in := bufio.NewReaderSize(r, 1<<16)
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	f := file{budget: limit.Budget{Limit: limit.Of(r)}}
	switch {
	case signature.MAT4Order(head) != nil:
		err = f.readLevel4(in)
	case signature.IsOctaveBinary(head):
		err = errors.New("this is Octave's own binary format; load it in Octave and save it again with save -v7")
	case signature.IsOctaveText(head):
		err = f.readOctave(in)
	case signature.IsMAT(head):
		err = f.readLevel5(in)
	default:
		err = errors.New("this is not a MAT-file; in MATLAB or Octave, write one with save -v7")
	}
	if err != nil {
		return nil, err
	}
	return f.variables, nil
}

// file collects what has been read.
type file struct {
	variables []Variable
	budget    limit.Budget

	packed, unpacked int64 // the sizes of the compressed variables so far
}

func (f *file) add(v Variable) error {
	if len(f.variables) == maxVariables || len(v.Name) > maxName {
		return fmt.Errorf("past the limit of %d variables with names of %d bytes; save only those you need", maxVariables, maxName)
	}
	if v.Array == nil && v.Text == nil && v.Unusable == "" {
		v.Unusable = wayOut(v.Kind)
	}
	f.variables = append(f.variables, v)
	return nil
}

func wayOut(kind string) string {
	switch kind {
	case "struct":
		return "it is a struct; the fields of a 1×1 struct are read as NAME.FIELD"
	case "cell":
		return "only cell arrays of strings are read; convert numbers with cell2mat"
	case "table", "timetable":
		return "it is a MATLAB table; save it as CSV with writetable"
	case "string", "categorical":
		return "it is a MATLAB object; convert it with cellstr"
	}
	return "it is not a real array or plain text; convert it to a real double matrix and save again"
}

var errNesting = fmt.Errorf("values are nested deeper than the limit of %d; save the arrays you need as variables of their own", maxNesting)

// placed is an error that already names its variable.
type placed struct{ error }

func (p placed) Unwrap() error { return p.error }

// inVariable names the innermost variable in which err arose.
func inVariable(name string, err error) error {
	if err == nil || name == "" || errors.As(err, new(placed)) {
		return err
	}
	return placed{fmt.Errorf("variable %.80q: %w", name, err)}
}
