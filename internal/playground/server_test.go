package playground

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/mlp/mlp"
)

// A client calls a server's handler, without a socket.
type client struct {
	t      *testing.T
	server *Server
}

func newClient(t *testing.T) client {
	server := New(func(data []string, c mlp.Config) string { return fmt.Sprint(data, " for ", c.Epochs) })
	t.Cleanup(server.Close)
	return client{t, server}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c client) send(ctx context.Context, method, path string, body any, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(ctx, method, "http://127.0.0.1:8090"+path, bytes.NewReader(must(json.Marshal(body))))
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response := httptest.NewRecorder()
	c.server.ServeHTTP(response, request)
	return response
}

func (c client) get(path string) []byte {
	c.t.Helper()
	response := c.send(c.t.Context(), http.MethodGet, path, nil)
	if response.Code != http.StatusOK {
		c.t.Fatalf("%s: %d %s", path, response.Code, response.Body)
	}
	return response.Body.Bytes()
}

func post[T any](c client, path string, body any) (answer T) {
	c.t.Helper()
	response := c.send(c.t.Context(), http.MethodPost, path, body)
	if err := json.Unmarshal(response.Body.Bytes(), &answer); err != nil {
		c.t.Fatalf("%s: %d %.200s", path, response.Code, response.Body)
	}
	return answer
}

// start returns a run and its path.
func (c client) start(from source, asked settings) (startAnswer, string) {
	c.t.Helper()
	answer := post[startAnswer](c, "/api/runs", startRequest{source: from, Settings: asked})
	if answer.Problem != "" {
		c.t.Fatal(answer.Problem)
	}
	return answer, "/api/runs/" + answer.ID
}

// train goes on to an epoch, or to the run's end.
func (c client) train(run string, epoch int) (f frame) {
	c.t.Helper()
	for f.Stop == "" && f.Epoch < epoch {
		f = post[frame](c, run+"/train", trainRequest{epoch - f.Epoch})
	}
	return f
}

func TestOnlyThePageItselfIsAnswered(t *testing.T) {
	c := newClient(t)
	for _, test := range []struct {
		method, path string
		headers      []string
		want         int
	}{
		{"GET", "/", []string{"Host", "localhost:8090"}, 200},
		{"GET", "/main.js", []string{"Host", "[::1]:8090", "Sec-Fetch-Site", "same-origin"}, 200},
		{"POST", "/api/runs", []string{"Origin", "http://127.0.0.1:8090"}, 200},
		{"GET", "/?data=xor", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate"}, 200},
		{"GET", "/", []string{"Host", "example.test:8090"}, 403},
		{"GET", "/", []string{"Host", "localhost.example.test"}, 403},
		{"POST", "/api/runs", []string{"Origin", "http://example.test"}, 403},
		{"POST", "/api/runs", []string{"Origin", "http://127.0.0.1:8091"}, 403},
		{"POST", "/api/runs", []string{"Origin", "null"}, 403},
		{"GET", "/api/digits/digits.mlp", []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Mode", "navigate"}, 403},
	} {
		response := c.send(t.Context(), test.method, test.path, source{Data: "xor"}, test.headers...)
		if response.Code != test.want || !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%v: got %d with %v", test, response.Code, response.Header())
		}
	}
}

func TestTheRunUsedLongestAgoMakesRoom(t *testing.T) {
	c, runs := newClient(t), []string{}
	for i := range maxRuns + 1 {
		if i == maxRuns {
			c.get(runs[0] + "/model.mlp")
		}
		_, run := c.start(source{Data: "and"}, settings{"preset": "logistic"})
		runs = append(runs, run)
	}
	post[nothing](c, runs[2]+"/close", nothing{})
	for i, want := range []int{http.StatusOK, http.StatusGone, http.StatusGone, http.StatusOK} {
		if got := c.send(t.Context(), http.MethodPost, runs[i]+"/train", trainRequest{1}).Code; got != want {
			t.Errorf("run %d: got %d, want %d", i, got, want)
		}
	}
}

func TestNothingIsTrainedForAPageThatHasGone(t *testing.T) {
	c := newClient(t)
	_, run := c.start(source{Data: "xor"}, settings{"hidden": "2"})
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	c.send(gone, http.MethodPost, run+"/train", trainRequest{1000})
	c.send(gone, http.MethodPost, "/api/digits", nothing{})
	if f := post[frame](c, run+"/train", trainRequest{1}); f.Epoch != 1 || c.server.digits.model != nil {
		t.Errorf("the next epoch is %d, and the digits' model is %v", f.Epoch, c.server.digits.model)
	}
}

var namesAFlagOrField = regexp.MustCompile(`--\w|Config\.|Options\.`)

func TestWhatCannotBeTrainedGetsAMessageThatSaysWhy(t *testing.T) {
	c := newClient(t)
	file := func(text string) startRequest {
		return startRequest{source: source{Data: "file", File: []byte(text), FileName: "my.csv"}}
	}
	spiral := func(key, value string) startRequest {
		return startRequest{source: source{Data: "spiral"}, Settings: settings{key: value}}
	}
	var measurements strings.Builder
	for i := range 100 {
		fmt.Fprintf(&measurements, "%d.5,%d.25,%d\n", i%7, i%11, i)
	}
	for want, request := range map[string]startRequest{
		`no set "iris"`:                  {source: source{Data: "iris"}},
		"at least two classes":           {source: source{Data: "blank", Added: []point{{1, 1, "0"}}}},
		"spread in both directions":      {source: source{Data: "blank", Added: []point{{1.5, 1, "0"}, {2.5, 1, "1"}}}},
		"too far out":                    {source: source{Data: "and", Added: []point{{1e300, 1, "0"}}}},
		"usable inputs is 3":             file("a,b,c,y\n1.5,2.5,3.5,p\n4.5,5.5,6.5,q\n"),
		`"b" is read as a category`:      file("a,b,y\n1.5,u,p\n4.5,v,q\n2.5,u,q\n3.5,v,p\n"),
		`is 1, as "b" is left out`:       file("a,b,c,y\n1.5,7,7,p\n4.5,7,7,q\n"),
		`"b" is the same at every point`: file("a,b,y\n1.5,7,p\n4.5,7,q\n"),
		"my.csv:3":                       file("a,b,y\n1.5,2.5,p\n4.5,5.5,q,7\n"),
		"100 classes":                    file(measurements.String() + measurements.String()),
		"not likely to be the target":    file(measurements.String()),
		"5002 points":                    file(strings.Repeat("1.5,2.5,0\n3.5,4.5,1\n", 2501)),
		"up to 1 MiB":                    file(strings.Repeat("1", maxRequest)),
		"1 to 128 units":                 spiral("hidden", "129"),
		"up to 6 layers":                 spiral("hidden", "1,1,1,1,1,1,1"),
		"from 1 to 20000":                spiral("epochs", "20001"),
		"from 1 to 6":                    spiral("poly", "7"),
		`the rate is "fast"`:             spiral("lr", "fast"),
		"nothing is learned":             spiral("lr", "0"),
		"Rate is NaN":                    spiral("lr", "NaN"),
		`the seed is "-1"`:               spiral("seed", "-1"),
		`Activation is "swish"; the cho`: spiral("activation", "swish"),
	} {
		response := c.send(t.Context(), http.MethodPost, "/api/runs", request)
		answer := startAnswer{Problem: response.Body.String()}
		if response.Code == http.StatusOK {
			must(0, json.Unmarshal(response.Body.Bytes(), &answer))
		}
		if !strings.Contains(answer.Problem, want) || answer.ID != "" || namesAFlagOrField.MatchString(answer.Problem) {
			t.Errorf("got %.200q, want %q", answer.Problem, want)
		}
	}
}
