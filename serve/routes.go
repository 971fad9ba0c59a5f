package serve

import (
	"crypto/subtle"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/mlp/mlp/internal/message"
)

// A route is a path, and what answers it.
type route struct {
	method, pattern string // no method means any
	open            bool   // it needs no token
	answer          func(*call) error
}

func (s *Server) routes() []route {
	const get, post = http.MethodGet, http.MethodPost
	return []route{
		{post, "/predict", false, s.predict},
		{post, "/models/{model}/predict", false, s.predict},
		{get, "/models", false, s.listModels},
		{get, "/healthz", true, live},
		{get, "/readyz", true, s.ready},
		{get, "/metrics", false, s.metrics.expose},
		{get, "/openapi.json", false, s.openAPI},
		{get, "/v2", false, serverMetadata},
		{get, "/v2/health/live", true, live},
		{get, "/v2/health/ready", true, s.ready},
		{get, "/v2/models/{model}", false, s.modelMetadata},
		{get, "/v2/models/{model}/ready", false, s.modelReady},
		{post, "/v2/models/{model}/infer", false, s.infer},
		{get, "/v2/models/{model}/versions/{version}", false, s.modelMetadata},
		{get, "/v2/models/{model}/versions/{version}/ready", false, s.modelReady},
		{post, "/v2/models/{model}/versions/{version}/infer", false, s.infer},
		{"", "/", false, noRoute},
	}
}

// A call is one request, and room for its work that later calls reuse.
type call struct {
	w     http.ResponseWriter
	r     *http.Request
	began time.Time
	response

	// These are for predictions.
	ticket
	model  *served
	in     []byte
	batch  batch
	answer answer
	rows   int // that were answered
}

var calls = sync.Pool{New: func() any { return new(call) }}

// release keeps only small buffers, so that one large request does not pin its memory.
func (c *call) release() {
	if !c.isBulk && cap(c.out) <= flushBytes {
		*c = call{in: c.in[:0], response: response{out: c.out[:0]}, batch: c.batch.emptied(), answer: c.answer.emptied()}
		calls.Put(c)
	}
}

func (s *Server) handler(r route) http.HandlerFunc {
	observe := s.metrics.observer(r.pattern)
	return func(w http.ResponseWriter, request *http.Request) {
		c := calls.Get().(*call)
		c.w, c.r, c.began, c.status = w, request, time.Now(), http.StatusOK
		if s.draining.Load() {
			w.Header().Set("Connection", "close")
		}
		err, cause := s.attempt(r, c), ""
		cutOff := c.sendErr != nil || err != nil && c.begun
		if cutOff {
			cause = "cut_off"
		} else if err != nil {
			cause = c.refuse(err)
		}
		took := time.Since(c.began)
		observe(c.status, took)
		s.record(r, c, cause, took)
		c.release()
		if cutOff && request.Context().Value(http.ServerContextKey) != nil {
			panic(http.ErrAbortHandler) // or net/http would end the part that was sent as if it were the whole
		}
	}
}

func (s *Server) attempt(r route, c *call) (err error) {
	defer func() {
		if recover() != nil { // the value may quote a cell; the stack does not
			s.log.Error("panic", "route", r.pattern, "stack", string(debug.Stack()))
			err = internalFault.because("the server failed on this request; its log has the details")
		}
	}()
	if !r.open && !s.authorized(c.r) {
		c.w.Header().Set("WWW-Authenticate", "Bearer")
		return unauthorized.because("the token is missing or wrong; send the header Authorization: Bearer TOKEN")
	}
	if method := c.r.Method; r.method != "" && method != r.method && (method != http.MethodHead || r.method != http.MethodGet) {
		c.w.Header().Set("Allow", r.method)
		return wrongMethod.because("%s takes %s, not %s", r.pattern, r.method, message.Quote(method))
	}
	return r.answer(c)
}

func (s *Server) authorized(r *http.Request) bool {
	if s.options.Token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(s.options.Token)) == 1
}

// record logs only what the server itself chose: error texts and URLs can hold cells.
func (s *Server) record(r route, c *call, cause string, took time.Duration) {
	level := slog.LevelDebug
	if cause != "" {
		level = slog.LevelWarn
	}
	if !s.log.Enabled(c.r.Context(), level) {
		return
	}
	attributes := []slog.Attr{
		slog.String("route", r.pattern), slog.Int("status", c.status),
		slog.Float64("seconds", took.Seconds()), slog.String("client", c.r.RemoteAddr),
	}
	if c.model != nil {
		attributes = append(attributes, slog.String("model", c.model.name), slog.Int("rows", c.rows))
	}
	if cause != "" {
		attributes = append(attributes, slog.String("cause", cause))
	}
	s.log.LogAttrs(c.r.Context(), level, "request", attributes...)
}

func live(c *call) error { return c.sendJSON(object{"live": true}) }

func (s *Server) ready(c *call) error {
	ready := !s.draining.Load() && len(*s.models.Load()) > 0
	if !ready {
		c.status = http.StatusServiceUnavailable
	}
	return c.sendJSON(object{"live": true, "ready": ready})
}

func noRoute(c *call) error {
	return notFound.because("there is nothing at %s; POST /predict predicts, and GET /openapi.json lists every route",
		message.Quote(c.r.URL.Path))
}
