package docs_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
)

var (
	// An mlp command may come after a variable or a launcher, and ends at what the shell would take.
	mlpCommand = regexp.MustCompile(`^(?:\w+=\S+ |(?:mpirun|srun) .*?|go run \./cmd/|\S+ .*\| )?mlp ((?:'[^']*'|"[^"]*"|[^#&|<>)'"])*)`)
	// These need hardware, a port or minutes, so only their flags are checked.
	notRun = regexp.MustCompile(`^(?:serve|playground|tune) |--device|--distributed`)
	// The reader's own files, for which there is no stand-in. A command may stop at one, having passed its flags.
	readersOwn = regexp.MustCompile(`^mlp: .*(?:\.(?:mat|npz|npy|xlsx|parquet|onnx|safetensors|json|gz)|\*\S*)"?:? .*(?:does not exist|no file)`)
)

func TestTheCommandsOfEveryPageWork(t *testing.T) {
	ran := 0
	for _, page := range pages() {
		folder := standIns(t)
		standInModels(t, folder)
		for _, arguments := range []string{"sales.csv -o candidate.mlp", "houses.csv --target units --holdout 0.4 -o price.mlp"} {
			must(run(t.Context(), folder, strings.Fields("mlp train --epochs 2 "+arguments)))
		}
		for _, b := range blocks(page, "sh", "bash", "") {
			if page == "commands.md" { // where each command's examples stand alone
				standInModels(t, folder)
			}
			for line := range strings.Lines(strings.ReplaceAll(b.code, "\\\n", "")) {
				line = strings.TrimSpace(line)
				place := fmt.Sprintf("%s:%d: %s", page, b.line, line)
				if command := mlpCommand.FindStringSubmatch(line); command == nil {
					checkScript(t, place, line)
				} else if try(t, place, folder, command[1]+" ") {
					ran++
				}
			}
		}
	}
	if t.Logf("%d commands ran to their end", ran); ran == 0 {
		t.Error("no command was found")
	}
}

// try reports whether a command ran to its end. Training is cut to two epochs.
func try(t *testing.T, place, folder, arguments string) bool {
	words := []string{"mlp"}
	for _, word := range regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`).FindAllString(arguments, -1) {
		words = append(words, strings.NewReplacer(`'`, "", `"`, "").Replace(word))
	}
	if notRun.MatchString(arguments) {
		words = append(words, "--help")
	} else if words[1] == "train" || words[1] == "cv" {
		words = append(words, "--epochs", "2")
	}
	output, err := run(t.Context(), folder, words)
	if err != nil && !slices.ContainsFunc(strings.Split(output, "\n"), readersOwn.MatchString) {
		t.Errorf("%s\n%s", place, output)
	}
	return err == nil && !notRun.MatchString(arguments)
}

// checkScript looks for the packages, scripts and CI steps that another command names.
func checkScript(t *testing.T, place, line string) {
	line, _, _ = strings.Cut(line, "#")
	for _, path := range regexp.MustCompile(`(?:^|\bgo (?:run|test|install|build|generate) (?:.* )?\./)((?:\.ci|api|bench|cmd|docs|examples|internal|onnx|release|serve)\b[\w./-]*)`).FindAllStringSubmatch(line, -1) {
		if _, err := os.Stat("../" + strings.TrimSuffix(path[1], "...")); err != nil {
			t.Errorf("%s\n%v", place, err)
		}
	}
	if steps, ok := strings.CutPrefix(line, ".ci/run "); ok {
		for step := range strings.FieldsSeq(steps) {
			if !strings.Contains(read("../.ci/run"), "step_"+step+"()") {
				t.Errorf("%s\nthere is no step %s", place, step)
			}
		}
	}
}

// standIns returns a new folder with made-up tables, under the names that the pages use.
func standIns(t *testing.T) string {
	// The penguins have every column of the real file, and an id.
	penguins := "id,species,island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex,year\n"
	sales := "id,phone,email,region,signup_date,visits,label,churned\n"
	visits := "patient,date,units,diagnosis\n"
	for i := range 60 {
		visits += fmt.Sprintf("%d,2024-%02d-%02d,%d.5,%c\n", i/3, 1+i/28, 1+i%28, i*i%50, 'a'+i%2)
		penguins += fmt.Sprintf("%d,%s,%s,%d.5,%d.1,%d,%d,%s,%d\n", i+1, []string{"Adelie", "Chinstrap", "Gentoo"}[i%3],
			[]string{"Dream", "Biscoe"}[i%2], 35+i%17, 14+i%7, 180+i%31, 3000+i%3*700+i*7,
			[]string{"male", "female", "male", "female", "NA"}[i%5], 2007+i/20)
		sales += fmt.Sprintf("%d,p%d,e%d,%s,2024-01-%02d,%d,%d,%s\n", i+1, i, i, []string{"north", "south"}[i%2], 1+i*11%28, i%10, i%4, []string{"no", "yes"}[i%10/7])
	}
	folder := t.TempDir()
	for table, names := range map[string]string{penguins: "penguins held-out new", sales: "sales customers last_month this_month data", visits: "visits demand houses"} {
		for name := range strings.FieldsSeq(names) {
			must(0, os.WriteFile(filepath.Join(folder, name+".csv"), []byte(table), 0o600))
		}
	}
	return folder
}

// standInModels writes a model of two inputs under the names that the pages take as given.
func standInModels(t *testing.T, folder string) {
	var file bytes.Buffer
	must(0, must(mlp.Fit(t.Context(), must(example.Load("moons", 0, 0)), mlp.Config{Hidden: []int{4}, Epochs: 2})).Save(&file))
	for name := range strings.FieldsSeq("model gate small large course") {
		must(0, os.WriteFile(filepath.Join(folder, name+".mlp"), file.Bytes(), 0o600))
	}
}
