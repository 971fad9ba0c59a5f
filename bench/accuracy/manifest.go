package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mlp/mlp/data"
)

//go:embed tables.json
var defaultManifest []byte

// A table is an entry of the manifest: a CSV file to cross-validate on, or IDX
// files that bring their own test set.
type table struct {
	Name   string    `json:"name"`
	File   string    `json:"file"`
	Task   data.Task `json:"task"`
	Target int       `json:"target"` // the column, from 1
	Drop   []string  `json:"drop"`

	// For the peers alone: mlp works these out.
	Header    bool     `json:"header"`
	Separator string   `json:"separator"` // a comma
	Missing   []string `json:"missing"`

	Labels     string `json:"labels"`
	Test       string `json:"test"`
	TestLabels string `json:"test_labels"`
}

// readManifest returns the named tables, or all, with their files placed in dir.
func readManifest(path, dir string, names []string) (tables []table, err error) {
	text := defaultManifest
	if path != "" {
		if text, err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&tables); err != nil {
		return nil, fmt.Errorf("the manifest: %w", err)
	}
	var known []string
	for i := range tables {
		t := &tables[i]
		if t.Task != data.Classify && t.Task != data.Regress || t.Test == "" && t.Target < 1 {
			return nil, fmt.Errorf("the manifest's %q needs a task, classify or regress, and a target column from 1", t.Name)
		}
		for _, file := range []*string{&t.File, &t.Labels, &t.Test, &t.TestLabels} {
			if *file != "" {
				*file = filepath.Join(dir, *file)
			}
		}
		known = append(known, t.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no table %q; the choices are %q", name, known)
		}
	}
	return slices.DeleteFunc(tables, func(t table) bool { return len(names) > 0 && !slices.Contains(names, t.Name) }), nil
}
