package playground

import (
	"fmt"
	"go/format"
	"reflect"
	"strings"

	"github.com/mlp/mlp"
)

const program = `package main

import (
	"context"
	"log"
	"os"

	%q
	%q
)

func main() {
	%s
	check(err)
	model, err := mlp.Fit(context.Background(), set, mlp.Config{
		%s
	})
	check(err)
	out, err := os.Create("model.mlp")
	check(err)
	check(model.Save(out))
	check(out.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
`

const readPoints = `file, err := os.Open(%q)
	check(err)
	table, err := csvfile.Read(file)
	check(err)
	set, err := table.Classes("3")`

// goCode returns a program that trains on a scene by a Config.
func goCode(s *scene, c mlp.Config) string {
	module := reflect.TypeOf(c).PkgPath()
	reader, load := module+"/format/csvfile", fmt.Sprintf(readPoints, s.Argument)
	if name, ok := strings.CutPrefix(s.Argument, "example:"); ok {
		reader, load = module+"/example", fmt.Sprintf("set, err := example.Load(%q, 0, %d)", name, c.Seed)
	}
	c.Threads = 0
	var fields []string
	for field, value := range reflect.ValueOf(c).Fields() {
		switch {
		case value.IsZero():
		case field.Name == "Batch" && c.Batch == mlp.FullBatch:
			fields = append(fields, "Batch: mlp.FullBatch,")
		case value.CanUint():
			fields = append(fields, fmt.Sprintf("%s: %d,", field.Name, value.Uint()))
		default:
			fields = append(fields, fmt.Sprintf("%s: %#v,", field.Name, value))
		}
	}
	code := fmt.Sprintf(program, module, reader, load, strings.Join(fields, "\n"))
	if tidy, err := format.Source([]byte(code)); err == nil {
		return string(tidy)
	}
	return code
}
