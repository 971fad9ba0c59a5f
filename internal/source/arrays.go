package source

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/tabular"
)

// A part is a variable and, if that is not the inputs' file, the file it came from.
type part struct {
	Variable
	file string
}

// describe gives `"y" is 5000×1`.
func (p part) describe() string {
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

// chooseInputs sets c.table, if the file holds variables.
func (c *content) chooseInputs(o Options) (err error) {
	if c.variables == nil && o.X != "" {
		return fmt.Errorf("%s: --x names a variable of a .mat or .npz file; every column but --target and --drop is an input", c.name)
	}
	if (c.variables != nil || c.labels != nil) && len(o.Data.Drop)+len(o.Data.Types) > 0 {
		return fmt.Errorf("%s: --drop and --type apply to tables, and this holds arrays; save the columns you want, or the table as CSV", c.name)
	}
	if c.variables == nil {
		return nil
	}
	if c.x, err = c.variable(o.X, "X", "--x"); err != nil {
		return err
	}
	if c.x.Array == nil {
		return fmt.Errorf("%s: %s and holds text; inputs in an array must be numbers, so save the table as CSV", c.name, part{Variable: c.x}.describe())
	}
	if o.X == "" && c.x.Name != "" && c.x.Name != "X" && c.x.Name != "x" {
		c.notef("the inputs are %v; --x names another variable", c.x)
	}
	c.table = data.FromArray(c.x.Array).WithName(c.name)
	return c.shapeRows(o.Data.Expect)
}

// shapeRows checks which way the rows lie, for a model, and notes pictures.
func (c *content) shapeRows(expect *tabular.Layout) (err error) {
	shape, width := c.x.Shape, c.table.Width()
	if expect != nil && expect.Columns > 1 && width != expect.Columns && c.table.Rows() == expect.Columns {
		if len(shape) > 1 {
			return fmt.Errorf("%s: %s, but the model takes rows of %d; %s", c.name, part{Variable: c.x}.describe(), expect.Columns, c.transposeAdvice())
		}
		c.table, err = data.FromRows(c.x.Array.Float64s(), shape[0]) // one example, as X[0] saves it
		c.table = c.table.WithName(c.name)
		return err
	}
	// MATLAB flattens a picture column by column, and does not record its shape.
	if side := int(math.Sqrt(float64(width))); c.format == formatMAT && len(shape) == 2 && side*side == width && holdsPixels(c.table) {
		c.table, err = c.table.WithImage(data.Image{Height: side, Width: side, ColumnMajor: true})
	}
	return err
}

func holdsPixels(inputs *data.Table) bool {
	blank, _ := data.FromRows(make([]uint8, inputs.Rows()), 1)
	set, err := data.NewSet(inputs, blank, data.Regress)
	return err == nil && encode.LooksLikePixels(set)
}

func (c *content) transposeAdvice() string {
	const advice = "each example must be a row, so save it as "
	switch last := len(c.x.Shape); {
	case c.format == formatMAT && last == 2:
		return advice + "X'"
	case c.format == formatMAT:
		return advice + fmt.Sprintf("permute(X, [%d 1:%d])", last, last-1)
	case last == 2:
		return advice + "X.T"
	}
	return advice + "numpy.moveaxis(X, -1, 0)"
}

// arraySet finds the targets in the inputs' own file: another variable, or columns of a matrix.
func (c *content) arraySet(o Options, task data.Task) (*data.Set, error) {
	y, hasY := c.lookUp("y")
	hasY = hasY && y.Name != c.x.Name
	_, alone := c.lone()
	byColumn := len(o.Targets) > 0 && (o.Data.Expect == nil || !hasY)
	switch {
	case o.Y != "" && c.x.Name == "":
		return nil, fmt.Errorf("%s: the file holds one array, so --y names nothing; give the targets with --labels FILE", c.name)
	case o.Y != "" && len(o.Targets) > 0 && o.Data.Expect == nil:
		return nil, fmt.Errorf("%s: --y and --target both name the targets; give one", c.name)
	case o.Y != "" || hasY && !byColumn:
		y, err := c.variable(o.Y, "y", "--y")
		if err != nil {
			return nil, err
		}
		return c.pair(part{Variable: y}, task)
	case !alone && !byColumn:
		return nil, c.lacks("y", "--y")
	case c.table.Width() == 1:
		return nil, fmt.Errorf("%s: %s, like labels; give the inputs as the data, and this file with --labels", c.name, part{Variable: c.x}.describe())
	case len(c.x.Shape) > 2, !byColumn && (c.format == formatIDX || strings.EqualFold(c.x.Name, "X")), byColumn && !c.canHoldTargets(o):
		return nil, fmt.Errorf("%s: %s, and there are no targets; give them with --labels FILE", c.name, part{Variable: c.x}.describe())
	}
	return c.table.Set(task, o.Targets...)
}

// canHoldTargets notices a forgotten --labels: a model trained on two arrays
// calls its target "column 1", which is also the name of its first input.
func (c *content) canHoldTargets(o Options) bool {
	return o.Data.Expect == nil || c.table.Width() >= o.Inputs+len(o.Targets)
}

// pair takes y as a vector, a row, a column, or one row (or column) for each example.
func (c *content) pair(y part, task data.Task) (*data.Set, error) {
	if y.Text != nil && y.Kind == "char" {
		y.Shape = []int{len(y.Text)}
	}
	rows, xShape, shape := c.table.Rows(), c.x.Shape, y.Shape
	x := part{Variable: c.x}.describe()
	if c.variables == nil {
		xShape = []int{rows, c.table.Width()}
		x = "the table is " + rawarray.ShapeText(xShape)
	}
	mismatch := func(advice string) (*data.Set, error) {
		return nil, fmt.Errorf("%s: %s, but %s; %s", c.name, x, y.describe(), advice)
	}
	count, width, lying := orient(shape, rows, c.table.Width())
	switch {
	case y.file != "" && len(xShape) == 1 && width > 1:
		return mismatch("the files look swapped: give the images or inputs first, and the labels with --labels")
	case len(shape) > 2 && width > 1 && c.table.Width() == 1:
		return mismatch("they look swapped: --x names the inputs and --y the targets")
	case len(shape) > 2 && width > 1:
		return mismatch("targets must be a vector, or a matrix with a row for each example")
	case count != rows && c.variables != nil && len(xShape) > 1 && slices.Contains(shape, xShape[len(xShape)-1]) && xShape[len(xShape)-1] > 1:
		return mismatch("the inputs look transposed: " + c.transposeAdvice())
	case count != rows:
		return mismatch("both need one row for each example, so check that they belong together")
	case lying && width > 1:
		c.notef("%s, so each of its columns is taken as one example's targets", y.describe())
	}
	targets, err := y.table(count, width, lying)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	name := c.name
	if y.file != "" {
		name = y.file
	}
	return data.NewSet(c.table, targets.WithName(name), task)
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
		return nil, fmt.Errorf("%s and holds text; give one label for each example", p.describe())
	case lying && count > 0 && width > 0:
		return data.FromRows(rawarray.RowMajor(p.Array.Float64s(), []int{count, width}), width)
	}
	return data.FromArray(p.Array), nil
}
