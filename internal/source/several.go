package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
)

// Expand replaces each pattern with the files that it matches, in order of name. An
// argument that is itself a file is no pattern. A file may come only once.
func Expand(arguments []string) (names []string, _ error) {
	for _, argument := range arguments {
		if _, err := os.Lstat(argument); err == nil || !strings.ContainsAny(argument, "*?[") ||
			strings.Contains(argument, "://") {
			names = append(names, argument)
			continue
		}
		matches := matching(argument)
		if len(matches) == 0 {
			return nil, fmt.Errorf("%s: no file has this name or matches it; check the path",
				plaintext.Terminal(argument))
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
				return nil, fmt.Errorf("%s: the file is given twice, so its rows would count twice; give it once",
					plaintext.Terminal(name))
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

// ErrArraysAlone refuses the settings for arrays where files are scanned.
var ErrArraysAlone = message.New("%v, %v and %v are for one file of arrays, in one process", message.Labels, message.X,
	message.Y).
	Advise("with several files or %v, keep the target in a column", message.Distributed)

// CheckChunks reports why a file cannot be trained on a chunk at a time.
func CheckChunks(name string, o Options) error {
	why := message.New("several files, %v and data beyond %v need CSV, Parquet, xlsx, JSON lines, ARFF or LIBSVM files", message.Distributed,
		message.FileMemory)
	info, err := os.Stat(name)
	if name == "-" || strings.HasPrefix(name, examplePrefix) ||
		err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return message.New("this is no file that can be read twice, and %v; save it as one", why).
			In(plaintext.Terminal(name))
	}
	if isFolder(name) {
		return nil // its parts are checked as they are read
	}
	f, err := openFile(name, o)
	if err != nil {
		return err
	}
	defer f.close()
	if f.format == formatLIBSVM {
		return checkSparseChunks(f.name, o)
	}
	if !holdsTable(f.format) {
		return message.New("this is a %s file, but %v; convert it", f.format, why).In(f.name)
	}
	return nil
}
