// Package playground is a page on which small networks are trained by the real engine.
//
// The page asks for one frame after another, and training happens only inside those
// requests. So the work is paced by the page, and ends when it is closed or hidden.
package playground

import (
	"bytes"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mlp/mlp"
)

//go:embed web
var web embed.FS

// Limits on what a page can ask for; docs/browser.md lists them.
const (
	maxRuns    = 16
	maxFile    = 1 << 20
	maxRequest = 4 * maxFile // a file is sent as base64, perhaps with typed weights
	maxPoints  = 5000
	maxClasses = 64
	maxLayers  = 6
	maxUnits   = 128
	maxPoly    = 6
	maxEpochs  = 20_000
)

// A CommandFunc returns the mlp command line that trains by a Config, given the arguments for its data.
type CommandFunc func(data []string, c mlp.Config) string

// A Server answers the page. Close it when done.
type Server struct {
	routes  *http.ServeMux
	command CommandFunc
	digits  digitReader

	mu   sync.Mutex
	runs []*run // the one used longest ago first
}

// New returns a server with no runs.
func New(command CommandFunc) *Server {
	s := &Server{routes: http.NewServeMux(), command: command}
	files, _ := fs.Sub(web, "web") // the name is valid
	s.routes.Handle("GET /", http.FileServerFS(files))
	s.routes.HandleFunc("POST /api/check", answer(checkFile))
	s.routes.HandleFunc("POST /api/runs", answer(s.start))
	s.routes.HandleFunc("POST /api/runs/{id}/train", answer(onRun(s, (*run).train)))
	s.routes.HandleFunc("POST /api/runs/{id}/weight", answer(onRun(s, (*run).setWeight)))
	s.routes.HandleFunc("POST /api/runs/{id}/close", answer(s.closeRun))
	s.routes.HandleFunc("GET /api/runs/{id}/model.mlp", download(onRun(s, (*run).modelFile)))
	s.routes.HandleFunc("GET /api/runs/{id}/points.csv", download(onRun(s, (*run).pointsFile)))
	s.routes.HandleFunc("POST /api/digits", answer(s.digits.describe))
	s.routes.HandleFunc("POST /api/digits/read", answer(s.digits.read))
	s.routes.HandleFunc("GET /api/digits/digits.mlp", download(s.digits.modelFile))
	return s
}

// IsLoopback reports whether a host, without its port, can only be this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	switch {
	case !IsLoopback((&url.URL{Host: r.Host}).Hostname()): // another site's name can be pointed at this machine
		http.Error(w, "the playground answers only to localhost; open the address that mlp playground printed", http.StatusForbidden)
	case isFromAnotherOrigin(r):
		http.Error(w, "the playground answers only its own page", http.StatusForbidden)
	default:
		r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
		s.routes.ServeHTTP(w, r)
	}
}

// isFromAnotherOrigin lets through a link to the page, such as one in a course's notes.
func isFromAnotherOrigin(r *http.Request) bool {
	if r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Mode") == "navigate" {
		return false
	}
	return !slices.Contains([]string{"", "http://" + r.Host}, r.Header.Get("Origin")) ||
		!slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
}

var errGone = errors.New("mlp playground was restarted, or dropped this run to make room for newer ones; press Run to train it again")

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if errors.Is(err, errGone) {
		status = http.StatusGone
	} else if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		status, err = http.StatusRequestEntityTooLarge, errLargeFile
	}
	http.Error(w, page.Word(err), status)
}

// answer makes a handler that takes and gives JSON.
func answer[In, Out any](work func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			refuse(w, fmt.Errorf("the request cannot be read: %w", err))
			return
		}
		out, err := work(r, in)
		var body []byte
		if err == nil {
			body, err = json.Marshal(out)
		}
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // the page has gone
	}
}

type nothing = struct{}

func download(file func(*http.Request, nothing) ([]byte, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := file(r, nothing{})
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", "attachment")
		_, _ = w.Write(body) // the page has gone
	}
}

func saved(model *mlp.Model) ([]byte, error) {
	var file bytes.Buffer
	err := model.Save(&file)
	return file.Bytes(), err
}

// onRun gives the run that the path names to one request at a time.
func onRun[In, Out any](s *Server, work func(*run, *http.Request, In) (Out, error)) func(*http.Request, In) (Out, error) {
	return func(r *http.Request, in In) (out Out, err error) {
		s.mu.Lock()
		found := s.take(r.PathValue("id"))
		if found != nil {
			s.runs = append(s.runs, found)
		}
		s.mu.Unlock()
		if found == nil {
			return out, errGone
		}
		found.mu.Lock()
		defer found.mu.Unlock()
		if found.trainer == nil {
			return out, errGone
		}
		return work(found, r, in)
	}
}

// take removes a run from the list and returns it, or nil. The caller holds s.mu.
func (s *Server) take(id string) *run {
	at := slices.IndexFunc(s.runs, func(r *run) bool { return r.id == id })
	if at < 0 {
		return nil
	}
	found := s.runs[at]
	s.runs = slices.Delete(s.runs, at, at+1)
	return found
}

func (s *Server) keep(r *run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.id = rand.Text()
	if s.runs = append(s.runs, r); len(s.runs) > maxRuns {
		s.take(s.runs[0].id).close()
	}
}

func (s *Server) closeRun(r *http.Request, _ nothing) (nothing, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.take(r.PathValue("id")); found != nil {
		found.close()
	}
	return nothing{}, nil
}

// Close ends every run.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runs {
		r.close()
	}
	s.runs = nil
}
