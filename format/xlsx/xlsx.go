// Package xlsx reads a sheet of an Excel workbook as a table.
//
// Numbers have their stored values, however they are displayed; a number with a
// date format is a date; a formula has the value last computed for it; each of merged
// cells has their value. Title rows and the header are found as in a CSV file.
package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/limit/ziplimit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/tabular"
)

// A Workbook is an open .xlsx or .xlsm file.
type Workbook struct {
	name     string
	size     int64
	limit    limit.Limit
	parts    map[string]*zip.File // by path in lower case
	sheets   []sheet
	strings  []string
	styles   []numberStyle
	from1904 bool
	// XlsxWriter stores 0 as each formula's value, and asks Excel to compute them on opening.
	uncomputed bool
}

type sheet struct {
	name, part string
	hidden     bool
}

// Open reads the outline of a workbook of the given size. Messages call it name.
func Open(r io.ReaderAt, size int64, name string) (*Workbook, error) {
	w := &Workbook{name: name, size: size, limit: limit.Of(r), parts: map[string]*zip.File{}}
	if err := w.open(r, size); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return w, nil
}

func (w *Workbook) open(r io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return rawarray.Damaged("this is not a whole .xlsx file (%v)", err)
	}
	if err := ziplimit.Check(w.limit, archive, size); err != nil {
		return err
	}
	for _, file := range archive.File {
		w.parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	roots, err := w.linksOf("")
	if err != nil {
		return err
	}
	book := roots.find("officeDocument")
	if strings.HasSuffix(book, ".bin") {
		return errors.New("this is a binary workbook, .xlsb; save it from Excel as .xlsx or CSV")
	}
	links, err := w.linksOf(book)
	if err != nil {
		return err
	}
	return cmp.Or(w.readOutline(book, links), w.readStrings(links.find("sharedStrings")), w.readStyles(links.find("styles")))
}

// A link leads from one part of the file to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

type links []link

func (l links) find(kind string) string {
	if i := slices.IndexFunc(l, func(l link) bool { return path.Base(l.Type) == kind }); i >= 0 {
		return l[i].Target
	}
	return ""
}

// linksOf returns a part's links, with their targets as paths from the root.
func (w *Workbook) linksOf(part string) (links, error) {
	folder, file := path.Split(part)
	var list struct{ Relationship links }
	err := w.decode(folder+"_rels/"+file+".rels", &list)
	for i, l := range list.Relationship {
		if !path.IsAbs(l.Target) {
			l.Target = path.Join(folder, l.Target)
		}
		list.Relationship[i].Target = strings.TrimPrefix(l.Target, "/")
	}
	return list.Relationship, err
}

func (w *Workbook) readOutline(part string, links links) error {
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			Engine    string `xml:"calcId,attr"`
			OnOpening bool   `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.decode(part, &book); err != nil {
		return err
	}
	w.from1904 = book.Properties.From1904
	const xlsxWriter = "124519" // Programs that do compute may ask too.
	w.uncomputed = book.Calculation.OnOpening && book.Calculation.Engine == xlsxWriter
	worksheets := map[string]string{}
	for _, l := range links {
		if path.Base(l.Type) == "worksheet" {
			worksheets[l.ID] = l.Target
		}
	}
	for _, s := range book.Sheets {
		if part, holdsCells := worksheets[s.Link]; holdsCells {
			w.sheets = append(w.sheets, sheet{unescape(s.Name), part, s.State != "" && s.State != "visible"})
		}
	}
	if len(w.sheets) == 0 {
		return errors.New("there is no worksheet; save the table as .xlsx or CSV")
	}
	return nil
}

// Sheets returns the names of the worksheets, in order.
func (w *Workbook) Sheets() []string {
	names := make([]string, len(w.sheets))
	for i, s := range w.sheets {
		names[i] = s.name
	}
	return names
}

// FirstSheet returns the name of the first sheet that is neither hidden nor
// empty, or failing that of the first.
func (w *Workbook) FirstSheet() string {
	for _, s := range w.sheets {
		stop := func(int, []tabular.Cell) error { return io.EOF }
		if !s.hidden && w.eachRow(s, stop) != nil {
			return s.name
		}
	}
	return w.sheets[0].name
}

// Table returns a sheet, given by its name or its number from 1; "" is FirstSheet.
func (w *Workbook) Table(sheet string, options data.Options) (*data.Table, error) {
	if sheet == "" {
		sheet = w.FirstSheet()
	}
	at := slices.IndexFunc(w.Sheets(), func(name string) bool { return strings.EqualFold(name, sheet) })
	if number, err := strconv.Atoi(sheet); at < 0 && err == nil && number <= len(w.sheets) {
		at = number - 1
	}
	if at < 0 {
		return nil, message.New("there is no sheet %q", sheet).In(w.name).Advise("%v takes one of %q", message.Sheet, w.Sheets())
	}
	builder := tabular.NewBuilder(w.name, infer.Options(options))
	builder.Normalize = norm.NFC.String
	merges, err := w.survey(w.sheets[at])
	if err != nil {
		return nil, fmt.Errorf("%s: sheet %q: %w", w.name, w.sheets[at].name, err)
	}
	merged := merger{ahead: merges}
	add := func(line int, cells []tabular.Cell) error { return builder.Add(line, merged.fill(line, cells)) }
	if err := w.eachRow(w.sheets[at], add); err != nil {
		return nil, err
	}
	built, err := builder.Table()
	return (*data.Table)(built), err
}

// withPart hands use a decoder for one XML part.
func (w *Workbook) withPart(part string, use func(*xml.Decoder) error) error {
	return w.withBytes(part, func(r io.Reader) error { return use(xml.NewDecoder(r)) })
}

// withBytes hands use a part, then checks the part's checksum.
func (w *Workbook) withBytes(part string, use func(io.Reader) error) error {
	file, ok := w.parts[strings.ToLower(part)]
	if !ok {
		return rawarray.Damaged("the workbook lacks its part %q", part)
	}
	r, err := file.Open()
	if err != nil {
		return damagedPart(part, err)
	}
	defer func() { _ = r.Close() }()
	if err := use(r); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, r)
	return damagedPart(part, err)
}

func (w *Workbook) decode(part string, into any) error {
	return w.withPart(part, func(d *xml.Decoder) error { return damagedPart(part, d.Decode(into)) })
}

func damagedPart(part string, err error) error {
	if err == nil {
		return nil
	}
	return rawarray.Damaged("the part %q cannot be read (%v)", part, err)
}
