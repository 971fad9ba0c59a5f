package playground

import (
	"fmt"
	"go/format"
	"reflect"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/message"
)

const program = `package main

import (
	"context"
	"log"
	"os"

	%q
	%s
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
	table, err := csvfile.Read(file, csvfile.With(data.Options{Use: %#v}))
	check(err)
	set, err := table.Classes("3")`

// equivalent returns the Config for the command and the code. If that does not train
// the model on show, caveat says why.
func (r *run) equivalent() (c mlp.Config, caveat string) {
	c = r.config
	for field, value := range reflect.ValueOf(r.used).Fields() {
		if value.IsZero() { // a setting that yielded to another, which the command would refuse
			reflect.ValueOf(&c).Elem().FieldByIndex(field.Index).SetZero()
		}
	}
	c.Epochs = r.used.Epochs
	switch {
	case r.edited:
		return c, "The download has the weights that you typed. The command and the code start afresh, without them."
	case r.stop == stopDiverged:
		return c, "The download is the model from before the run diverged. The command and the code diverge too, and write none."
	case r.epoch == 0:
		return c, "The download is not trained yet. The command and the code give the model that Run ends with."
	case r.stop != "":
	case r.used.Schedule != mlp.ScheduleConstant || c.Reserve > 0 || c.Fade:
		return c, "This recipe plans its rate over all the epochs, so the command and the code give the model that Run ends with, " +
			"and the download is not that yet."
	default:
		c.Epochs = r.epoch
	}
	return c, r.misreading
}

// dataArguments are what the command needs to read the scene's training rows.
func (s *scene) dataArguments() []string {
	if s.Argument == pointsName {
		return []string{pointsName, "--" + message.Use.Flag, strings.Join(bothInputs, ",")}
	}
	return []string{s.Argument}
}

// goCode returns a program that trains on a scene by a Config.
func goCode(s *scene, c mlp.Config) string {
	module := reflect.TypeOf(c).PkgPath()
	reader, load := fmt.Sprintf("%q\n%q", module+"/data", module+"/format/csvfile"), fmt.Sprintf(readPoints, s.Argument, bothInputs)
	if name, ok := strings.CutPrefix(s.Argument, "example:"); ok {
		reader, load = strconv.Quote(module+"/example"), fmt.Sprintf("set, err := example.Load(%q, 0, %d)", name, c.Seed)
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
