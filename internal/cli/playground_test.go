package cli

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/testbrowser"
)

// startPlayground runs the command until the test ends, and returns its address.
func startPlayground(t *testing.T) string {
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	exit := make(chan int)
	go func() {
		status := (&app{stdout: stdout, stderr: t.Output()}).run(ctx, []string{"playground", "--addr", "127.0.0.1:0", "--json"})
		_ = stdout.Close()
		exit <- status
	}()
	t.Cleanup(func() {
		if stop(); <-exit != exitInterrupted {
			t.Error("the playground did not end as interrupted")
		}
	})
	var started struct{ URL string }
	if err := json.NewDecoder(printed).Decode(&started); err != nil {
		t.Fatal(err)
	}
	return started.URL
}

func TestThePlaygroundListensOnlyOnAFreeLoopbackPort(t *testing.T) {
	taken := strings.Trim(strings.TrimPrefix(startPlayground(t), "http:"), "/")
	if _, stderr, exit := runMLP(t.Context(), "playground", "--addr", taken); exit != exitFailed || !strings.Contains(stderr, "another port with --addr") {
		t.Errorf("a port in use: exit status %d: %s", exit, stderr)
	}
	for _, address := range []string{":9000", "0.0.0.0:9000", "example.test:9000", "9000"} {
		if err := (&app{}).playgroundCommand().Flags().Set("addr", address); err == nil {
			t.Errorf("%s is accepted", address)
		}
	}
}

func TestXORIsLearnedInABrowserAndTakenHome(t *testing.T) {
	page := testbrowser.Open(t)
	page.Visit(startPlayground(t) + "?data=xor&hidden=4&activation=tanh&lr=0.2&epochs=30")
	page.Await("#status", "Press Run")
	page.Click("#run")
	page.Await("#status", "Finished")
	page.Await("#train-right", "4 of 4")
	model, again := page.Download("#download"), filepath.Join(t.TempDir(), "again.mlp")
	if got := mlpOK(t, "predict", model, "example:xor"); got != "prediction\n0\n1\n1\n0\n" {
		t.Errorf("the model predicts %q", got)
	}
	command := page.Eval(`document.getElementById("command").textContent`)
	if mlpOK(t, append(strings.Fields(command)[1:], "-o", again)...); readFile(t, again) != readFile(t, model) {
		t.Errorf("%s trains another model", command)
	}

	page.Type("#editor input", "1000\t") // the output's bias
	page.Await("#train-right", "2 of 4")
	if got := mlpOK(t, "predict", page.Download("#download"), "example:xor"); got != "prediction\n1\n1\n1\n1\n" {
		t.Errorf("the edited model predicts %q", got)
	}
}
