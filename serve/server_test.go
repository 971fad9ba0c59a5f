package serve

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A pending is a request to /predict whose body has not been sent.
type pending struct{ net.Conn }

func claim(t *testing.T, s site, length int) pending {
	conn := sure(new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.url, "http://")))
	t.Cleanup(func() { _ = conn.Close() })
	sure(fmt.Fprintf(conn, "POST /predict HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n", length))
	return pending{conn}
}

func (p pending) finish(body string) reply {
	sure(io.WriteString(p, body))
	return p.reply()
}

func (p pending) reply() reply {
	response, err := http.ReadResponse(bufio.NewReader(p), nil)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, string(sure(io.ReadAll(response.Body)))}
}

func logged() (*slog.Logger, *logBuffer) {
	log := new(logBuffer)
	return slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})), log
}

func underWay(t *testing.T, s *Server, n int64) {
	t.Helper()
	eventually(t, fmt.Sprint(n, " requests were under way"), func() bool { return s.queue.underWay() == n })
}

func TestItIsReadyOnceItHasAModel(t *testing.T) {
	server := New(Options{})
	s := host(t, server)
	s.get("/healthz").expect(t, 200)
	s.get("/v2/health/live").expect(t, 200, `"live":true`)
	s.get("/readyz").expect(t, 503)
	s.post("/predict", "[]").expect(t, 503, "no model")
	if server.SetModel("a/b", sum(0)) == nil || server.SetModel("..", sum(0)) == nil || server.SetModel("a", nil) == nil || server.SetModel("a b", sum(0)) != nil {
		t.Error("a bad name or model was taken, or a good one refused")
	}
	s.get("/v2/health/ready").expect(t, 200, `"ready":true`)
	s.do(http.MethodHead, "/readyz", nil).expect(t, 200)
	s.get("/v2/models/a%20b/ready").expect(t, 200, `"name":"a b"`)
	s.get("/models").expect(t, 200, `{"kind":"number","name":"column 2"}`, `"task":"regress"`)
}

func TestATokenGuardsAllButTheProbes(t *testing.T) {
	server := newServer(Options{Token: "open-sesame"}, "sum")
	s := host(t, server)
	for _, r := range server.routes() {
		path, want := strings.NewReplacer("{model}", "sum", "{version}", "1").Replace(r.pattern), 401
		if regexp.MustCompile(`health|readyz`).MatchString(path) {
			want = 200
		}
		for _, given := range []string{"", "Bearer", "Bearer open-sesam", "Bearer open-sesame2", "Basic open-sesame", "open-sesame"} {
			s.do(r.method, path, nil, "Authorization: "+given).expect(t, want)
		}
	}
	if r := s.post("/predict", "[]"); r.header.Get("WWW-Authenticate") != "Bearer" {
		t.Errorf("got %v", r)
	}
	s.post("/predict", "[[1,2]]", "Authorization: bearer open-sesame").expect(t, 200, ":21}")
}

func TestItServesTLS(t *testing.T) {
	borrowed := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer borrowed.Close()
	s, _ := run(t, newServer(Options{TLS: &tls.Config{Certificates: borrowed.TLS.Certificates}}, "sum"), listen(t))
	if r := s.get("/healthz"); r.status == 200 {
		t.Error("it answered plain HTTP")
	}
	s.url, s.client = strings.Replace(s.url, "http", "https", 1), borrowed.Client()
	s.post("/predict", "[[1,2]]").expect(t, 200, ":21}")
}

// everywhere is a loopback listener that says it is on every interface.
type everywhere struct{ net.Listener }

func (everywhere) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 8080} }

func TestListeningWidelyUnguardedIsWarnedOf(t *testing.T) {
	for _, c := range []struct {
		listener       net.Listener
		token, warning string
	}{{listen(t), "", ""}, {everywhere{listen(t)}, "", "with no token"}, {everywhere{listen(t)}, "t", "without TLS"}} {
		logger, log := logged()
		_, stop := run(t, New(Options{Logger: logger, Token: c.token}), c.listener)
		if err := stop(); err != nil || strings.Contains(log.String(), "WARN") != (c.warning != "") || !strings.Contains(log.String(), c.warning) {
			t.Errorf("wanted %q, and got %v and %s", c.warning, err, log)
		}
	}
}

func TestTheLogHoldsNoRowData(t *testing.T) {
	logger, log := logged()
	s, stop := run(t, newServer(Options{Logger: logger, Token: "SECRET"}, "class"), listen(t))
	const token = "Authorization: Bearer SECRET"
	s.post("/predict", `{"size": 1, "seen at": 1, "city": "SECRET", "code": 1}`, token).expect(t, 200, "SECRET")
	s.post("/predict", `{"size": "SECRET", "seen at": 1, "city": "", "code": 1}`, token).expect(t, 400, "SECRET")
	s.post("/predict", cellsCSV+"Oslo,1,SECRET,1\n", token, asCSV).expect(t, 400, "SECRET")
	s.post("/predict?SECRET=1", `{}`, token).expect(t, 400, "SECRET")
	s.post("/models/SECRET/predict", `{}`, token).expect(t, 404, "SECRET")
	s.post("/v2/models/class/infer", `{"inputs": [{"name": "SECRET"}]}`, token).expect(t, 400, "SECRET")
	s.do("SECRET", "/SECRET", nil, "Authorization: Bearer SECRET2").expect(t, 401)
	metrics := s.get("/metrics", token).expect(t, 200).body
	if err := stop(); err != nil || strings.Contains(log.String()+metrics, "SECRET") {
		t.Errorf("%v\n%s\n%s", err, log, metrics)
	}
	causes := ""
	for line := range strings.Lines(log.String()) {
		if entry := (reply{body: line}).object(); entry["msg"] == "request" {
			causes += fmt.Sprintln(entry["status"], entry["cause"], entry["rows"])
		}
	}
	for _, want := range []string{"200 <nil> 1", "400 bad_rows 0", "400 bad_tensor", "404 not_found", "401 unauthorized"} {
		if !strings.Contains(causes, want) {
			t.Errorf("%q is not among\n%s", want, causes)
		}
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("SECRET") }

func TestAPanicCostsOneRequestAndLogsNoValue(t *testing.T) {
	logger, log := logged()
	server, w := newServer(Options{Logger: logger}, "sum"), httptest.NewRecorder()
	server.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/predict", panicking{}))
	if w.Code != 500 || server.queue.underWay() != 0 || !strings.Contains(log.String(), "panicking") || strings.Contains(log.String(), "SECRET") {
		t.Errorf("the status is %d, and the log: %s", w.Code, log)
	}
}

func TestMetricsCountRequestsAndRows(t *testing.T) {
	server := newServer(Options{})
	s := host(t, server)
	s.post("/models/sum/predict", "[[1,2],[3,4],[5,6]]").expect(t, 200)
	s.post("/models/class/predict", cellsJSON[2]).expect(t, 200)
	s.post("/models/sum/predict", "[").expect(t, 400)
	s.get("/metrics").expect(t, 200, "go_goroutines", "mlp_requests_in_flight 0\n", `mlp_rows_total{model="sum"} 3`+"\n",
		`mlp_requests_total{code="200",route="/models/{model}/predict"} 2`, `mlp_requests_total{code="400",route="/models/{model}/predict"} 1`,
		`mlp_request_duration_seconds_count{route="/models/{model}/predict"} 3`,
		`mlp_surprised_requests_total{model="class"} 1`, `mlp_surprised_requests_total{model="sum"} 0`)
}

func TestOpenAPIDescribesEveryRouteAndModel(t *testing.T) {
	server := newServer(Options{Token: "t"}, "class")
	r := host(t, server).get("/openapi.json", "Authorization: Bearer t").expect(t, 200, `"required":["size","seen at","city","code"]`, `"security":[{"token":[]}]`, `"servers":[{"url":"."}]`)
	var description struct {
		Paths      map[string]map[string]struct{ Security *[]any }
		Components map[string]map[string]any
	}
	if err := json.Unmarshal([]byte(r.body), &description); err != nil || len(description.Paths) != len(server.routes())-1 {
		t.Fatalf("%d paths are described; %v", len(description.Paths), err)
	}
	for _, route := range server.routes() {
		operation, ok := description.Paths[route.pattern][strings.ToLower(route.method)]
		if route.pattern != "/" && (!ok || route.open != (operation.Security != nil)) {
			t.Errorf("%s %s is not described as it is", route.method, route.pattern)
		}
	}
	for _, reference := range regexp.MustCompile(`#/components/(\w+)/(\w+)`).FindAllStringSubmatch(r.body, -1) {
		if description.Components[reference[1]][reference[2]] == nil {
			t.Errorf("%s is not defined", reference[0])
		}
	}
}

func TestAStalledClientIsCutOff(t *testing.T) {
	s, _ := run(t, newServer(Options{Timeout: 500 * time.Millisecond}, "sum"), listen(t))
	silent := sure(new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.url, "http://")))
	defer silent.Close()
	claim(t, s, 7).finish("[[1,").expect(t, 408, "did not arrive in time")
	if _, err := io.ReadAll(silent); err != nil {
		t.Error(err)
	}
}

func TestADrainFinishesRequestsUnderWay(t *testing.T) {
	server := newServer(Options{}, "sum")
	s, stop := run(t, server, listen(t))
	request, stopped := claim(t, s, 7), make(chan error, 1)
	underWay(t, server, 1)
	go func() { stopped <- stop() }()
	eventually(t, "it stopped accepting", func() bool { return s.get("/healthz").status == 0 })
	if len(stopped) > 0 {
		t.Error("Serve returned with a request under way")
	}
	request.finish("[[1,2]]").expect(t, 200, ":21}")
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}

func TestADrainDelayFailsReadinessButAnswers(t *testing.T) {
	s, stop := run(t, newServer(Options{DrainDelay: time.Second}, "sum"), listen(t))
	s.get("/readyz").expect(t, 200)
	go func() { _ = stop() }()
	eventually(t, "it was not ready", func() bool { return s.get("/readyz").status != 200 })
	s.get("/readyz").expect(t, 503)
	s.post("/predict", "[[1,2]]").expect(t, 200, ":21}")
}
