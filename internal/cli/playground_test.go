package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlp/mlp"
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
	page.Await("#caveat", "not trained yet")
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
	page.Await("#caveat", "weights that you typed")
	if got := mlpOK(t, "predict", page.Download("#download"), "example:xor"); got != "prediction\n1\n1\n1\n1\n" {
		t.Errorf("the edited model predicts %q", got)
	}
}

func TestThePlaygroundsCommandTrainsItsModelOrItSaysWhyNot(t *testing.T) {
	api := startPlayground(t) + "api/runs"
	t.Chdir(t.TempDir())
	ask := func(method, path string, body any) []byte {
		t.Helper()
		sent, _ := json.Marshal(body)
		request, _ := http.NewRequestWithContext(t.Context(), method, api+path, bytes.NewReader(sent))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		answer, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %v: %s", path, err, answer)
		}
		return answer
	}
	counting := func(low, high string) (file string) {
		for day := 1; day <= 40; day++ {
			file += fmt.Sprintf("%d,%d,%s\n", day, day%7, map[bool]string{false: low, true: high}[day > 20])
		}
		return file
	}
	type trial struct {
		settings, file string
		pause          int
		caveat         string
	}
	const end = 1000
	trials := []trial{
		{"preset=auto&l2=0.5", "", end, ""},
		{"preset=auto&optimizer=lbfgs", "", end, ""},
		{"preset=auto&optimizer=sgd&loss=squared&dropout=0&poly=2", "", end, ""},
		{"preset=auto&hidden=none&epochs=3", "", end, ""},
		{"preset=logistic&hidden=4&no-bias=true", "", end, ""},
		{"preset=logistic&hidden=4&initializer=zeros&optimizer=adamw", "", end, ""},
		{"preset=plain&seed=7", "", 3, ""},
		{"preset=course", "", 3, ""},
		{"preset=auto", "", 3, "plans its rate"},
		{"preset=plain", "", 0, "not trained yet"},
		{"preset=linear-squared&lr=1e6", "", end, "diverge too"},
		{"preset=auto", "day,level,state\n" + counting("low", "high"), end, ""},
		{"preset=plain", counting("1", "-1"), end, ""},
		{"preset=plain", "day,level,state\n" + counting("+ve", "-ve"), end, "+ve is written as '+ve"},
	}
	for _, preset := range mlp.Presets() {
		trials = append(trials, trial{"preset=" + preset, "", end, ""})
	}
	for _, trial := range trials {
		settings, data := map[string]string{"epochs": "10"}, "moons"
		for setting := range strings.SplitSeq(trial.settings, "&") {
			name, value, _ := strings.Cut(setting, "=")
			settings[name] = value
		}
		if trial.file != "" {
			data = "file"
		}
		var run struct {
			ID, Problem string
			Frame       struct {
				Epoch                 int
				Stop, Command, Caveat string
			}
		}
		err := json.Unmarshal(ask("POST", "", object{"data": data, "file": []byte(trial.file), "settings": settings}), &run)
		f := &run.Frame
		for err == nil && run.Problem == "" && f.Stop == "" && f.Epoch < trial.pause {
			err = json.Unmarshal(ask("POST", "/"+run.ID+"/train", object{"epochs": trial.pause - f.Epoch}), f)
		}
		if err != nil || run.Problem != "" || !strings.Contains(f.Caveat, trial.caveat) || trial.caveat == "" && f.Caveat != "" {
			t.Fatalf("%s: %v, %+v", trial.settings, err, run)
		}
		if f.Caveat != "" {
			continue
		}
		for _, name := range []string{"points.csv", "model.mlp"} {
			if err := os.WriteFile(name, ask("GET", "/"+run.ID+"/"+name, nil), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		mlpOK(t, append(strings.Fields(f.Command)[1:], "-o", "again.mlp")...)
		answers := func(model string) string { return mlpOK(t, "predict", model, "points.csv", "--outputs") }
		if answers("again.mlp") != answers("model.mlp") {
			t.Errorf("%s: %s trains another model", trial.settings, f.Command)
		}
	}
}
