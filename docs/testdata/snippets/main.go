// Command snippets runs the Go code of the manual, which the test adds to this package.
package main

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
)

// What the code in a page may take as given.
var (
	ctx        context.Context
	err        error
	file, f    io.Reader // penguins.csv
	penguins   []Penguin // of the Go guide
	db         *sql.DB
	table      *data.Table
	set, first *data.Set
	batches    chan *data.Set
	config     mlp.Config
	model      *mlp.Model
	r          io.Reader // a model, or in the page on checkpoints one of those
	w          io.Writer
	mux        *http.ServeMux
	seed       uint64
	token      = "secret"
	names      []string
)

type snippet struct {
	page string
	line int
	code func()
}

var snippets []snippet

func add(page string, line int, run bool, code func()) {
	if chosen := os.Args[1:]; run && (len(chosen) == 0 || slices.Contains(chosen, page)) {
		snippets = append(snippets, snippet{page, line, code})
	}
}

func main() {
	if len(snippets) == 0 {
		panic("there is no code to run")
	}
	for _, s := range snippets {
		fmt.Printf("%s:%d\n", s.page, s.line)
		var cancel func()
		ctx, cancel = context.WithCancel(context.Background())
		prepare(s.page)
		s.code()
		cancel()
	}
}

func prepare(page string) {
	text := must(os.ReadFile("penguins.csv"))
	file, f, w, mux = bytes.NewReader(text), bytes.NewReader(text), io.Discard, http.NewServeMux()
	table = must(csvfile.Read(bytes.NewReader(text)))
	if page == "go.md" { // whose model is that of its structs
		penguins = asPenguins(table)
		table = must(data.FromStructs(penguins, data.Options{}))
	}
	set, config = must(table.Classes("species")), mlp.Config{Epochs: 2}
	first, batches = set, make(chan *data.Set, 1)
	batches <- set
	close(batches)

	var saved bytes.Buffer
	model, r = must(mlp.Fit(ctx, set, config)), &saved
	check(model.Save(&saved))
	for _, name := range []string{"churn.mlp", "penguins.mlp"} {
		check(os.WriteFile(name, saved.Bytes(), 0o600))
	}
	if page == "checkpoints.md" {
		trainer := must(mlp.NewTrainer(set, config))
		defer trainer.Close()
		saved.Reset()
		check(trainer.Checkpoint(&saved))
	}
}

func asPenguins(table *data.Table) []Penguin {
	all := make([]Penguin, table.Rows())
	for row := range all {
		cell := func(column string) string { return table.Text(row, must(table.Find(column))) }
		all[row] = Penguin{
			Species: cell("species"), Island: cell("island"), Year: must(strconv.Atoi(cell("year"))),
			Sex: sql.NullString{String: cell("sex"), Valid: cell("sex") != "NA"},
		}
		if mass, err := strconv.ParseFloat(cell("body_mass_g"), 64); err == nil {
			all[row].Mass = &mass
		}
	}
	return all
}

// check panics at an error, and is a use of any other value.
func check(value any) {
	if err, ok := value.(error); ok {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
