package source

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/rawarray"
)

// A part is a variable and, if that is not the inputs' file, the file it came from.
type part struct {
	Variable
	file string
}

// asTargets takes each row of a char matrix as one label.
func asTargets(v Variable, file string) part {
	if v.Text != nil && v.Kind == "char" {
		v.Shape = []int{len(v.Text)}
	}
	return part{v, file}
}

// String gives `"y" is 5000×1`.
func (p part) String() string {
	who := fmt.Sprintf("%.80q", p.Name)
	switch {
	case p.Name == "" && p.file == "":
		who = "the array"
	case p.Name == "":
		who = p.file
	case p.file != "":
		who += " in " + p.file
	}
	if len(p.Shape) == 1 {
		return fmt.Sprintf("%s is a vector of %d", who, p.Shape[0])
	}
	return who + " is " + rawarray.ShapeText(p.Shape)
}

// chooseInputs sets c.Table, if the file holds variables.
func (c *Content) chooseInputs(o Options) (err error) {
	if c.Variables == nil && o.X != "" {
		return c.errorf("%v names a variable of a .mat or .npz file", message.X).
			Advise("every column but %v and %v is an input", message.Target, message.Drop)
	}
	if (c.Variables != nil || c.labels != nil) && len(o.Data.Drop)+len(o.Data.Types) > 0 {
		return c.errorf("%v and %v apply to tables, and this holds arrays", message.Drop, message.Type).
			Advise("save the columns you want, or the table as CSV")
	}
	if c.Variables == nil {
		return nil
	}
	if c.x.Variable, err = c.variable(o.X, "X", message.X); err != nil {
		return err
	}
	if c.x.Array == nil {
		return c.errorf("%s and holds text; inputs in an array must be numbers, so save the table as CSV", c.x)
	}
	c.Table = data.FromArray(c.x.Array).WithName(c.Name)
	err = c.shapeRows(o.Data.Expect)
	if err == nil && o.X == "" && c.x.Name != "" && !strings.EqualFold(c.x.Name, "X") {
		c.note(message.New("the inputs are %v", c.x.Variable.String()).Advise("%v names another variable", message.X))
	}
	return err
}

// shapeRows checks which way the rows lie, for a model, and notes pictures.
func (c *Content) shapeRows(expect *data.Layout) (err error) {
	shape, width := c.x.Shape, c.Table.Width()
	if expect != nil && expect.Columns > 1 && width != expect.Columns && c.Table.Rows() == expect.Columns {
		if len(shape) > 1 {
			return c.errorf("%s, but the model takes rows of %d; %s", c.x, expect.Columns, c.transposeAdvice())
		}
		c.Table, err = data.FromRows(c.x.Array.Float64s(), shape[0]) // one example, as X[0] saves it
		c.Table = c.Table.WithName(c.Name)
		return err
	}
	// MATLAB flattens a picture column by column, and does not record its shape.
	side := int(math.Sqrt(float64(width)))
	if c.Format == formatMAT && len(shape) == 2 && side*side == width && encode.LooksLikePixels(c.Table) {
		c.Table, err = c.Table.WithImage(data.Image{Height: side, Width: side, ColumnMajor: true})
	}
	return err
}

func (c *Content) transposeAdvice() string {
	const advice = "each example must be a row, so save it as "
	switch last := len(c.x.Shape); {
	case c.Format == formatMAT && last == 2:
		return advice + "X'"
	case c.Format == formatMAT:
		return advice + fmt.Sprintf("permute(X, [%d 1:%d])", last, last-1)
	case last == 2:
		return advice + "X.T"
	}
	return advice + "numpy.moveaxis(X, -1, 0)"
}

// arraySet finds the targets in the inputs' own file: another variable, or columns of a matrix.
func (c *Content) arraySet(o Options, task data.Task) (*data.Set, error) {
	y, hasY := c.lookUp("y")
	hasY = hasY && y.Name != c.x.Name
	_, alone := c.lone()
	labelsFile := message.Labels.To(message.AnyFile)
	byColumn := len(o.Targets) > 0 && (o.Data.Expect == nil || !hasY)
	switch {
	case o.Y != "" && c.x.Name == "":
		return nil, c.errorf("the file holds one array, so %v names nothing", message.Y).
			Advise("give the targets with %v", labelsFile)
	case o.Y != "" && len(o.Targets) > 0 && o.Data.Expect == nil:
		return nil, c.errorf("%v and %v both name the targets; give one", message.Y, message.Target)
	case o.Y != "" || hasY && !byColumn:
		y, err := c.variable(o.Y, "y", message.Y)
		if err != nil {
			return nil, err
		}
		return c.pair(asTargets(y, ""), task)
	case !alone && !byColumn:
		return nil, c.lacks("y", message.Y)
	case c.Table.Width() == 1:
		return nil, c.errorf("%s, like labels", c.x).
			Advise("give the inputs as the data, and this file with %v", message.Labels)
	case len(c.x.Shape) > 2, !byColumn && (c.Format == formatIDX || strings.EqualFold(c.x.Name, "X")), byColumn &&
		!c.canHoldTargets(o):
		return nil, c.errorf("%s, and there are no targets", c.x).Advise("give them with %v", labelsFile)
	}
	return c.Table.Set(task, o.Targets...)
}

// canHoldTargets notices a forgotten file of labels: a model trained on two arrays
// calls its target "column 1", which is also the name of its first input.
func (c *Content) canHoldTargets(o Options) bool {
	return o.Data.Expect == nil || c.Table.Width() >= o.Data.Expect.Inputs+len(o.Targets)
}

// pair takes y as a vector, a row, a column, or one row (or column) for each example.
func (c *Content) pair(y part, task data.Task) (*data.Set, error) {
	rows, xShape, shape := c.Table.Rows(), c.x.Shape, y.Shape
	x := c.x.String()
	if c.Variables == nil {
		xShape = []int{rows, c.Table.Width()}
		x = "the table is " + rawarray.ShapeText(xShape)
	}
	mismatch := func(advice string, args ...any) (*data.Set, error) {
		return nil, c.errorf("%s, but %s", x, y).Advise(advice, args...)
	}
	count, width, lying := orient(shape, rows, c.Table.Width())
	switch {
	case y.file != "" && len(xShape) == 1 && width > 1:
		return mismatch("the files look swapped: give the images or inputs first, and the labels with %v",
			message.Labels)
	case len(shape) > 2 && width > 1 && c.Table.Width() == 1:
		return mismatch("they look swapped: %v names the inputs and %v the targets", message.X, message.Y)
	case len(shape) > 2 && width > 1, width > infer.MaxClasses && count == rows && y.isSparse():
		return mismatch("targets must be a vector, or a matrix with a row for each example")
	case count != rows && c.Variables != nil && len(xShape) > 1 && slices.Contains(shape, xShape[len(xShape)-1]) &&
		xShape[len(xShape)-1] > 1:
		return mismatch("the inputs look transposed: %s", c.transposeAdvice())
	case count != rows:
		return mismatch("both need one row for each example, so check that they belong together")
	case lying && width > 1:
		c.note(message.New("%s, so each of its columns is taken as one example's targets", y))
	}
	targets, err := y.table(count, width, lying)
	if err != nil {
		return nil, c.errorf("%v", err)
	}
	return data.NewSet(c.Table, targets.WithName(cmp.Or(y.file, c.Name)), task)
}

// orient returns how many examples targets of this shape are for, how many
// values each has, and whether the examples lie along the second dimension.
func orient(shape []int, rows, inputs int) (count, width int, lying bool) {
	if len(shape) == 0 {
		return 1, 1, false
	}
	count, width = shape[0], 1
	for _, n := range shape[1:] {
		width *= n
	}
	// A row is a list of targets, unless there is one example and it is not just as long.
	isRow := count == 1 && (rows != 1 || inputs == width)
	if len(shape) == 2 && (isRow || count != rows && width == rows && count != inputs && width > 1) {
		return width, count, true
	}
	return count, width, false
}

func (p part) table(count, width int, lying bool) (*data.Table, error) {
	switch {
	case p.Text != nil && width == 1:
		return data.NewTable(data.Texts("label", p.Text))
	case p.Text != nil:
		return nil, fmt.Errorf("%s and holds text; give one label for each example", p)
	case lying && count > 0 && width > 0:
		return data.FromRows(rawarray.RowMajor(p.Array.Float64s(), []int{count, width}), width)
	}
	return data.FromArray(p.Array), nil
}
