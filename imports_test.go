package mlp_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/mlp/mlp"

// importGraph returns the imports of some packages, and of all that they link outside
// the standard library. Our own packages are named "mlp/…".
func importGraph(t *testing.T, pattern string) map[string][]string {
	t.Helper()
	const format = `{{if not .Standard}}{{.ImportPath}} {{join .Imports " "}}{{"\n"}}{{end}}`
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-e", "-deps", "-f", format, pattern).Output()
	if err != nil {
		t.Fatal(err)
	}
	graph := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(listing), modulePath, "mlp")) {
		if fields := strings.Fields(line); len(fields) > 0 {
			graph[fields[0]] = fields[1:]
		}
	}
	if len(graph["mlp"]) == 0 {
		t.Fatalf("go list does not show the library:\n%s", listing)
	}
	return graph
}

// inAny reports whether a package matches a pattern, or lies below one that does.
func inAny(name string, patterns ...string) bool {
	for ; name != "."; name = path.Dir(name) {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return sure(path.Match(pattern, name)) }) {
			return true
		}
	}
	return false
}

func TestAProgramThatImportsOnlyTheLibraryLinksLittleElse(t *testing.T) {
	// gonum, for L-BFGS, brings intsets.
	allowed := []string{"mlp/data", "mlp/metrics", "mlp/internal", "golang.org/x/sys/cpu", "github.com/rivo/uniseg", "gonum.org/v1/gonum", "golang.org/x/tools/container/intsets"}
	for name, imports := range importGraph(t, ".") {
		if name != "mlp" && !inAny(name, allowed...) {
			t.Errorf("it links %s", name)
		}
		for _, imported := range imports {
			if inAny(imported, "C", "net", "os/exec", "plugin", "testing") {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

func TestPackagesImportOnlyWhatLiesBelowThem(t *testing.T) {
	// Of our own packages, these may import only the ones listed.
	mayImport := map[string][]string{
		"mlp/internal/notation": {},
		"mlp/internal/infer":    {"mlp/internal/notation", "mlp/internal/plaintext"},
		"mlp/internal/tabular":  {"mlp/internal/infer", "mlp/internal/notation", "mlp/internal/plaintext"},
		"mlp/internal/govalue":  {"mlp/internal/tabular"},
		"mlp/data":              {"mlp/internal/govalue", "mlp/internal/infer", "mlp/internal/notation", "mlp/internal/plaintext", "mlp/internal/tabular"},
		"mlp/internal/scan":     {"mlp/data", "mlp/internal/cluster", "mlp/internal/encode", "mlp/internal/infer", "mlp/internal/limit", "mlp/internal/notation", "mlp/internal/plaintext", "mlp/internal/tabular"},
		"mlp/metrics":           {"mlp/internal/plaintext", "mlp/internal/ranking"},
		"mlp/format":            {"mlp/data", "mlp/internal/textfile", "mlp/internal/notation", "mlp/internal/infer", "mlp/internal/tabular", "mlp/internal/limit", "mlp/internal/rawarray", "mlp/internal/signature", "mlp/internal/plaintext"},
		"mlp/internal/summary":  {"mlp/data", "mlp/internal/encode", "mlp/internal/tabular"},
		"mlp/internal/interval": {"mlp/internal/summary"},
		"mlp/internal/shapley":  {"mlp/internal/model", "mlp/internal/summary"},
		"mlp/internal/ref":      {"mlp/internal/engine"},
		"mlp/internal/kernel":   {"mlp/internal/engine"},
		"mlp/internal/cpu":      {"mlp/internal/engine", "mlp/internal/kernel", "mlp/internal/team"},
		"mlp/internal/cluster":  {"mlp/internal/engine"},
		"mlp/internal/model":    {"mlp/data", "mlp/internal/govalue", "mlp/internal/interval", "mlp/internal/summary", "mlp/metrics", "mlp/internal/cpu", "mlp/internal/encode", "mlp/internal/engine", "mlp/internal/kernel", "mlp/internal/ranking", "mlp/internal/ref", "mlp/internal/safetensors", "mlp/internal/tabular"},
		"mlp/internal/judge":    {"mlp/data", "mlp/metrics", "mlp/internal/engine", "mlp/internal/model", "mlp/internal/ranking"},
		"mlp/internal/rows":     {"mlp/data", "mlp/internal/plaintext", "mlp/internal/infer", "mlp/internal/cluster", "mlp/internal/encode", "mlp/internal/engine", "mlp/internal/scan", "mlp/internal/tabular"},
		"mlp/internal/train":    {"mlp/data", "mlp/internal/cluster", "mlp/internal/engine", "mlp/internal/model", "mlp/internal/ref", "mlp/internal/rows", "mlp/internal/safetensors"},
		"mlp/internal/encode":   {"mlp/data", "mlp/internal/kernel", "mlp/internal/govalue", "mlp/internal/infer", "mlp/internal/notation", "mlp/internal/tabular", "mlp/internal/limit", "mlp/internal/plaintext"},
	}
	// And these may be imported only by the ones listed.
	onlyFor := map[string][]string{
		"C":                            {},
		"mlp/internal/test*":           {"mlp/internal/test*"},
		"mlp/internal/cli":             {"mlp/cmd", "mlp/internal/cli"},
		"github.com/spf13":             {"mlp/internal/cli"},
		"github.com/ebitengine/purego": {"mlp/cuda", "mlp/mpi"}, // it makes a binary dynamic
	}
	for name, imports := range importGraph(t, "./...") {
		for _, imported := range imports {
			for importer, allowed := range mayImport {
				if inAny(name, importer) && inAny(imported, "mlp") && !inAny(imported, append(allowed, "mlp/internal/message")...) {
					t.Errorf("%s imports %s, but of our packages may import only %v", name, imported, allowed)
				}
			}
			for guarded, allowed := range onlyFor {
				if inAny(name, "mlp") && inAny(imported, guarded) && !inAny(name, allowed...) {
					t.Errorf("%s imports %s, which is only for %v", name, imported, allowed)
				}
			}
		}
	}
}
