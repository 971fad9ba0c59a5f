package source

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

// A folder holds one table in parts, as Spark, pandas and DuckDB write it. A part's
// folders that are named key=value are further columns.

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isHidden also covers _SUCCESS, _metadata and __MACOSX.
func isHidden(name string) bool {
	return (strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")) && !strings.Contains(name, "=")
}

func isTableName(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return slices.Contains([]string{".csv", ".tsv", ".data", ".parquet", ".pq", ".xlsx", ".json", ".jsonl", ".ndjson", ".arff"}, extension)
}

// Parts returns the files of a folder, in order of name. For anything else it returns that alone.
func Parts(path string) (names []string, _ error) {
	if !isFolder(path) {
		return []string{path}, nil
	}
	err := fs.WalkDir(os.DirFS(path), ".", func(inside string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || inside == ".":
			return err
		case entry.Name() == "_delta_log" || entry.Name() == ".hoodie":
			return errors.New("this is a Delta or Hudi table, whose folder also keeps rows that were replaced; save the table as plain Parquet")
		case entry.IsDir() && isHidden(entry.Name()):
			return fs.SkipDir
		}
		name := filepath.Join(path, inside)
		if info, err := os.Stat(name); err != nil || !info.IsDir() && info.Size() > 0 {
			if !isHidden(entry.Name()) && (isTableName(name) || strings.HasPrefix(entry.Name(), "part")) {
				names = append(names, name)
			}
		}
		return nil
	})
	if err == nil && names == nil {
		err = errors.New("this folder has no CSV, Parquet or other table in it; name one data file")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", plaintext.Terminal(path), err)
	}
	return names, nil
}

// folderValues returns the keys of the folders in a path, and their values.
func folderValues(path string) (keys []string, values map[string]string) {
	values = map[string]string{}
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		key, value, _ := strings.Cut(folder, "=")
		if key == folder || key == "" {
			continue
		}
		if key, value = unescaped(key), unescaped(value); value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL" {
			value = ""
		}
		keys, values[key] = append(keys, key), value
	}
	return keys, values
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// FolderKeys returns the keys that are columns when some files are read together: those whose
// values differ, and those that a model needs. Any other is only where the data happens to lie.
func FolderKeys(names []string, o Options) (columns []string) {
	var first map[string]string
	for i, name := range names {
		keys, values := folderValues(name)
		if i == 0 {
			first = values
		}
		for _, key := range append(keys, slices.Sorted(maps.Keys(first))...) {
			needed := o.Data.Expect != nil && slices.Contains(o.Data.Expect.Names, key) || slices.Contains(o.Targets, key)
			if (needed || values[key] != first[key]) && !slices.Contains(columns, key) {
				columns = append(columns, key)
			}
		}
	}
	return columns
}

// A filePart is a file, and the columns that its path adds.
type filePart struct {
	path         string
	keys, values []string
}

func newFilePart(path string, keys []string) filePart {
	p := filePart{path: path, keys: keys}
	_, values := folderValues(path)
	for _, key := range keys {
		p.values = append(p.values, values[key])
	}
	return p
}

// forFile returns the options without what they say of the path's columns.
func (p filePart) forFile(o Options) Options {
	isKey := func(name string) bool { return slices.Contains(p.keys, name) }
	for _, names := range []*[]string{&o.Data.Drop, &o.Data.Use, &o.Data.Keep} {
		*names = slices.DeleteFunc(slices.Clone(*names), isKey)
	}
	o.Data.Types, o.Data.DateLayouts = maps.Clone(o.Data.Types), maps.Clone(o.Data.DateLayouts)
	for _, key := range p.keys {
		delete(o.Data.Types, key)
		delete(o.Data.DateLayouts, key)
	}
	if e := o.Data.Expect; e != nil && p.keys != nil {
		own := *e
		own.Names = slices.DeleteFunc(slices.Clone(e.Names), isKey)
		o.Data.Expect = &own
	}
	return o
}

// complete adds the path's columns to rows that were read by forFile.
func (p filePart) complete(table *data.Table, o Options) (*data.Table, error) {
	t := tabular.Of(table)
	if p.keys == nil || t.IsArray() || t.IsSparse() {
		return table, nil
	}
	t, err := t.WithFolders(p.keys, p.values, infer.Options(o.Data))
	return (*data.Table)(t), err
}

// readFolder returns the rows of all parts as one table.
func readFolder(path string, o Options) (*Content, error) {
	names, err := Parts(path)
	if err != nil {
		return nil, err
	}
	keys, checkMemory := FolderKeys(names, o), limit.Limit(o.Memory).Watch()
	c := &Content{Name: plaintext.Terminal(path)}
	var parts []*tabular.Table
	for _, name := range names {
		part, err := readPart(newFilePart(name, keys), o)
		switch {
		case err != nil:
			return nil, err
		case !holdsTable(part.Format):
			return nil, part.errorf("this is a %s file, which cannot be part of a table; move it, or name one file", part.Format)
		}
		if err := checkMemory(); err != nil {
			return nil, c.errorf("%v", err)
		}
		c.Format, parts = part.Format, append(parts, tabular.Of(part.Table))
	}
	joined, err := tabular.Join(c.Name, parts)
	if err != nil {
		return nil, err
	}
	if c.Table = (*data.Table)(joined); len(names) > 1 {
		c.note(message.New("the folder's %d files are read as one table", len(names)))
	}
	return c, nil
}

func holdsTable(format string) bool {
	return slices.Contains([]string{formatCSV, formatParquet, formatXLSX, formatJSONL, formatARFF}, format)
}
