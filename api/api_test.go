// Package api_test holds the public packages to go.txt. The tests of internal/cli
// and of serve do the same with flags.txt and routes.txt.
package api_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/testapi"
)

var update = flag.Bool("update", false, "record additions in go.txt")

const modulePath = "github.com/mlp/mlp"

func TestThePackagesKeepTheirPromises(t *testing.T) {
	var public []string
	for _, line := range goList(t, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}|{{.Dir}}{{end}}`, modulePath+"/...") {
		if path, folder, _ := strings.Cut(line, "|"); !strings.Contains(path+"/", "/internal/") {
			public = append(public, path)
			_, _ = os.ReadDir(folder) // so that go test's cache notices a change there
		}
	}
	compiled := map[string]string{}
	for _, line := range goList(t, append([]string{"-export", "-f", "{{.ImportPath}}|{{.Export}}"}, public...)...) {
		path, file, _ := strings.Cut(line, "|")
		compiled[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	var present []string
	for _, path := range public {
		p, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		l := listing{p: p}
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) {
				l.object(p.Scope().Lookup(name))
			}
		}
		present = append(present, l.lines...)
	}
	testapi.Check(t, "go.txt", present, *update)
}

func goList(t *testing.T, args ...string) []string {
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' })
}

// A listing has a line for each promise of a package.
type listing struct {
	p     *types.Package
	lines []string
}

func (l *listing) addf(format string, args ...any) {
	l.lines = append(l.lines, "mlp"+strings.TrimPrefix(l.p.Path(), modulePath)+": "+fmt.Sprintf(format, args...))
}

func (l *listing) object(o types.Object) {
	switch o := o.(type) {
	case *types.Const:
		l.addf("const %s %s = %s", o.Name(), l.text(o.Type()), o.Val().ExactString())
	case *types.Var:
		l.addf("var %s %s", o.Name(), l.text(o.Type()))
	case *types.Func:
		l.addf("func %s%s%s", o.Name(), l.parameters(o.Signature().TypeParams()), l.signature(o.Type()))
	case *types.TypeName:
		l.members(o.Name(), types.Unalias(o.Type()))
	}
}

func (l *listing) members(name string, t types.Type) {
	declared := name
	if named, ok := t.(*types.Named); ok {
		declared += l.parameters(named.TypeParams())
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		l.addf("type %s struct", declared)
		l.fields(name, fields)
	} else { // An interface is one line, since a further method breaks what implements it.
		l.addf("type %s %s", declared, l.text(t.Underlying()))
	}
	ofValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		receiver := name
		if ofValue.Lookup(l.p, method.Obj().Name()) == nil {
			receiver = "*" + name
		}
		if method.Obj().Exported() {
			l.addf("type %s, method (%s) %s%s", name, receiver, method.Obj().Name(), l.signature(method.Type()))
		}
	}
}

func (l *listing) fields(name string, s *types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		if field.Exported() {
			l.addf("type %s, field %s", name, strings.TrimSpace(field.Name()+" "+l.text(field.Type())+" "+s.Tag(i)))
		} else if promoted, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			l.fields(name, promoted)
		}
	}
}

func (l *listing) parameters(list *types.TypeParamList) string {
	var all []string
	for p := range list.TypeParams() {
		all = append(all, p.Obj().Name()+" "+l.text(p.Constraint()))
	}
	if all == nil {
		return ""
	}
	return "[" + strings.Join(all, ", ") + "]"
}

func (l *listing) signature(t types.Type) string { return strings.TrimPrefix(l.text(t), "func") }

func (l *listing) text(t types.Type) string {
	return types.TypeString(nameless(t), func(p *types.Package) string {
		if p == l.p {
			return ""
		}
		return p.Name()
	})
}

// nameless drops the names of parameters and results, which may change.
func nameless(t types.Type) types.Type {
	if i, ok := t.(*types.Interface); ok && i.IsMethodSet() && i.NumMethods() > 0 {
		var methods []*types.Func
		for m := range i.Methods() {
			methods = append(methods, types.NewFunc(token.NoPos, m.Pkg(), m.Name(), nameless(m.Type()).(*types.Signature)))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	}
	s, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	strip := func(tuple *types.Tuple) *types.Tuple {
		var all []*types.Var
		for v := range tuple.Variables() {
			all = append(all, types.NewParam(token.NoPos, nil, "", nameless(v.Type())))
		}
		return types.NewTuple(all...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(s.Params()), strip(s.Results()), s.Variadic())
}
