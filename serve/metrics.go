package serve

import (
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics have a registry of their own, so that servers can share a process. No
// label takes its value from a request.
type metrics struct {
	handler                           http.Handler
	requests, rows, surprised, loaded *prometheus.CounterVec
	seconds                           *prometheus.HistogramVec
	info                              *prometheus.GaugeVec
}

func newMetrics(q *queue, models *atomic.Pointer[catalog]) *metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &metrics{
		requests:  counter("mlp_requests_total", "Requests answered.", "route", "code"),
		rows:      counter("mlp_rows_total", "Rows predicted.", "model"),
		surprised: counter("mlp_surprised_requests_total", "Predictions with an unseen category, a first empty cell or drift.", "model"),
		loaded:    counter("mlp_model_loads_total", "Attempts to load a model's file.", "model", "result"),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "mlp_request_duration_seconds", Help: "Time from a request's header to its answer.",
			Buckets: prometheus.ExponentialBuckets(25e-6, 4, 11),
		}, []string{"route"}),
		info: prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "mlp_model_info", Help: "1 for each model in service."}, []string{"model", "digest"}),
	}
	underWay := prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "mlp_requests_in_flight", Help: "Predictions that are arriving, waiting or running."},
		func() float64 { return float64(q.underWay()) })
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, m.rows, m.surprised, m.loaded, m.seconds, m.info, underWay, tallies{models},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

// tallies collects those of the models in service, so a model that has gone leaves no series.
type tallies struct{ models *atomic.Pointer[catalog] }

// Describe names nothing, since the models may change.
func (tallies) Describe(chan<- *prometheus.Desc) {}

func (t tallies) Collect(into chan<- prometheus.Metric) {
	for _, m := range *t.models.Load() {
		m.tally.collect(into)
	}
}

// observer returns what counts a route's requests. A route has no series until it is used.
func (m *metrics) observer(route string) func(status int, took time.Duration) {
	answered := sync.OnceValue(func() prometheus.Counter { return m.requests.WithLabelValues(route, "200") })
	seconds := sync.OnceValue(func() prometheus.Observer { return m.seconds.WithLabelValues(route) })
	return func(status int, took time.Duration) {
		if seconds().Observe(took.Seconds()); status == http.StatusOK {
			answered().Inc()
		} else {
			m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		}
	}
}

func (m *metrics) expose(c *call) error {
	m.handler.ServeHTTP(c.w, c.r)
	return nil
}
