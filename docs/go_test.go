package docs_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/testfiles"
)

// Code that needs hardware, a database or a port is compiled, but not run.
var onlyCompiled = regexp.MustCompile(`\b(?:cuda|mpi|db)\.|Serve\(`)

// All the code becomes one program, with testdata/snippets, so that it is linked once.
func TestTheGoCodeOfEveryPageCompilesAndRuns(t *testing.T) {
	folder, overlay := standIns(t), map[string]string{}
	for _, page := range pages() {
		for _, b := range blocks(page, "go") {
			name := fmt.Sprintf("snippet%03d", len(overlay))
			source, err := asFunction(name, must(filepath.Abs(page)), b)
			if err != nil {
				t.Fatal(err)
			}
			source += fmt.Sprintf("\nfunc init() { add(%q, %d, %t, %s) }\n", page, b.line, !onlyCompiled.MatchString(b.code), name)
			file := filepath.Join(folder, name)
			must(0, os.WriteFile(file, []byte(source), 0o600))
			overlay[must(filepath.Abs("testdata/snippets/"+name+".go"))] = file
		}
	}
	must(os.ReadDir("testdata/snippets")) // so that go test's cache notices a change there
	list, program := filepath.Join(folder, "overlay.json"), filepath.Join(folder, "snippets.exe")
	must(0, os.WriteFile(list, must(json.Marshal(map[string]any{"Replace": overlay})), 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-overlay", list, "-o", program, "./testdata/snippets")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	runSnippets(t, program, folder)
	t.Run("on the real penguins", func(t *testing.T) {
		penguins := must(os.ReadFile(testfiles.Path(t, "tables/penguins.csv")))
		must(0, os.WriteFile(filepath.Join(folder, "penguins.csv"), penguins, 0o600))
		runSnippets(t, program, folder, "../README.md", "go.md")
	})
}

// runSnippets runs the code of the given pages, or of all.
func runSnippets(t *testing.T, program, folder string, pages ...string) {
	command := exec.CommandContext(t.Context(), program, pages...)
	command.Dir, command.Env = folder, append(os.Environ(), "GOMAXPROCS=1")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

// asFunction returns a Go file in which the named function does what a block does.
// A block is a whole program, types for other blocks, or statements. The last two may leave
// out imports and error checks.
func asFunction(name, page string, b block) (string, error) {
	place := fmt.Sprintf("//line %s:%d\n", page, b.line)
	if strings.HasPrefix(b.code, "package main") {
		return place + strings.Replace(b.code, "func main()", "func "+name+"()", 1), nil
	}
	importLine := regexp.MustCompile(`(?m)^import (".*")`)
	var imports []string
	for _, line := range importLine.FindAllStringSubmatch(b.code, -1) {
		imports = append(imports, line[1])
	}
	const start = "package main\n"
	source := start + "func " + name + "() {\n" + place + importLine.ReplaceAllString(b.code, "") + "}\n"
	if strings.HasPrefix(b.code, "type ") {
		source = start + "func " + name + "() {}\n" + place + b.code
	}
	file, err := parser.ParseFile(token.NewFileSet(), page, source, parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}
	imports = slices.Compact(slices.Sorted(slices.Values(append(imports, impliedImports(file)...))))
	return start + "import (" + strings.Join(imports, ";") + ")\n" + withChecks(source, file)[len(start):], nil
}

func impliedImports(file *ast.File) (imports []string) {
	known := strings.Fields("bytes context database/sql errors fmt io iter log log/slog net net/http os strings time")
	for _, line := range regexp.MustCompile(`(?m)^(\S+):`).FindAllStringSubmatch(read("../api/go.txt"), -1) {
		known = append(known, "github.com/mlp/"+line[1])
	}
	ast.Inspect(file, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if at := slices.IndexFunc(known, func(p string) bool { return path.Base(p) == identifier(selector.X) }); at >= 0 {
				imports = append(imports, `"`+known[at]+`"`)
			}
		}
		return true
	})
	return imports
}

func identifier(e ast.Expr) string {
	if name, ok := e.(*ast.Ident); ok && name.Name != "_" {
		return name.Name
	}
	return ""
}

// withChecks passes every variable to check, as soon as it is assigned.
func withChecks(source string, file *ast.File) string {
	type insertion struct {
		after     token.Pos
		variables []ast.Expr
	}
	var all []insertion
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.RangeStmt:
			all = append(all, insertion{n.Body.Lbrace + 1, []ast.Expr{n.Key, n.Value}})
		case *ast.BlockStmt:
			for _, statement := range n.List {
				if assignment, ok := statement.(*ast.AssignStmt); ok {
					all = append(all, insertion{assignment.End(), assignment.Lhs})
				}
			}
		}
		return true
	})
	slices.SortFunc(all, func(a, b insertion) int { return cmp.Compare(b.after, a.after) })
	for _, i := range all {
		at, calls := int(i.after-file.FileStart), ""
		for _, variable := range i.variables {
			if name := identifier(variable); name != "" {
				calls += "; check(" + name + ");"
			}
		}
		source = source[:at] + calls + source[at:]
	}
	return source
}
