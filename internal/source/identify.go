package source

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/limit/ziplimit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/signature"
	"github.com/mlp/mlp/internal/textfile"
)

// The formats, as Content.Format names them.
const (
	formatCSV     = "CSV"
	formatXLSX    = "xlsx"
	formatParquet = "Parquet"
	formatLIBSVM  = "LIBSVM"
	formatJSONL   = "JSON lines"
	formatARFF    = "ARFF"
	formatZip     = "zip" // of one table, which is then opened
	formatMAT     = "MAT"
	formatIDX     = "IDX"
	formatNPY     = "npy"
	formatNPZ     = "npz"
	formatExample = "example"
)

// ErrModel is wrapped by the error for a safetensors or ONNX file; mlp's own models are safetensors.
var ErrModel = errors.New("this is a model, not data; the model comes first, as in mlp predict MODEL DATA")

var extensions = map[string]string{
	".mat": formatMAT, ".npy": formatNPY, ".npz": formatNPZ, ".idx": formatIDX,
	".xlsx": formatXLSX, ".xlsm": formatXLSX, ".parquet": formatParquet,
}

// identify tells a format by content, and by extension only where the content says nothing.
func (f *file) identify(head []byte, path string) (string, error) {
	extension := strings.ToLower(filepath.Ext(path))
	switch {
	case len(head) == 0:
		return "", errors.New("the file is empty")
	case signature.IsNPY(head):
		return formatNPY, nil
	case signature.IsIDX(head):
		return formatIDX, nil
	case signature.IsMAT(head):
		return formatMAT, nil
	case signature.IsParquet(head):
		return formatParquet, nil
	case bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return f.identifyZip()
	case isSafetensors(head) || extension == ".onnx" && !isText(head):
		if f.gzipped {
			return "", errors.New("this is a gzipped model, not data; to use it as a model, unpack it with gunzip")
		}
		return "", ErrModel
	}
	if err := foreign(head); err != nil {
		return "", err
	}
	switch text := decodedHead(head); {
	case jsonObject.Match(text) && !jsonColumns.Match(text):
		return formatJSONL, nil
	case jsonObject.Match(text) || jsonArray.Match(text):
		return "", errors.New(`this is JSON, but not an object on each line; save it so, as pandas' to_json(orient="records", lines=True) does, or as CSV`)
	case arff.Match(text) || extension == ".arff":
		return formatARFF, nil
	}
	if signature.IsLIBSVM(head) || extension == ".libsvm" || extension == ".svm" {
		return formatLIBSVM, nil
	}
	if format, ok := extensions[extension]; ok && !isText(head) {
		return format, nil // Its reader says what is wrong.
	}
	return formatCSV, nil
}

// isText allows for UTF-16, whose zero bytes come after a byte-order mark.
func isText(head []byte) bool {
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return true
	}
	return bytes.ContainsAny(head, "\r\n,;\t") && !slices.ContainsFunc(head, func(b byte) bool { return b < '\t' })
}

// isSafetensors looks for a header's length, then JSON.
func isSafetensors(head []byte) bool {
	return len(head) > 8 && binary.LittleEndian.Uint64(head) < 1<<27 && head[8] == '{'
}

func (f *file) identifyZip() (string, error) {
	size, err := f.makeSeekable()
	if err != nil {
		return "", err
	}
	archive, err := zip.NewReader(f.whole, size)
	if err != nil {
		return "", rawarray.ErrTruncated // A zip file's index is at its end.
	}
	has := func(suffix string) bool {
		return slices.ContainsFunc(archive.File, func(member *zip.File) bool { return strings.HasSuffix(member.Name, suffix) })
	}
	switch {
	case has("workbook.xml") || has("workbook.bin"):
		return formatXLSX, nil
	case has(".npy"):
		return formatNPZ, nil
	case has("data.pkl"):
		return "", errors.New("this is a PyTorch file, which holds pickled Python; save weights with safetensors.torch.save_file, or data with numpy.savez")
	case has("content.xml") && has("mimetype"):
		return "", errors.New("this is an OpenDocument file; save it as .xlsx or CSV")
	}
	f.member, err = onlyTable(archive)
	return formatZip, cmp.Or(err, ziplimit.Check(f.limit, archive, size))
}

// onlyTable passes over the notes and the hidden files that come with a download.
func onlyTable(archive *zip.Reader) (*zip.File, error) {
	members := slices.DeleteFunc(slices.Clone(archive.File), func(member *zip.File) bool {
		return member.FileInfo().IsDir() || slices.ContainsFunc(strings.Split(member.Name, "/"), isHidden)
	})
	tables := slices.DeleteFunc(slices.Clone(members), func(member *zip.File) bool { return !isTableName(member.Name) })
	if len(members) == 1 {
		tables = members
	}
	const encrypted = 1
	switch {
	case len(tables) != 1:
		var names []string
		for _, member := range members {
			names = append(names, member.Name)
		}
		return nil, fmt.Errorf("this is a zip archive with %s among its files (%s); unpack it and name one",
			plaintext.Counted(len(tables), "table"), message.QuoteList(names))
	case tables[0].Flags&encrypted != 0:
		return nil, errors.New("this zip archive has a password; unpack it and name the data file inside")
	}
	return tables[0], nil
}

const (
	unpack = "unpack it first, as only gzip and zip are read directly"
	export = "save the table as CSV or Parquet"
)

// signatures are the first bytes of files that people mistake for readable data.
var signatures = []struct{ start, what, wayOut string }{
	{"version https://git-lfs", "a Git LFS pointer, not the data", "fetch the real file with git lfs pull"},
	{"\xd0\xcf\x11\xe0", "an old Excel workbook (.xls), or one with a password",
		"save it as .xlsx without a password, or as CSV"},
	{"\x89HDF\r\n", "an HDF5 file", "save its arrays with numpy.savez, or in Octave with save -v7"},
	{"ARROW1\x00", "an Arrow or Feather file", export},
	{"SQLite format 3\x00", "an SQLite database", export},
	{"<stata_dta>", "a Stata file", export},
	{"$FL2", "an SPSS file", export}, {"$FL3", "an SPSS file", export},
	{strings.Repeat("\x00", 12) + "\xc2\xea\x81\x60", "a SAS data set", export},
	{"HEADER RECORD*******LIB", "a SAS transport file", export},
	{"Obj\x01", "an Avro file", export},
	{"RDX3\n", "an R workspace", export},
	{"X\n\x00\x00\x00", "an R object", export},
	{"\x80\x02", "a Python pickle", export}, {"\x80\x03", "a Python pickle", export},
	{"\x80\x04", "a Python pickle", export}, {"\x80\x05", "a Python pickle", export},
	{"%PDF-", "a PDF document", export},
	{"\x89PNG", "a picture", "save pictures as one array with numpy.save"},
	{"\xff\xd8\xff", "a picture", "save pictures as one array with numpy.save"},
	{"\x1f\x8b", "gzipped twice", "run gunzip on it once"},
	{"BZh91AY", "compressed with bzip2", unpack},
	{"\xfd7zXZ\x00", "compressed with xz", unpack},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", unpack},
	{"7z\xbc\xaf", "a 7z archive", unpack},
}

var (
	markup = regexp.MustCompile(`(?i)\A\x{FEFF}?\s*<(?:!doctype|!--|html[\s>]|head>|\?xml)`)
	arff   = regexp.MustCompile(`(?i)\A(?:\s*%.*\n)*\s*@relation\s`)

	jsonObject  = regexp.MustCompile(`\A\s*\{\s*"[^"]*"\s*:`)
	jsonArray   = regexp.MustCompile(`\A\s*\[\s*[\[{]`)
	jsonColumns = regexp.MustCompile(`\A\s*\{(?:[ \t\r]*\n|\s*"[^"]*"\s*:\s*\{\s*"\d+"\s*:)`) // indented, or pandas' default

	oldStata = regexp.MustCompile(`\A[\x66-\x73][\x01\x02]\x01\x00`)
)

// decodedHead follows a byte-order mark.
func decodedHead(head []byte) []byte {
	r, _ := textfile.Decode(bytes.NewReader(head), "")
	text, _ := io.ReadAll(r) // neither can fail
	return text
}

// foreign names a file of a kind that is not read, with the way out.
func foreign(head []byte) error {
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.start)) {
			return fmt.Errorf("this is %s; %s", s.what, s.wayOut)
		}
	}
	const tarMagicAt = 257
	switch {
	case markup.Match(head):
		return errors.New("this is a saved web page or XML, not the data; download the file itself (on GitHub, from its Raw button), or " + export)
	case oldStata.Match(head):
		return errors.New("this is a Stata file; " + export)
	case len(head) > tarMagicAt && head[tarMagicAt-1] == 0 && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")):
		return errors.New("this is a tar archive; unpack it and name the data file inside")
	}
	return nil
}
