package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
)

// The models all learn iris. The first shows the server's own cost; the second is
// what `mlp train` gives with no flags.
var presets = []string{"plain", "auto"}

// A server is a process that listens on loopback.
type server struct {
	title, url, script string
	process            *exec.Cmd
}

// serveNothing is the yardstick: net/http as it comes, with a handler that does nothing.
func serveNothing() error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "{\"url\": \"http://%s\"}\n", listener.Addr())
	return http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
}

// startAll returns the servers that started, the empty one first, even with an error.
func startAll(ctx context.Context, folder string) (servers []*server, _ error) {
	command, script := filepath.Join(folder, "mlp"), filepath.Join(folder, "request.lua")
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if _, err := output(ctx, "go", "build", "-o", command, "./cmd/mlp"); err != nil {
		return nil, err
	}
	if err := writeScript(script); err != nil {
		return nil, err
	}
	titles, commands := []string{"empty handler"}, [][]string{{self, "-empty"}}
	for _, preset := range presets {
		model := filepath.Join(folder, preset+".mlp")
		if _, err := output(ctx, command, "train", "example:iris", "--preset", preset, "-o", model); err != nil {
			return nil, err
		}
		shape, err := describe(model)
		if err != nil {
			return nil, err
		}
		titles = append(titles, fmt.Sprintf("mlp serve, %s preset, %s", preset, shape))
		commands = append(commands, []string{command, "serve", model, "--addr", "127.0.0.1:0"})
	}
	for i, args := range commands {
		s := &server{title: titles[i], script: script, process: exec.CommandContext(ctx, args[0], args[1:]...)}
		if err := s.start(); err != nil {
			return servers, err
		}
		servers = append(servers, s)
	}
	return servers, nil
}

// firstRecord returns the first row of iris as JSON.
func firstRecord() ([]byte, error) {
	set, err := example.Load("iris", 0, 0)
	if err != nil {
		return nil, err
	}
	record := map[string]json.Number{}
	for column, name := range set.Inputs().Names() {
		record[name] = json.Number(set.Inputs().Text(0, column))
	}
	return json.Marshal(record)
}

func describe(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	model, err := mlp.Load(f)
	if err != nil {
		return "", err
	}
	shape := strconv.Itoa(len(model.Layers()[0].Weights))
	for _, layer := range model.Layers() {
		shape += "-" + strconv.Itoa(len(layer.Weights[0]))
	}
	if members := model.Config().Ensemble; members > 1 {
		shape += fmt.Sprintf(" × %d", members)
	}
	return shape, nil
}

// start waits for the line of the log that gives the URL.
func (s *server) start() error {
	log, err := s.process.StderrPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		return err
	}
	var said string
	for lines := bufio.NewScanner(log); lines.Scan(); said += lines.Text() {
		var entry struct{ URL string }
		if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.URL != "" {
			s.url = entry.URL
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return nil
		}
	}
	return fmt.Errorf("%s did not start: %w: %s", s.title, s.process.Wait(), said)
}

func (s *server) stop() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

func (s *server) residentBytes(ctx context.Context) (float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if value, ok := strings.CutPrefix(lines.Text(), "process_resident_memory_bytes "); ok {
			return strconv.ParseFloat(value, 64)
		}
	}
	return 0, fmt.Errorf("%s does not report its memory: /metrics gave %s", s.title, response.Status)
}

func output(ctx context.Context, name string, args ...string) (string, error) {
	text, err := exec.CommandContext(ctx, name, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", filepath.Base(name), args[0], err, text)
	}
	return string(text), nil
}
