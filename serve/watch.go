package serve

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/safetensors"
)

// watchInterval is how often a file is looked at. Unlike change notices, polling
// also follows swapped symbolic links and network file systems.
const watchInterval = 250 * time.Millisecond

// A watch is one call of Watch.
type watch struct {
	replaced atomic.Bool // whether a later call has taken its name
}

// Watch serves the model in a file under a name, and returns. Until the context ends,
// the file is loaded again whenever it changes. If that fails, or the file is gone, or
// [Options.LockSchema] refuses it, the error is logged and the model before it stays in
// service. A later Watch or [Server.SetModel] that succeeds with the same name ends this one.
func (s *Server) Watch(ctx context.Context, name, path string) error {
	if err := checkName(name); err != nil {
		return err
	}
	// The file is looked at before it is read, so a change during the read is not missed.
	seen, _ := os.Stat(path)
	w := new(watch)
	if err := s.load(name, path, w); err != nil {
		return err
	}
	go func() {
		ticker := time.NewTicker(watchInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			if w.replaced.Load() {
				return
			}
			if now, _ := os.Stat(path); changed(seen, now) {
				seen = now
				if err := s.load(name, path, w); err != nil {
					s.log.Error("the file was not loaded; the model before it stays in service", "model", name, "error", err.Error())
				}
			}
		}
	}()
	return nil
}

// changed takes nil for a file that is not there.
func changed(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a != nil || b != nil
	}
	return !os.SameFile(a, b) || a.Size() != b.Size() || a.Mode() != b.Mode() || !a.ModTime().Equal(b.ModTime())
}

func (s *Server) load(name, path string, w *watch) error {
	count := func(result string) prometheus.Counter { return s.metrics.loaded.WithLabelValues(name, result) }
	succeeded, failed, refused := count("ok"), count("failed"), count("refused")
	model, err := readModel(path)
	if err == nil {
		err = s.set(name, model, w)
	}
	switch {
	case err == nil:
		succeeded.Inc()
		return nil
	case errors.Is(err, errSchemaLocked):
		refused.Inc()
	default:
		failed.Inc()
	}
	if e, ok := errors.AsType[*os.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func readModel(path string) (*mlp.Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	// A data file in the model's place may be huge: it is refused without being read.
	r := bufio.NewReader(f)
	start, err := r.Peek(64)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !safetensors.Is(start) {
		return nil, model.ErrNotModel
	}
	return mlp.Load(r)
}
