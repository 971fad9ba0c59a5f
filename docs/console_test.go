// Package docs_test runs the commands and the Go code of the manual, and checks its links.
package docs_test

import (
	"context"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/cli"
)

// With this set in its environment, the test binary is the command.
const asCommand = "MLP_DOCS_COMMAND=1"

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

// fits lets "…" stand for anything. Training rounds differently on other processors. So a score
// of three decimals may move by three rows in 200, and three digits or fewer before "…" by half
// their size. Other fractions must agree to six decimals.
func fits(shown, printed string) bool {
	var pattern []string
	between := fraction.Split(shown, -1)
	for _, text := range between {
		pattern = append(pattern, strings.ReplaceAll(regexp.QuoteMeta(text), "…", ".*?"))
	}
	match := regexp.MustCompile("^" + strings.Join(pattern, "("+fraction.String()+")") + `\s*$`).FindStringSubmatch(printed)
	for i, text := range fraction.FindAllString(shown, -1) {
		want, tolerance := must(strconv.ParseFloat(text, 64)), 2e-6
		switch {
		case len(text) == len("0.000") && text != "1.000":
			tolerance = 0.0151
		case len(text) <= len("00.0") && strings.HasPrefix(between[i+1], "…"):
			tolerance = want / 2
		}
		if match == nil || math.Abs(must(strconv.ParseFloat(match[i+1], 64))-want) > tolerance {
			return false
		}
	}
	return match != nil
}
