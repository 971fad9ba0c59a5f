package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/rawarray"
)

const (
	headBytes     = 4096
	standardInput = "standard input"
)

// A file is an opened path or standard input, decompressed, of a known format.
type file struct {
	*bufio.Reader
	name    string // for messages
	format  string
	gzipped bool
	limit   limit.Limit

	disk        *os.File // nil for standard input
	whole       *io.SectionReader
	member      *zip.File // of an archive, that is read
	temporaries []*os.File
}

func openFile(argument string, o Options) (*file, error) {
	f := &file{name: plaintext.Terminal(argument), limit: limit.Limit(o.Memory)}
	var err error
	if argument == "-" {
		f.name = standardInput
		err = f.start(cmp.Or[io.Reader](o.Stdin, os.Stdin), "")
	} else if err = f.openPath(argument); err == nil {
		err = f.start(f.disk, argument)
	}
	if err != nil {
		f.close()
		return nil, f.wrap(err)
	}
	return f, nil
}

func (f *file) openPath(path string) (err error) {
	f.disk, err = os.Open(path)
	var cause *fs.PathError
	switch {
	case err != nil && strings.Contains(path, "://"):
		return errors.New("this is an address, not a file; download it first, or pipe it in and give - as the data")
	case err != nil && len(matching(path)) > 0:
		return errors.New("this is a pattern, but only one file is read here; name one, or join them first")
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; check the path", fs.ErrNotExist)
	case errors.As(err, &cause):
		return cause.Err
	case err != nil:
		return err
	}
	info, err := f.disk.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("this is a folder; name one data file in it")
	case info.Mode().IsRegular():
		f.whole = io.NewSectionReader(f.disk, 0, info.Size())
	}
	return nil
}

// start looks through gzip and zip, and tells the format.
func (f *file) start(r io.Reader, path string) error {
	head, err := f.buffer(r)
	if f.gzipped = bytes.HasPrefix(head, []byte("\x1f\x8b")); f.gzipped && err == nil {
		if r, err = f.limit.Gunzip(f.Reader, f.whole); err != nil {
			return explainGzip(err)
		}
		f.whole, path = nil, strings.TrimSuffix(path, ".gz")
		head, err = f.buffer(gzipErrors{r})
	}
	if err != nil {
		return err
	}
	nested := f.member != nil
	if f.format, err = f.identify(head, path); err != nil || f.format != formatZip {
		return err
	} else if nested {
		return errors.New("this is a zip archive inside another; unpack it and name the data file inside")
	}
	content, err := f.member.Open()
	if err != nil {
		return fmt.Errorf("%w; unpack the archive and name the data file inside", err)
	}
	f.whole = nil
	return f.start(gzipErrors{content}, f.member.Name)
}

func (f *file) buffer(r io.Reader) (head []byte, err error) {
	f.Reader = bufio.NewReaderSize(r, 1<<16)
	if head, err = f.Peek(headBytes); errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// gzipErrors keeps a reader from taking a cut in the compressed stream for the end of the data.
type gzipErrors struct{ io.Reader }

func (g gzipErrors) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	return n, explainGzip(err)
}

func explainGzip(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return rawarray.ErrTruncated
	case errors.Is(err, gzip.ErrChecksum) || errors.Is(err, zip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) ||
		errors.As(err, new(flate.CorruptInputError)):
		return rawarray.Damaged("%v", err)
	}
	return err
}

// limited returns the content for the reader of a format.
func (f *file) limited() limit.File {
	return limit.File{Reader: f.Reader, ReaderAt: f.whole, Limit: f.limit}
}

// makeSeekable sets f.whole, for formats that keep their index at the end, and returns
// its size. A stream is first copied to a temporary file.
func (f *file) makeSeekable() (size int64, err error) {
	if f.whole != nil {
		return f.whole.Size(), nil
	}
	temporary, err := os.CreateTemp("", "mlp-*")
	if err != nil {
		return 0, fmt.Errorf("%w; give the path of an uncompressed file, which needs no temporary copy", err)
	}
	_ = os.Remove(temporary.Name()) // Gone even if the process is killed. Windows refuses until close.
	size, err = io.Copy(temporary, f.Reader)
	f.temporaries, f.whole = append(f.temporaries, temporary), io.NewSectionReader(temporary, 0, size)
	return size, err
}

// close ignores errors: nothing that is kept was written.
func (f *file) close() {
	if f.disk != nil {
		_ = f.disk.Close()
	}
	for _, temporary := range f.temporaries {
		_ = temporary.Close()
		_ = os.Remove(temporary.Name())
	}
}

func (f *file) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.name, err)
}

// shareRead returns how far the reading has come through a file on disk, or else 0.
func (f *file) shareRead() float64 {
	at, cannotSeek := f.disk.Seek(0, io.SeekCurrent)
	info, err := f.disk.Stat()
	if cannotSeek != nil || err != nil || info.Size() == 0 {
		return 0
	}
	return float64(at) / float64(info.Size())
}
