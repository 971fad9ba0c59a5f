package source

import (
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/format/libsvm"
	"github.com/mlp/mlp/format/parquet"
	"github.com/mlp/mlp/format/xlsx"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

const examplePrefix = "example:"

// Content is everything in a file, a table or variables, and how it would be trained on.
type Content struct {
	Name    string
	Format  string // CSV, xlsx, Parquet, LIBSVM, MAT, IDX, npy, npz or example
	Gzipped bool

	Variables []Variable // of MAT and npz; the one nameless array of IDX and npy
	Sheets    []string   // of a workbook
	Sheet     string     // the one that is read

	Table   *data.Table // all of a table's columns, or the inputs of arrays; nil if there are none
	Set     *data.Set   // nil if there is a Problem
	Problem error       // why the file cannot be trained on with these options

	x      part        // the variable that became Table
	target string      // the column that the format sets apart as the target
	task   data.Task   // if the format knows it
	labels *data.Table // the targets of an example that is an array
}

func (c *Content) note(notice *message.Message) {
	c.Table = (*data.Table)(tabular.Of(c.Table).WithNotices(notice))
}

func (c *Content) errorf(format string, args ...any) *message.Message {
	return message.New(format, args...).In(c.Name)
}

func read(argument string, o Options) (*Content, error) {
	if strings.HasPrefix(argument, examplePrefix) {
		return readExample(argument, o)
	}
	f, err := openFile(argument, o)
	if err != nil {
		return nil, err
	}
	defer f.close()
	return f.content(o)
}

func (f *file) content(o Options) (c *Content, err error) {
	c = &Content{Name: f.name, Format: f.format, Gzipped: f.gzipped}
	switch f.format {
	case formatCSV:
		c.Table, err = csvfile.Read(f.limit.WatchLines(f, f.shareRead), f.csvOptions(o)...)
	case formatLIBSVM:
		c.target = libsvm.Label
		c.Table, err = libsvm.Read(f.limited(), f.name, o.Data)
	case formatXLSX:
		err = c.readWorkbook(f, o)
	case formatParquet:
		var reader *parquet.Reader
		if reader, err = f.parquet(o); err == nil {
			c.Table, err = reader.ReadAll()
		}
	default:
		c.Variables, err = f.variables()
	}
	return c, err
}

func (f *file) csvOptions(o Options) []csvfile.Option {
	return []csvfile.Option{csvfile.Name(f.name), csvfile.Separator(o.Separator), csvfile.Encoding(o.Encoding),
		csvfile.With(o.Data)}
}

func (f *file) parquet(o Options) (*parquet.Reader, error) {
	size, err := f.makeSeekable()
	if err != nil {
		return nil, f.wrap(err)
	}
	return parquet.NewReader(f.limited(), size, f.name, o.Data)
}

func (c *Content) readWorkbook(f *file, o Options) error {
	size, err := f.makeSeekable()
	if err != nil {
		return f.wrap(err)
	}
	book, err := xlsx.Open(f.limited(), size, f.name)
	if err != nil {
		return err
	}
	if c.Sheets, c.Sheet = book.Sheets(), o.Sheet; o.Sheet == "" {
		c.Sheet = book.FirstSheet()
	}
	if c.Table, err = book.Table(c.Sheet, o.Data); o.Sheet != "" || len(c.Sheets) == 1 {
		return err
	}
	choice := message.New("the sheet %q is read", c.Sheet).Advise("%v takes any of %q", message.Sheet, c.Sheets)
	if err != nil {
		return message.New("%v (%v)", err, choice)
	}
	c.note(choice)
	return nil
}

func readExample(argument string, o Options) (*Content, error) {
	c := &Content{Name: plaintext.Terminal(argument), Format: formatExample, task: data.Classify}
	name, size, sized := strings.Cut(strings.TrimPrefix(argument, examplePrefix), ":")
	rows, err := strconv.Atoi(size)
	if sized && (err != nil || rows < 1) {
		return nil, c.errorf("%q is not a number of rows; write it as in example:five:2000", size)
	}
	set, err := example.Load(name, rows, o.Seed)
	switch {
	case err != nil:
		return nil, err
	case tabular.Of(set.Inputs()).IsArray():
		c.Table, c.labels = set.Inputs().WithName(c.Name), set.Targets()
		return c, nil
	}
	c.target = set.Targets().Names()[0]
	c.Table, err = rejoin(set, tabular.NewBuilder(c.Name, infer.Options(o.Data)))
	return c, err
}

// rejoin makes one table of a set, so that every option applies as it would to a file.
func rejoin(set *data.Set, builder *tabular.Builder) (*data.Table, error) {
	inputs, targets := set.Inputs(), set.Targets()
	if err := builder.SetNames(append(inputs.Names(), targets.Names()[0])); err != nil {
		return nil, err
	}
	cells := make([]tabular.Cell, inputs.Width()+1)
	for row := range set.Rows() {
		for column := range inputs.Width() {
			text := inputs.Text(row, column)
			cells[column] = tabular.TextCell(text)
			if x, err := strconv.ParseFloat(text, 64); err == nil {
				cells[column] = tabular.NumberCell(x)
			}
		}
		cells[inputs.Width()] = tabular.TextCell(targets.Text(row, 0))
		if err := builder.Add(row+1, cells); err != nil {
			return nil, err
		}
	}
	built, err := builder.Table()
	return (*data.Table)(built), err
}
