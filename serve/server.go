// Package serve answers predictions over HTTP: JSON records or CSV at /predict, and
// the Open Inference Protocol under /v2. A running server describes all its routes
// at /openapi.json.
//
// A [Server] is an [http.Handler]. [Server.Serve] adds timeouts, TLS and a drain.
package serve

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Options configure a Server. A zero field means the default beside it, or else "off".
type Options struct {
	// Token is the bearer token that every route needs, but for liveness and readiness.
	Token string
	// Queue is how many predictions may wait besides those that run; 1,024. Any more get 503.
	// Small and bulk predictions are counted apart.
	Queue int
	// Timeout is how long a prediction may wait for its turn and its memory; 30 s. Serve allows
	// as long again for a request to arrive, and again for its answer to be taken.
	Timeout time.Duration
	// Logger gets no cell, key or URL of any request. Refusals are warnings, and
	// other requests are logged at the debug level.
	Logger *slog.Logger
	// LockSchema refuses to replace a model by one with another task, or other columns, kinds
	// of columns, classes or targets. Without it, such a model is served with a warning.
	LockSchema bool
	// AbsentAsMissing takes a key that a JSON record lacks as null, for clients that
	// leave out empty values. Without it, the request is refused.
	AbsentAsMissing bool

	// These are for Serve.
	TLS        *tls.Config
	DrainDelay time.Duration // how long to go on answering once readiness has turned to 503
}

// A Server answers for a set of named models. It is safe to use from many goroutines.
type Server struct {
	options  Options
	log      *slog.Logger
	mux      *http.ServeMux
	queue    *queue
	metrics  *metrics
	draining atomic.Bool

	models  atomic.Pointer[catalog]
	setting sync.Mutex
}

// New returns a Server with no models; [Server.SetModel] and [Server.Watch] add them.
func New(options Options) *Server {
	options.Queue = cmp.Or(max(options.Queue, 0), 1024)
	options.Timeout = cmp.Or(max(options.Timeout, 0), 30*time.Second)
	s := &Server{options: options, log: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)), mux: http.NewServeMux()}
	s.queue = newQueue(runtime.GOMAXPROCS(0), options.Queue, options.Timeout)
	s.metrics = newMetrics(s.queue, &s.models)
	s.models.Store(&catalog{})
	for _, r := range s.routes() {
		s.mux.Handle(r.pattern, s.handler(r))
	}
	return s
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Serve answers on the listener, which it closes, until the context ends. It then
// drains: it reports that it is not ready, stops accepting, and returns nil once the
// requests under way have their answers.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer func() { _ = listener.Close() }()
	server := &http.Server{
		Handler: s, TLSConfig: s.options.TLS.Clone(), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: min(s.options.Timeout, 10*time.Second), ReadTimeout: s.options.Timeout,
		WriteTimeout: 3 * s.options.Timeout, // it runs from the header, through the body and the queue
		IdleTimeout:  2 * time.Minute,
		ErrorLog:     slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	s.draining.Store(false)
	s.announce(listener.Addr())
	stopped := make(chan error, 1)
	go func() {
		if s.options.TLS != nil {
			stopped <- server.ServeTLS(lazyListener{listener}, "", "")
		} else {
			stopped <- server.Serve(lazyListener{listener})
		}
	}()
	select {
	case err := <-stopped:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
		return s.drain(context.WithoutCancel(ctx), server)
	}
}

func (s *Server) announce(address net.Addr) {
	scheme := "http://"
	if s.options.TLS != nil {
		scheme = "https://"
	}
	if tcp, ok := address.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() {
		if s.options.Token == "" {
			s.log.Warn("listening beyond loopback with no token: anyone who can reach this address can use the models", "address", address.String())
		} else if s.options.TLS == nil {
			s.log.Warn("listening beyond loopback without TLS: the token crosses the network as plain text", "address", address.String())
		}
	}
	s.log.Info("listening", "url", scheme+address.String())
}

func (s *Server) drain(ctx context.Context, server *http.Server) error {
	s.draining.Store(true)
	s.log.Info("draining", "requests", s.queue.underWay())
	time.Sleep(s.options.DrainDelay)
	// Shutdown takes five seconds to give up on a connection that has sent nothing.
	patience := server.WriteTimeout + 6*time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return errors.Join(fmt.Errorf("requests were cut off after a drain of %v: %w", patience, err), server.Close())
	}
	s.log.Info("stopped")
	return nil
}
