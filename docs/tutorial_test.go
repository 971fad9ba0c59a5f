package docs_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/internal/testfiles"
)

var update = flag.Bool("update", false, "replace the tutorial's pictures")

// parts returns the text that needs only built-in data, and the rest.
func parts(t *testing.T) (builtIn, course string) {
	text := strings.ReplaceAll(string(must(os.ReadFile("tutorial.md"))), "\r\n", "\n")
	builtIn, course, found := strings.Cut(text, "## With the course's files")
	if !found {
		t.Fatal("the section on the course's files is gone")
	}
	return builtIn, course
}

func TestTheTutorialsCommandsPrintAndDrawWhatIsShown(t *testing.T) {
	text, _ := parts(t)
	folder := follow(t, text, func(argument string) string {
		if filepath.Ext(argument) == ".json" {
			return must(filepath.Abs(filepath.Join("tutorial", argument)))
		}
		return argument
	})
	for _, link := range regexp.MustCompile(`\(tutorial/(.+\.svg)\)`).FindAllStringSubmatch(text, -1) {
		drawn := must(os.ReadFile(filepath.Join(folder, link[1])))
		if *update {
			must(0, os.WriteFile(filepath.Join("tutorial", link[1]), drawn, 0o600))
		}
		must(os.Stat(filepath.Join("tutorial", link[1])))
	}
}

func TestTheOtherFilesOfWeightsAreTheirGates(t *testing.T) {
	for gate, want := range map[string]string{"or": "0 1 1 1", "not": "1 0", "xor": "0 1 1 0"} {
		folder := t.TempDir()
		must(run(t.Context(), folder, []string{"mlp", "import", must(filepath.Abs("tutorial/" + gate + ".json")), "-o", "gate.mlp"}))
		got := must(run(t.Context(), folder, []string{"mlp", "predict", "gate.mlp", "example:" + gate}))
		if !strings.Contains(strings.ReplaceAll(got, "\n", " "), "prediction "+want) {
			t.Errorf("%s.json predicts %q", gate, got)
		}
	}
}

func TestTheCoursesFilesGiveWhatIsShown(t *testing.T) {
	_, text := parts(t)
	course := testfiles.Path(t, "course")
	follow(t, text, func(argument string) string {
		if regexp.MustCompile(`^ex\d`).MatchString(argument) {
			return filepath.Join(course, argument)
		}
		return argument
	})
}

func TestTheStabilityTableIsAsMeasured(t *testing.T) {
	var measured []string
	for _, preset := range []string{"linear-squared", "relu-squared", "relu-softmax"} {
		measured = append(measured, stability(t, preset, 1), stability(t, preset, 10))
	}
	text, _ := parts(t)
	shown := regexp.MustCompile("(?m)^\\| `.*").FindAllString(text, -1)
	if !slices.EqualFunc(shown, measured, fits) {
		t.Errorf("the table should be\n%s", strings.Join(measured, "\n"))
	}
}

// stability returns a row of the table.
func stability(t *testing.T, preset string, faster float64) string {
	const runs = 20
	train, fresh := must(example.Load("five", 0, 0)), must(example.Load("five", 10_000, 0))
	c := must(mlp.Preset(preset, train))
	c.Rate *= faster
	var scores []float64
	for c.Seed = range uint64(runs) {
		m, err := mlp.Fit(t.Context(), train, c)
		if _, diverged := errors.AsType[*mlp.DivergedError](err); !diverged {
			scores = append(scores, must(must(m, err).Evaluate(fresh)).Score)
		}
	}
	n := len(scores)
	row := fmt.Sprintf("| `%s` | %.0e | %d |", preset, c.Rate, runs-n)
	if n == 0 {
		return row + " | | |"
	}
	slices.Sort(scores)
	return row + fmt.Sprintf(" %.3f | %.3f | %.3f |", scores[0], (scores[(n-1)/2]+scores[n/2])/2, scores[n-1])
}
