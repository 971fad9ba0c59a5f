package serve

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mlp/mlp"
)

func saved(model *mlp.Model) []byte {
	var file bytes.Buffer
	return sure(&file, model.Save(&file)).Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReplacedFileIsLoadedAndABadOneIsNot(t *testing.T) {
	logger, log := logged()
	server, path := New(Options{Logger: logger}), filepath.Join(t.TempDir(), "m.mlp")
	replace := func(file []byte) {
		must(t, os.WriteFile(path+".new", file, 0o600))
		must(t, os.Rename(path+".new", path))
	}
	replace(saved(sum(0)))
	must(t, server.Watch(t.Context(), "m", path))
	s := host(t, server)
	answers := func(want string) bool { return strings.Contains(s.post("/predict", "[[1,2]]").body, want) }

	var clients sync.WaitGroup
	var done atomic.Bool
	defer clients.Wait()
	defer done.Store(true)
	for range 2 {
		clients.Go(func() {
			for ; !done.Load(); time.Sleep(time.Millisecond) {
				s.post("/predict", "[[1,2]]").expect(t, 200, "21}")
			}
		})
	}
	replace(saved(sum(100)))
	eventually(t, "the new file was served", func() bool { return answers(":121}") })

	flipped := saved(sum(200))
	flipped[len(flipped)-1] ^= 1
	for i, spoil := range []func(){func() { replace(flipped) }, func() { must(t, os.Remove(path)) }, func() { replace(flipped[:100]) }} {
		spoil()
		eventually(t, "the failure was logged", func() bool { return strings.Count(log.String(), `"ERROR"`) == i+1 })
		if !answers(":121}") {
			t.Errorf("after bad file %d, the old model is gone", i+1)
		}
	}
	s.get("/metrics").expect(t, 200, `mlp_model_loads_total{model="m",result="failed"} 3`)

	must(t, os.WriteFile(path, saved(sum(300)), 0o600)) // in place, as cp does
	eventually(t, "the mended file was served", func() bool { return answers(":321}") })
	digest := s.post("/predict", "[]").object()["digest"].(string)
	if r := s.get("/metrics").expect(t, 200, digest); strings.Count(r.body, "mlp_model_info{") != 1 {
		t.Errorf("old models are still listed:\n%s", r.body)
	}
}

func TestAFileMustLoadAtFirst(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := New(Options{}).Watch(t.Context(), "m", path); err == nil || strings.Count(err.Error(), path) != 1 {
		t.Errorf("with no file: %v", err)
	}
	must(t, os.WriteFile(path, []byte(cellsCSV), 0o600))
	if err := New(Options{}).Watch(t.Context(), "m", path); err == nil || !strings.Contains(err.Error(), "not an mlp model") {
		t.Errorf("with a table: %v", err)
	}
}

func TestALaterModelOfTheSameNameEndsAWatch(t *testing.T) {
	server, folder := New(Options{}), t.TempDir()
	write := func(name string, model *mlp.Model) string {
		path := filepath.Join(folder, name)
		must(t, os.WriteFile(path+".new", saved(model), 0o600))
		must(t, os.Rename(path+".new", path))
		return path
	}
	for _, name := range []string{"watched", "set", "kept"} {
		must(t, server.Watch(t.Context(), name, write("old", sum(0))))
	}
	must(t, server.Watch(t.Context(), "watched", write("later", sum(100))))
	must(t, server.SetModel("set", sum(100)))
	if server.Watch(t.Context(), "kept", filepath.Join(folder, "absent")) == nil {
		t.Fatal("a file that is not there was loaded")
	}
	s := host(t, server)
	predict := func(name string) string { return s.post("/models/"+name+"/predict", "[[1,2]]").body }

	write("old", sum(200))
	eventually(t, "a watch outlived one that failed", func() bool { return strings.Contains(predict("kept"), ":221}") })
	time.Sleep(watchInterval)
	for _, name := range []string{"watched", "set"} {
		if got := predict(name); !strings.Contains(got, ":121}") {
			t.Errorf("%s went back to the old file: %s", name, got)
		}
	}
	write("later", sum(300))
	eventually(t, "the later file was followed", func() bool { return strings.Contains(predict("watched"), ":321}") })
}
