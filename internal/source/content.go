package source

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/format/libsvm"
	"github.com/mlp/mlp/format/parquet"
	"github.com/mlp/mlp/format/xlsx"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

const examplePrefix = "example:"

// content is everything in a file: a table, or variables.
type content struct {
	name, format string
	gzipped      bool
	notices      []string

	table  *data.Table // of variables, nil until chooseInputs
	target string      // the column that the format sets apart as the target
	task   data.Task   // if the format knows it
	labels *data.Table // the targets of an example that is an array

	variables []Variable
	x         Variable // the one that became table

	sheets []string
	sheet  string
}

func (c *content) notef(format string, args ...any) {
	c.notices = append(c.notices, fmt.Sprintf(format, args...))
}

func read(argument string, o Options) (*content, error) {
	if strings.HasPrefix(argument, examplePrefix) {
		return readExample(argument, o)
	}
	f, err := openFile(argument, o.Stdin)
	if err != nil {
		return nil, err
	}
	defer f.close()
	return f.content(o)
}

func (f *file) content(o Options) (c *content, err error) {
	c = &content{name: f.name, format: f.format, gzipped: f.gzipped}
	switch f.format {
	case formatCSV:
		c.table, err = csvfile.Read(watched{f, limit.StartWatch()}, f.csvOptions(o)...)
	case formatLIBSVM:
		c.target = libsvm.Label
		c.table, err = libsvm.Read(f, f.name, o.Data)
	case formatXLSX:
		err = c.readWorkbook(f, o)
	case formatParquet:
		var reader *parquet.Reader
		if reader, err = f.parquet(o); err == nil {
			c.table, err = reader.ReadAll()
		}
	default:
		c.variables, err = f.variables()
	}
	return c, err
}

func (f *file) csvOptions(o Options) []csvfile.Option {
	return []csvfile.Option{csvfile.Name(f.name), csvfile.Separator(o.Separator), csvfile.Encoding(o.Encoding), csvfile.With(o.Data)}
}

func (f *file) parquet(o Options) (*parquet.Reader, error) {
	whole, err := f.seekable()
	if err != nil {
		return nil, f.wrap(err)
	}
	return parquet.NewReader(whole, whole.Size(), f.name, o.Data)
}

func (c *content) readWorkbook(f *file, o Options) error {
	whole, err := f.seekable()
	if err != nil {
		return f.wrap(err)
	}
	book, err := xlsx.Open(whole, whole.Size(), f.name)
	if err != nil {
		return err
	}
	if c.sheets, c.sheet = book.Sheets(), o.Sheet; o.Sheet == "" {
		c.sheet = book.FirstSheet()
	}
	if c.table, err = book.Table(c.sheet, o.Data); o.Sheet != "" || len(c.sheets) == 1 {
		return err
	}
	choice := fmt.Sprintf("the sheet %q is read; --sheet takes any of %q", c.sheet, c.sheets)
	if err != nil {
		return fmt.Errorf("%w (%s)", err, choice)
	}
	c.notices = []string{choice}
	return nil
}

func readExample(argument string, o Options) (*content, error) {
	c := &content{name: plaintext.Terminal(argument), format: formatExample, task: data.Classify}
	name, size, sized := strings.Cut(strings.TrimPrefix(argument, examplePrefix), ":")
	rows, err := strconv.Atoi(size)
	if sized && (err != nil || rows < 1) {
		return nil, fmt.Errorf("%s: %q is not a number of rows; write it as in example:five:2000", c.name, size)
	}
	set, err := example.Load(name, rows, o.Seed)
	switch {
	case err != nil:
		return nil, err
	case tabular.Of(set.Inputs()).IsArray():
		c.table, c.labels = set.Inputs().WithName(c.name), set.Targets()
		return c, nil
	}
	c.target = set.Targets().Names()[0]
	c.table, err = rejoin(set, tabular.NewBuilder(c.name, tabular.Options(o.Data)))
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
