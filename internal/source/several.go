package source

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

// Expand replaces each pattern with the files that it matches, in order of name. An
// argument that is itself a file is no pattern. A file may come only once.
func Expand(arguments []string) (names []string, _ error) {
	for _, argument := range arguments {
		if _, err := os.Lstat(argument); err == nil || !strings.ContainsAny(argument, "*?[") || strings.Contains(argument, "://") {
			names = append(names, argument)
			continue
		}
		matches := matching(argument)
		if len(matches) == 0 {
			return nil, fmt.Errorf("%s: no file has this name or matches it; check the path", plaintext.Terminal(argument))
		}
		names = append(names, matches...)
	}
	bySize := map[int64][]os.FileInfo{}
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			continue // reading it will say why
		}
		for _, other := range bySize[info.Size()] {
			if os.SameFile(info, other) {
				return nil, fmt.Errorf("%s: the file is given twice, so its rows would count twice; give it once", plaintext.Terminal(name))
			}
		}
		bySize[info.Size()] = append(bySize[info.Size()], info)
	}
	return names, nil
}

func matching(pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return nil
	}
	matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	return matches
}

// CheckChunks reports why a file cannot be trained on a chunk at a time.
func CheckChunks(name string) error {
	const why = "several files, --distributed and data beyond --memory need CSV, Parquet or xlsx files"
	info, err := os.Stat(name)
	if name == "-" || strings.HasPrefix(name, examplePrefix) || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return fmt.Errorf("%s: this is no file that can be read twice, and %s; save it as one", plaintext.Terminal(name), why)
	}
	f, err := openFile(name, nil)
	if err != nil {
		return err
	}
	defer f.close()
	if f.format != formatCSV && f.format != formatParquet && f.format != formatXLSX {
		return fmt.Errorf("%s: this is a %s file, but %s; convert it", f.name, f.format, why)
	}
	return nil
}

// Chunks yields a file's rows. It ends with an error, if there is one.
func Chunks(name string, o Options, notice func(...string)) iter.Seq2[*data.Table, error] {
	return func(yield func(*data.Table, error) bool) {
		err := CheckChunks(name)
		var s *Stream
		if err == nil {
			s, err = Open(name, o)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		defer s.Close()
		var subtotals []string // of the first chunk that has any
		for last := (*data.Table)(nil); ; {
			table, err := s.Next()
			if errors.Is(err, io.EOF) {
				notice(slices.Concat(s.Notices(), subtotals, totalsNotice(last))...)
				return
			}
			if subtotals == nil && err == nil {
				subtotals = tabular.Of(table).SubtotalNotices()
			}
			if last = table; !yield(table, err) || err != nil {
				return
			}
		}
	}
}

// totalsNotice warns of a last row that is called a total. A file that is read whole
// loses such a row if it adds up, which a chunk cannot show.
func totalsNotice(t *data.Table) []string {
	called := func(row int) bool {
		for column := 0; row >= 0 && column < t.Width(); column++ {
			if slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.ToLower(strings.Trim(t.Text(row, column), ": "))) {
				return true
			}
		}
		return false
	}
	if last := t.Rows() - 1; called(last) && !called(last-1) {
		return []string{tabular.Of(t).Place(last) + " may be a row of totals, but is read as data; if it is one, remove it"}
	}
	return nil
}
