package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mlp/mlp/internal/testfiles"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mlp": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata/script", "") }

// These scripts find the real files under $DATA.
func TestKnownAnswers(t *testing.T) { runScripts(t, "testdata/known", testfiles.Path(t, ".")) }

func runScripts(t *testing.T, dir, data string) {
	if data != "" {
		var err error
		if data, err = filepath.Abs(data); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:  dir,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "json": jsonField},
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("MLP_KERNEL", os.Getenv("MLP_KERNEL"))
			return nil
		},
	})
}

// status N PROGRAM ARGS… runs a program that must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d, not %s", got, args[0])
	}
}

// json a.b.0 WANT [TOLERANCE] checks a field of the one object on standard output.
func jsonField(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		if list, ok := value.([]any); ok {
			i, err := strconv.Atoi(key)
			ts.Check(err)
			value = list[i]
		} else if value, ok = value.(map[string]any)[key]; !ok {
			value = "absent"
			break
		}
	}
	if len(args) == 2 {
		if got := fmt.Sprint(value); got != args[1] {
			ts.Fatalf("%s is %s, not %s", args[0], got, args[1])
		}
		return
	}
	want, err1 := strconv.ParseFloat(args[1], 64)
	tolerance, err2 := strconv.ParseFloat(args[2], 64)
	ts.Check(errors.Join(err1, err2))
	if got, ok := value.(float64); !ok || math.Abs(got-want) > tolerance {
		ts.Fatalf("%s is %v, not %v ± %v", args[0], value, want, tolerance)
	}
}

// mlpOK runs a command line in this process, and returns its standard output.
func mlpOK(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, exit := runMLP(t.Context(), args...)
	if exit != exitDone {
		t.Fatalf("mlp %s: exit status %d: %s", strings.Join(args, " "), exit, stderr)
	}
	return stdout
}

func runMLP(ctx context.Context, args ...string) (stdout, stderr string, exit int) {
	var out, notes bytes.Buffer
	exit = (&app{stdin: strings.NewReader(""), stdout: &out, stderr: &notes}).run(ctx, args)
	return out.String(), notes.String(), exit
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
