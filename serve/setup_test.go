package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shops has a column of each awkward kind: gaps, Unix times that float32 cannot tell
// apart, an accent, and codes that float64 cannot.
func shops() string {
	random, text := rand.New(rand.NewPCG(1, 2)), ""
	for i := range 120 {
		size, city := random.Float64()*10, random.IntN(3)
		gap := fmt.Sprintf("%.2f", size)
		if i%10 == 0 {
			gap = ""
		}
		text += fmt.Sprintf("%s,%d,%s,900719925474099%d,%s,%.1f,%d,%d,%d\n", gap, 1700000000+random.IntN(60),
			[]string{"Oslo", "Zürich", "Rome"}[city], 2+i%2, []string{"a", "b", `=c<`}[(int(size/4)+city)%3], size*100, city, int(size/5), city%2)
	}
	return "size,seen at,city,code,class,price,rank,big,odd\n" + text
}

func train(c mlp.Config, task data.Task, drop string, targets ...string) *mlp.Model {
	dropped := strings.Fields(drop)
	for _, target := range strings.Fields("class price rank big odd") {
		if !strings.Contains(strings.Join(targets, " "), target) {
			dropped = append(dropped, target)
		}
	}
	options := data.Options{Drop: dropped, Types: map[string]data.Kind{"code": data.KindCategory}}
	table := sure(csvfile.Read(strings.NewReader(shops()), csvfile.With(options)))
	c.Hidden, c.Epochs, c.Rate, c.Threads = []int{8}, 20, 0.02, 1
	return sure(mlp.Fit(context.Background(), sure(table.Set(task, targets...)), c))
}

// sum is a model of unnamed columns with a known answer: x₁ + 10·x₂ + offset.
func sum(offset float32) *mlp.Model {
	return sure(mlp.NewModel(mlp.Weights{Task: data.Regress, Layers: []mlp.Layer{{Weights: [][]float32{{1}, {10}}, Biases: []float32{offset}}}}))
}

var models = sync.OnceValue(func() map[string]*mlp.Model {
	return map[string]*mlp.Model{
		"class":   train(mlp.Config{Scale: mlp.ScaleRamps, Ensemble: 2}, data.Classify, "", "class"),
		"numbers": train(mlp.Config{Poly: 2}, data.Classify, "city code", "class"),
		"scores":  train(mlp.Config{Loss: mlp.SquaredLoss}, data.Classify, "", "class"),
		"rare":    sure(train(mlp.Config{}, data.Classify, "", "big").WithThreshold(0.1)),
		"price":   train(mlp.Config{}, data.Regress, "", "price"),
		"pair":    train(mlp.Config{}, data.Regress, "", "price", "rank"),
		"tags":    train(mlp.Config{}, data.Multilabel, "", "big", "odd"),
		"sum":     sum(0),
	}
})

func newServer(options Options, names ...string) *Server {
	s := New(options)
	for name, model := range models() {
		if len(names) == 0 || name == names[0] {
			if err := s.SetModel(name, model); err != nil {
				panic(err)
			}
		}
	}
	return s
}

// A site is a server on loopback, and a client of it.
type site struct {
	t      *testing.T
	url    string
	client *http.Client
}

func host(t *testing.T, s *Server) site {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return site{t, server.URL, server.Client()}
}

func listen(t *testing.T) net.Listener {
	return sure(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
}

// run hosts a server by its own Serve. stop drains it.
func run(t *testing.T, s *Server, listener net.Listener) (_ site, stop func() error) {
	ctx, cancel := context.WithCancel(t.Context())
	done, client := make(chan error, 1), &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	go func() { done <- s.Serve(ctx, listener) }()
	stop = sync.OnceValue(func() error {
		cancel()
		return <-done
	})
	t.Cleanup(func() { _ = stop() })
	return site{t, "http://" + listener.Addr().String(), client}, stop
}

type reply struct {
	status int
	header http.Header
	body   string
}

// do takes headers as "Name: value". A failure to get any reply has status 0.
func (s site) do(method, path string, body io.Reader, headers ...string) reply {
	request := sure(http.NewRequestWithContext(s.t.Context(), method, s.url+path, body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{body: err.Error()}
	}
	return reply{response.StatusCode, response.Header, string(text)}
}

func (s site) get(path string, headers ...string) reply {
	return s.do(http.MethodGet, path, nil, headers...)
}

func (s site) post(path, body string, headers ...string) reply {
	return s.do(http.MethodPost, path, strings.NewReader(body), headers...)
}

// expect checks the status, and that the body, or an error's text, has each of parts.
func (r reply) expect(t *testing.T, status int, parts ...string) reply {
	t.Helper()
	var refused struct{ Error string }
	_ = json.Unmarshal([]byte(r.body), &refused)
	if r.status != status {
		t.Errorf("the status is %d, not %d: %.300s", r.status, status, r.body)
	}
	for _, part := range parts {
		if !strings.Contains(r.body+refused.Error, part) {
			t.Errorf("%q is not in %.600s", part, r.body)
		}
	}
	return r
}

func (r reply) object() (o object) {
	if err := json.Unmarshal([]byte(r.body), &o); err != nil {
		panic(fmt.Sprintf("%v in %q", err, r.body))
	}
	return o
}

// eventually waits for something that another goroutine is about to do.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

type logBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(line)
}

func (l *logBuffer) String() string {
	l.Lock()
	defer l.Unlock()
	return l.text.String()
}

// wide is a model of many classes over unnamed columns, with seeded weights.
func wide(columns, classes int) *mlp.Model {
	random, weights := rand.New(rand.NewPCG(3, 4)), make([][]float32, columns)
	for i := range weights {
		for range classes {
			weights[i] = append(weights[i], float32(random.NormFloat64()))
		}
	}
	return sure(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: weights}}}))
}
