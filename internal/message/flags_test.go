package message_test

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A flag may reach a message only as a Setting, which the library words as Go.
func TestNoTextOfTheLibraryHoldsAFlag(t *testing.T) {
	exempt := []string{
		"internal/cli", "cmd", "bench", "examples", "release", // commands
		"mpi", "internal/cluster/launcher.go", // name the launchers' own flags
		"report/report.go", // explains the command that a page quotes
	}
	flag, checked, module := regexp.MustCompile(`(^|[^\w-])--[a-z]`), 0, os.DirFS("../..")
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(exempt, name) || name != "." && entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || slices.Contains(exempt, name):
			return nil
		case name == "internal/message/setting.go":
			return nil
		}
		code, err := fs.ReadFile(module, name)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(name, -1, len(code)), code, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.STRING && flag.MatchString(text) && !strings.Contains(text, "curl") {
				t.Errorf("%s has %s", name, text)
			}
		}
		checked++
		return err
	})
	if err != nil || checked < 100 {
		t.Errorf("%d files were checked: %v", checked, err)
	}
}
