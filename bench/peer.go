package main

import (
	"context"
	"embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mlp/mlp"
)

//go:embed peers/*.py
var scripts embed.FS

type peer struct {
	name, title string
	environment *environment
	predicts    bool // or else it trains
}

var knownPeers = []peer{
	{"sklearn", "scikit-learn", scikit, false},
	{"pytorch", "PyTorch", frameworks, false},
	{"jax", "JAX", frameworks, false},
	{"onnxruntime", "ONNX Runtime", frameworks, true},
}

func (p peer) String() string { return p.name }

func serving(peers []peer, prediction bool) []peer {
	return slices.DeleteFunc(slices.Clone(peers), func(p peer) bool { return p.predicts != prediction })
}

// A process is a peer at one thread count. It answers each line of JSON with
// another; peers/serve.py is the other end.
type process struct {
	peer
	threads  int
	command  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	about    string // its version and its kernels
}

type processes []*process

// start runs each peer on all threads and, for the CPU, on one. Stop them, even after an error.
func (b *bench) start(ctx context.Context, peers []peer) (started processes, _ error) {
	folder, err := os.MkdirTemp(b.folder, "")
	if err == nil {
		err = os.CopyFS(folder, scripts)
	}
	if err != nil {
		return nil, err
	}
	counts := slices.Compact([]int{1, runtime.GOMAXPROCS(0)})
	if b.device != nil {
		counts = counts[len(counts)-1:]
	}
	for _, p := range peers {
		for _, threads := range counts {
			running, err := p.start(ctx, filepath.Join(folder, "peers", "serve.py"), threads)
			if err != nil {
				return started, fmt.Errorf("%s: %w", p.title, err)
			}
			started = append(started, running)
		}
	}
	return started, nil
}

func (p peer) start(ctx context.Context, script string, threads int) (*process, error) {
	python, err := p.environment.interpreter(ctx)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, python, script, p.name, strconv.Itoa(threads))
	// These two would hold OpenBLAS to a kernel meant for another processor.
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "OPENBLAS_CORETYPE=") || strings.HasPrefix(setting, "OPENBLAS_L2_SIZE=")
	})
	command.Stderr = os.Stderr
	requests, errIn := command.StdinPipe()
	replies, errOut := command.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	return &process{peer: p, threads: threads, command: command, requests: requests, replies: json.NewDecoder(replies)}, command.Start()
}

func (all processes) stop() {
	for _, p := range all {
		_ = p.requests.Close() // which ends the script
		_ = p.command.Wait()   // a failure has shown as a missing reply
	}
}

func (p *process) ask(request map[string]any, reply any) error {
	err := json.NewEncoder(p.requests).Encode(request)
	if err == nil {
		err = p.replies.Decode(reply)
	}
	if err != nil {
		return fmt.Errorf("%s did not answer (%w); its own message is above", p.title, err)
	}
	return nil
}

// A job is a workload made ready for the peers. Its folder has the arrays.
type job struct {
	workload
	Folder string `json:"folder"`
	Task   string `json:"task"`   // "train", "one-row" or "bulk"
	Epochs int    `json:"epochs"` // of warm-up
	BF16   bool   `json:"bf16"`   // whether forms in bfloat16 are wanted too
}

// prepare has the peers load a job and warm up, and returns every form of it that they offer.
func (all processes) prepare(j job) (contenders []*contender, _ error) {
	for _, p := range all {
		var reply struct {
			About string
			Forms []struct {
				Name string
				Loss float64
			}
		}
		if err := p.ask(map[string]any{"job": j}, &reply); err != nil {
			return nil, err
		}
		p.about = reply.About
		for _, form := range reply.Forms {
			contenders = append(contenders, &contender{
				side: p.title, form: fmt.Sprintf("%s, %s", form.Name, threads(p.threads)), loss: form.Loss,
				turn: func(length time.Duration) (seconds float64, err error) {
					err = p.ask(map[string]any{"form": form.Name, "length": length.Seconds(), "sample": shortestSample.Seconds()}, &seconds)
					return seconds, err
				},
			})
		}
	}
	return contenders, nil
}

// share writes arrays for the peers, with a model's weights and biases by member and layer.
func (b *bench) share(model *mlp.Model, arrays map[string]any) error {
	members, err := model.Members()
	if err != nil {
		return err
	}
	var params []float32
	for _, member := range members {
		for _, layer := range member.Layers() {
			params = slices.Concat(params, slices.Concat(layer.Weights...), layer.Biases)
		}
	}
	arrays["params"] = params
	for name, values := range arrays {
		raw, err := binary.Append(nil, binary.NativeEndian, values)
		if err == nil {
			err = os.WriteFile(filepath.Join(b.folder, name), raw, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
