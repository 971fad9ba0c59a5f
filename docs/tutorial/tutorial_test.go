// Package tutorial_test runs the commands of docs/tutorial.md, and checks the figures it quotes.
package tutorial_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/internal/cli"
	"github.com/mlp/mlp/internal/testfiles"
)

var update = flag.Bool("update", false, "replace the tutorial's pictures")

// With this set in its environment, the test binary is the command.
const asCommand = "MLP_TUTORIAL_COMMAND=1"

func TestMain(m *testing.M) {
	if slices.Contains(os.Environ(), asCommand) {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// parts returns the text that needs only built-in data, and the rest.
func parts(t *testing.T) (builtIn, course string) {
	text := strings.ReplaceAll(string(must(os.ReadFile("../tutorial.md"))), "\r\n", "\n")
	builtIn, course, found := strings.Cut(text, "## With the course's files")
	if !found {
		t.Fatal("the section on the course's files is gone")
	}
	return builtIn, course
}

func TestTheCommandsPrintAndDrawWhatIsShown(t *testing.T) {
	text, _ := parts(t)
	folder := follow(t, text, func(argument string) string {
		if filepath.Ext(argument) == ".json" {
			return must(filepath.Abs(argument))
		}
		return argument
	})
	for _, link := range regexp.MustCompile(`\(tutorial/(.+\.svg)\)`).FindAllStringSubmatch(text, -1) {
		drawn := must(os.ReadFile(filepath.Join(folder, link[1])))
		if *update {
			must(0, os.WriteFile(link[1], drawn, 0o600))
		}
		must(os.Stat(link[1]))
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

// follow runs the commands of a text in a new folder, which it returns. locate finds their inputs.
func follow(t *testing.T, text string, locate func(argument string) string) string {
	folder, blocks := t.TempDir(), regexp.MustCompile("(?s)```console(.*?)\n```").FindAllStringSubmatch(text, -1)
	if len(blocks) == 0 {
		t.Fatal("there are no commands")
	}
	for _, block := range blocks {
		for _, step := range strings.Split(block[1], "\n$ ")[1:] {
			lines := strings.Split(step, "\n")
			words, shown := strings.Fields(lines[0]), lines[1:]
			for i := range words {
				words[i] = locate(words[i])
			}
			output, err := run(t.Context(), folder, words)
			if fails := len(shown) > 0 && strings.HasPrefix(shown[0], "mlp: "); fails != (err != nil) {
				t.Fatalf("%s: the error is %v:\n%s", lines[0], err, output)
			}
			if missing := firstMissing(shown, strings.Split(output, "\n")); missing != "" {
				t.Errorf("%s does not print %q:\n%s", lines[0], missing, output)
			}
		}
	}
	return folder
}

func run(ctx context.Context, folder string, words []string) (string, error) {
	if words[0] == "cat" {
		text, err := os.ReadFile(words[1])
		return string(text), err
	}
	command := exec.CommandContext(ctx, must(os.Executable()), words[1:]...)
	command.Dir, command.Env = folder, append(os.Environ(), asCommand, "GOMAXPROCS=1")
	output, err := command.CombinedOutput()
	return string(output), err
}

// firstMissing looks for the shown lines, in order, among those printed.
func firstMissing(shown, printed []string) string {
	for _, line := range shown {
		at := slices.IndexFunc(printed, func(p string) bool { return fits(line, p) })
		if at < 0 {
			return line
		}
		printed = printed[at+1:]
	}
	return ""
}

var fraction = regexp.MustCompile(`\d+\.\d+(?:e-\d+)?`)

// fits lets "…" stand for anything. A score of three decimals may move by three
// rows in 200, as training rounds differently on other processors; other fractions
// must agree to six decimals.
func fits(shown, printed string) bool {
	var pattern []string
	for _, text := range fraction.Split(shown, -1) {
		pattern = append(pattern, strings.ReplaceAll(regexp.QuoteMeta(text), "…", ".*?"))
	}
	match := regexp.MustCompile("^" + strings.Join(pattern, "("+fraction.String()+")") + `\s*$`).FindStringSubmatch(printed)
	for i, want := range fraction.FindAllString(shown, -1) {
		tolerance := 2e-6
		if len(want) == len("0.000") && want != "1.000" {
			tolerance = 0.0151
		}
		if match == nil || math.Abs(must(strconv.ParseFloat(match[i+1], 64))-must(strconv.ParseFloat(want, 64))) > tolerance {
			return false
		}
	}
	return match != nil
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
