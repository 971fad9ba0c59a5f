package cli

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"
)

// An output is a place for a result, which has been checked but not yet touched.
type output struct {
	app  *app
	name string // as the user gave it
	// file is the regular file to replace, with links followed. It is "" for standard
	// output, a pipe or a device, which are written in place.
	file     string
	old      fs.FileInfo // nil if nothing is there
	isStdout bool
	spare    string // where the last write is, if it could not replace the file
}

// newOutput refuses a place that cannot be written or that is one of the inputs.
// Call it before the work, so that none is wasted. "-" is standard output.
func (a *app) newOutput(name string, inputs ...string) (*output, error) {
	return a.newOutputFor("-o", name, inputs...)
}

// newOutputFor is newOutput for the place that another flag names.
func (a *app) newOutputFor(flag, name string, inputs ...string) (*output, error) {
	o := &output{app: a, name: name}
	stdout := statOf(a.stdout)
	if o.old, _ = os.Stat(name); name == "-" || name == "/dev/stdout" || !isRegular(o.old) && os.SameFile(o.old, stdout) && !isNull(o.old) {
		o.name, o.old, o.isStdout = "standard output", stdout, true
	}
	for _, input := range inputs {
		info, _ := os.Stat(input)
		if input == "-" {
			info = statOf(a.stdin)
		}
		if isRegular(info) && os.SameFile(info, o.old) {
			return nil, usagef("%s is the same file as the input %s, which would be lost; give another name with %s", o.name, input, flag)
		}
	}
	if err := o.check(); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w; give another place with %s", o.name, cause(err), flag)
	}
	return o, nil
}

// newBinaryOutput is newOutput for a command that also prints a report or JSON.
func (a *app) newBinaryOutput(name string, inputs ...string) (*output, error) {
	o, err := a.newOutput(name, inputs...)
	switch {
	case err != nil || !o.isStdout:
		return o, err
	case a.json:
		return nil, usagef("--json and -o %s both need standard output; give -o a file", name)
	case isTerminal(a.stdout):
		return nil, usagef("the output is not text for a terminal; give -o a file, or redirect it")
	}
	return o, nil
}

// hasExtension reports whether a name ends in one of a list of extensions.
func hasExtension(name, list string) bool {
	return slices.Contains(strings.Fields(list), strings.ToLower(filepath.Ext(name)))
}

// newModelOutput also refuses the name of another kind of file, which a slip could replace.
func (a *app) newModelOutput(name string, inputs ...string) (*output, error) {
	o, err := a.newBinaryOutput(name, inputs...)
	if err == nil && hasExtension(name, ".csv .tsv .txt .xlsx .parquet .gz .npy .npz .mat .json .onnx .png .svg .html") {
		return nil, usagef("-o names the model, which would not open as %q; end the name in .mlp, and see mlp export for other formats", name)
	}
	return o, err
}

func (o *output) check() error {
	switch {
	case o.isStdout:
		return nil
	case o.old != nil && o.old.IsDir(), strings.HasSuffix(filepath.ToSlash(o.name), "/"):
		return errors.New("it is a directory")
	case o.old != nil && (!isRegular(o.old) || o.name == "/dev/stderr" || filepath.Dir(o.name) == "/dev/fd"):
		return nil
	case o.old != nil: // renaming over a read-only file would succeed
		f, err := os.OpenFile(o.name, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_ = f.Close() // nothing was written
	}
	var err error
	if o.file, err = followLinks(o.name); err != nil {
		return err
	}
	f, err := o.temporary()
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no directory %s", filepath.Dir(o.file))
	}
	if err == nil {
		o.discard(f)
	}
	return err
}

// followLinks returns the file that a name leads to, which need not exist yet.
func followLinks(name string) (string, error) {
	for range 40 {
		info, err := os.Lstat(name)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode()&fs.ModeSymlink == 0 {
			return name, nil
		}
		target, err := os.Readlink(name)
		if err != nil {
			return "", err
		}
		if dir, _ := filepath.Split(name); !filepath.IsAbs(target) {
			target = dir + target // not cleaned: a .. may follow a link
		}
		name = target
	}
	return "", errors.New("its links go round in a circle")
}

// temporaryPrefix returns how the names of this output's temporary files start.
func (o *output) temporaryPrefix() (dir, prefix string) {
	dir, name := filepath.Split(o.file)
	return dir, fmt.Sprintf(".mlp-%08x-", crc32.ChecksumIEEE([]byte(name)))
}

// removeLeftovers removes the temporary files of runs that were killed while writing this output.
func (o *output) removeLeftovers() {
	dir, prefix := o.temporaryPrefix()
	files, _ := os.ReadDir(dir + ".") // if they stay, they only take room
	for _, file := range files {
		if o.file != "" && strings.HasPrefix(file.Name(), prefix) {
			_ = os.Remove(dir + file.Name())
		}
	}
}

func (o *output) temporary() (*os.File, error) {
	dir, prefix := o.temporaryPrefix()
	name, mode := dir+prefix+rand.Text()[:10]+".tmp", fs.FileMode(0o666)
	if o.old != nil {
		mode = o.old.Mode().Perm()
	}
	o.app.unfinished.Store(name, nil)
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func (o *output) discard(f *os.File) {
	_ = f.Close()
	_ = os.Remove(f.Name())
	o.app.unfinished.Delete(f.Name())
}

func (a *app) removeUnfinished() {
	for name := range a.unfinished.Range {
		_ = os.Remove(name.(string)) // the process is ending, and can do no more
	}
}

// write stores what fill writes. A regular file keeps its old content unless all goes well.
func (o *output) write(fill func(io.Writer) error) error {
	if o.isStdout {
		return o.stream(o.app.stdout, fill)
	}
	if o.file == "" {
		f, err := os.OpenFile(o.name, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return o.failed(err)
		}
		return cmp.Or(o.stream(f, fill), o.failed(f.Close()))
	}
	f, err := o.temporary()
	if err != nil {
		return o.failed(err)
	}
	finished := false
	defer func() {
		if !finished {
			o.discard(f)
		}
	}()
	if err := o.stream(f, fill); err != nil {
		return err
	}
	if o.old != nil {
		_ = f.Chmod(o.old.Mode().Perm()) // undoes the umask, where the file system has modes
	}
	if err := cmp.Or(f.Sync(), f.Close()); err != nil {
		return o.failed(err)
	}
	o.app.unfinished.Delete(f.Name())
	finished = true
	return o.replaceWith(f.Name())
}

// replaceWith renames a finished file to the output's name. If that fails, as it does on Windows
// while another program has the old one open, it keeps the file under a name that it tells.
func (o *output) replaceWith(finished string) error {
	err := os.Rename(finished, o.file)
	for wait := 10 * time.Millisecond; err != nil && runtime.GOOS == "windows" && wait < time.Second; wait *= 2 {
		time.Sleep(wait) // a virus scanner holds a new file for a moment
		err = os.Rename(finished, o.file)
	}
	if o.spare != "" {
		_ = os.Remove(o.spare) // it is out of date, and only takes room
	}
	if o.spare = ""; err == nil {
		return nil
	}
	extension := filepath.Ext(o.file)
	o.spare = strings.TrimSuffix(o.file, extension) + "-" + rand.Text()[:6] + extension
	if os.Rename(finished, o.spare) != nil {
		o.spare = finished
	}
	return fmt.Errorf("cannot replace %s: %w; the new file is kept as %s; close any program that has the old one open, and rename it",
		o.name, cause(err), o.spare)
}

func (o *output) stream(w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 1<<16)
	err := fill(buffer)
	return cmp.Or(o.failed(buffer.Flush()), err) // Flush repeats the error of any write
}

func (o *output) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", o.name, cause(err))
}

// cause drops the operation and the path from an error of the file system.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// statOf returns nil unless the stream is an open file.
func statOf(stream any) fs.FileInfo {
	f, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := f.Stat()
	return info
}

func isRegular(info fs.FileInfo) bool { return info != nil && info.Mode().IsRegular() }

func isNull(info fs.FileInfo) bool {
	null, _ := os.Stat(os.DevNull)
	return os.SameFile(info, null)
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
