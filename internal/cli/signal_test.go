//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// start runs the mlp that TestMain puts on the path.
func start(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
}

func stop(t *testing.T, cmd *exec.Cmd, signal os.Signal) {
	t.Helper()
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Fatalf("after %v: %v", signal, err)
	}
}

func TestASignalSavesTheBestSoFar(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Chdir(t.TempDir())
		var stdout bytes.Buffer
		cmd := exec.CommandContext(t.Context(), "mlp", "train", "example:xor", "--epochs", "10000000")
		cmd.Stdout = &stdout
		stderr, err := cmd.StderrPipe()
		if err != nil {
			t.Fatal(err)
		}
		start(t, cmd)
		for notes := bufio.NewScanner(stderr); notes.Scan(); {
			if strings.Contains(notes.Text(), "too few") { // the last note before training
				break
			}
		}
		stop(t, cmd, signal)
		if !strings.Contains(stdout.String(), "interrupted") || !strings.Contains(mlpOK(t, "inspect", "model.mlp"), "interrupted") {
			t.Errorf("after %v it printed %q", signal, &stdout)
		}
	}
}

func TestASignalLeavesNoPartOfAnOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	mlpOK(t, "train", "example:xor", "--hidden", "2", "--epochs", "1")
	writeFile(t, "out.csv", "old")
	cmd := exec.CommandContext(t.Context(), "mlp", "predict", "model.mlp", "-", "-o", "out.csv")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	start(t, cmd)
	// More than a pipe and the readers hold, so the output has been begun when this returns.
	if _, err := io.WriteString(stdin, "x1,x2\n"+strings.Repeat("0.000000000001,1.000000000001\n", 50_000)); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir("."); len(files) != 3 {
		t.Errorf("while predicting, the directory holds %v", files)
	}
	stop(t, cmd, os.Interrupt)
	if files, _ := os.ReadDir("."); len(files) != 2 || readFile(t, "out.csv") != "old" {
		t.Errorf("the directory holds %v", files)
	}
}
