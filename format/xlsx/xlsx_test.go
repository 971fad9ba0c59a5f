package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/testalloc"
	"github.com/mlp/mlp/internal/testtable"
)

func contentOf(tb testing.TB, name string) []byte {
	tb.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return content
}

func read(content []byte, sheet string) (*data.Table, error) {
	book, err := Open(bytes.NewReader(content), int64(len(content)), "f.xlsx")
	if err != nil {
		return nil, err
	}
	return book.Table(sheet, data.Options{})
}

func expectLines(t *testing.T, content []byte, sheet string, want ...string) {
	t.Helper()
	table, err := read(content, sheet)
	if err != nil {
		t.Fatal(err)
	}
	if got := testtable.Lines(table); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFrameEqualsItsCSV(t *testing.T) {
	table, err := read(contentOf(t, "frame.xlsx"), "")
	if err != nil {
		t.Fatal(err)
	}
	testtable.EqualsCSV(t, table, "testdata/frame.csv")
}

func TestTitlesFormatsAndTheChoiceOfSheet(t *testing.T) {
	for _, sheet := range []string{"", "report", "3"} {
		expectLines(t, contentOf(t, "sheets.xlsx"), sheet, "day|clock|zip|share|wait",
			"2024-03-01|09:01:00|00501|0.125|1", "2024-03-02|09:02:00|00502|0.25|2", "2024-03-03|09:03:00|00503|0.375|3")
	}
	for sheet, want := range map[string]string{
		"Sales":      `Sheet takes one of ["Blank" "Hidden" "Report" "Uncomputed"]`,
		"5":          "there is no sheet",
		"Blank":      "empty",
		"Uncomputed": `f.xlsx: sheet "Uncomputed": row 2, column 2: a formula has never been computed`,
	} {
		if _, err := read(contentOf(t, "sheets.xlsx"), sheet); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("sheet %s: got %v, want %q", sheet, err, want)
		}
	}
}

// workbook wraps the XML of one sheet's rows and of the shared strings.
func workbook(rows, shared string) []byte {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for name, text := range map[string]string{
		"_rels/.rels":                `<Relationships><Relationship Id="1" Type="a/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml":            `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="a/worksheet" Target="/xl/s.xml"/><Relationship Id="2" Type="a/sharedStrings" Target="t.xml"/></Relationships>`,
		"xl/s.xml":                   `<x:worksheet xmlns:x="x"><x:sheetData>` + rows + `</x:sheetData></x:worksheet>`,
		"xl/t.xml":                   `<sst>` + shared + `</sst>`,
	} {
		member, _ := archive.Create(name)
		_, _ = member.Write([]byte(text))
	}
	_ = archive.Close()
	return content.Bytes()
}

// What Excel writes and openpyxl does not.
const (
	excelStrings = `<si><r><t>to</t></r><r><rPr><b/></rPr><t>tal</t></r></si><si><t>東京</t><rPh><t>トウキョウ</t></rPh></si><si><t>a_x0009_b</t></si>`
	excelRows    = `<x:row><x:c t="s"><x:v>0</x:v></x:c><x:c t="inlineStr"><x:is><x:t>place</x:t></x:is></x:c></x:row>` +
		`<row r="3"><c r="A3"><f>1+1</f><v>2</v></c><c r="B3" t="s"><v>1</v></c><c r="Z3" s="0"/></row>` +
		`<row r="4"><c r="A4" t="e"><f t="shared" si="0"/><v>#N/A</v></c><c r="B4" t="str"><f>"x"</f><v>x</v></c></row>` +
		`<row r="5"><c r="B5" t="s"><v>2</v></c></row>` +
		`<row r="6"><c r="A6"><v>9007199254740993</v></c><c r="B6" t="str"><f>""</f><v></v></c></row>`
)

func TestSharedStringsAndCachedFormulaValues(t *testing.T) {
	expectLines(t, workbook(excelRows, excelStrings), "", "total|place", "2|東京", "#N/A|x", "|a\tb", "9007199254740993|")
}

func TestEscapedSurrogatesAreOneCharacter(t *testing.T) {
	rows := `<row><c t="s"><v>0</v></c></row><row><c t="s"><v>1</v></c></row><row><c t="s"><v>2</v></c></row>`
	shared := `<si><t>mood</t></si><si><t>_xD83D__xDE00_</t></si><si><t>_x005F_x0041_</t></si>`
	expectLines(t, workbook(rows, shared), "", "mood", "😀", "_x0041_")
}

func TestXlsxWritersZerosAreNotTakenForValues(t *testing.T) {
	if _, err := read(contentOf(t, "xlsxwriter.xlsx"), ""); err == nil || !strings.Contains(err.Error(), "row 2, column 2: a formula has never been computed") {
		t.Errorf("got %v", err)
	}
	expectLines(t, workbook(`<row><c t="s"><v>0</v></c></row><row><c><f>1-1</f><v>0</v></c></row>`, excelStrings), "", "total", "0")
}

func TestMergedCellsShareTheirValueButATitleStaysOne(t *testing.T) {
	text := func(place, value string) string { return `<c r="` + place + `" t="str"><v>` + value + `</v></c>` }
	rows := `<row r="1">` + text("A1", "Yields") + `</row>` +
		`<row r="2">` + text("A2", "site") + text("B2", "wet") + text("C2", "dry") + `</row>` +
		`<row r="3">` + text("A3", "north") + `<c r="B3"><v>1</v></c><c r="C3"><v>2</v></c></row>` +
		`<row r="4"><c r="A4"/><c r="B4"><v>3</v></c></row>` +
		`<row r="5"><c r="B5"><v>4</v></c><c r="C5"><v>5</v></c></row>` +
		`</x:sheetData><mergeCells><mergeCell ref="B4:C4"/><mergeCell ref="A3:A4"/><mergeCell ref="A1:C1"/></mergeCells><x:sheetData>`
	expectLines(t, workbook(rows, ""), "", "site|wet|dry", "north|1|2", "north|3|3", "|4|5")
}

func TestDamageAndBombsAreRefusedCheaply(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	_ = archive.Close()
	whole := workbook(excelRows, excelStrings)
	for want, content := range map[string][]byte{
		"compression bomb":     bomb.Bytes(),
		"not a whole .xlsx":    whole[:len(whole)-1],
		"cannot be read after": workbook(excelRows[:len(excelRows)-20], excelStrings),
		"no shared text":       workbook(excelRows, ""),
		"out of place":         workbook(`<row><c r="ZZZZZZZZZZZZZZZZ1"><v>1</v></c></row>`, ""),
	} {
		testalloc.Refuses(t, want, func() error { _, err := read(content, ""); return err })
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(excelRows, excelStrings)
	f.Fuzz(func(t *testing.T, rows, shared string) {
		if _, err := read(workbook(rows, shared), ""); err != nil && !strings.HasPrefix(err.Error(), "f.xlsx") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func ExampleWorkbook_Table() {
	content, err := os.ReadFile("testdata/sheets.xlsx")
	if err != nil {
		log.Fatal(err)
	}
	book, err := Open(bytes.NewReader(content), int64(len(content)), "sheets.xlsx")
	if err != nil {
		log.Fatal(err)
	}
	table, err := book.Table("Report", data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Rows(), table.Names())
	// Output: 3 [day clock zip share wait]
}
