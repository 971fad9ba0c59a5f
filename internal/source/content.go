package source

import (
	"io"
	"math"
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
	"github.com/mlp/mlp/internal/textfile"
)

const examplePrefix = "example:"

// Content is everything in a file, a table or variables, and how it would be trained on.
type Content struct {
	Name    string
	Format  string // CSV, xlsx, Parquet, JSON lines, ARFF, LIBSVM, MAT, IDX, npy, npz or example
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
	if isFolder(argument) {
		return readFolder(argument, o)
	}
	return readPart(newFilePart(argument, FolderKeys([]string{argument}, o)), o)
}

func readPart(p filePart, o Options) (*Content, error) {
	f, err := openFile(p.path, o)
	if err != nil {
		return nil, err
	}
	defer f.close()
	c, err := f.content(p.forFile(o))
	if err == nil && c.Table != nil {
		c.Table, err = p.complete(c.Table, o)
	}
	return c, err
}

func (f *file) content(o Options) (c *Content, err error) {
	c = &Content{Name: f.name, Format: f.format, Gzipped: f.gzipped}
	switch f.format {
	case formatCSV:
		c.Table, err = csvfile.Read(f.limit.WatchLines(f, f.shareRead), f.csvOptions(o)...)
	case formatLIBSVM:
		c.target = libsvm.Label
		c.Table, err = libsvm.Read(f.limited(), f.name, o.Data)
	case formatJSONL, formatARFF:
		var reader *textfile.Reader
		if reader, err = f.lineReader(o, func(r io.Reader) io.Reader { return f.limit.WatchLines(r, nil) }); err == nil {
			c.Table, err = reader.Next(math.MaxInt)
		}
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

// lineReader reads the rows through watch.
func (f *file) lineReader(o Options, watch func(io.Reader) io.Reader) (*textfile.Reader, error) {
	text := textfile.File{Name: f.name, Encoding: o.Encoding, Options: o.Data}
	if f.format == formatARFF {
		return text.ARFF(watch(f))
	}
	size, err := f.makeSeekable()
	if err != nil {
		return nil, f.wrap(err)
	}
	return text.JSONLines(io.NewSectionReader(f.whole, 0, size), watch(io.NewSectionReader(f.whole, 0, size)))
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
