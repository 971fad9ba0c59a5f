//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A serving is `mlp serve` as a process of its own.
type serving struct {
	*exec.Cmd
	log *bufio.Scanner
	url string
}

func startServing(t *testing.T, args ...string) *serving {
	t.Helper()
	s := &serving{Cmd: exec.CommandContext(t.Context(), "mlp", append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...)}
	stderr, err := s.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	start(t, s.Cmd)
	t.Cleanup(func() { _ = s.Wait() }) // the test's context has killed it
	s.log = bufio.NewScanner(stderr)
	s.url = s.await(t, "listening")["url"].(string)
	return s
}

// await reads the log up to a message.
func (s *serving) await(t *testing.T, message string) (entry map[string]any) {
	t.Helper()
	for entry["msg"] != message {
		if !s.log.Scan() || json.Unmarshal(s.log.Bytes(), &entry) != nil {
			t.Fatalf("waiting for %q, the log had %q", message, s.log.Text())
		}
	}
	return entry
}

// postCSV returns the status and then the body, or else an error's text.
func postCSV(t *testing.T, client *http.Client, url, token string, body io.Reader) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	if err != nil {
		return err.Error()
	}
	// With Expect, the body is not read until the server's handler asks for it.
	request.Header = http.Header{"Content-Type": {"text/csv"}, "Accept": {"text/csv"}, "Authorization": {"Bearer " + token}, "Expect": {"100-continue"}}
	response, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(text))
}

func TestServeAnswersAsPredictDoesThroughAReloadAndADrain(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(tokenVariable, "open-sesame")
	const cells = "day;city;size\n2024-03-01;Oslo;1,5\n2024-03-09;Paris;\n"
	writeFile(t, "cells.csv", cells)
	writeFile(t, "train.csv", "size,city,day,y\n"+strings.Repeat("1,Oslo,2024-01-05,1\n2,Rome,2024-02-17,2\n4,Oslo,2024-05-20,3\n", 5))
	mlpOK(t, "train", "train.csv", "--task", "classify", "--hidden", "4", "--epochs", "3", "-o", "shop.mlp")
	mlpOK(t, "train", "train.csv", "--task", "regress", "--hidden", "4", "--epochs", "3", "-o", "v2.mlp")
	s, client := startServing(t, "shop.mlp", "amount=v2.mlp"), &http.Client{Transport: &http.Transport{ExpectContinueTimeout: 1 << 40}}
	same := func(got string, predict ...string) {
		t.Helper()
		if want := "200 " + mlpOK(t, append([]string{"predict"}, predict...)...); got != want {
			t.Errorf("got\n%s\nwanted\n%s", got, want)
		}
	}
	shop := s.url + "/models/shop/predict"
	same(postCSV(t, client, shop, "open-sesame", strings.NewReader(cells)), "shop.mlp", "cells.csv", "--proba")
	same(postCSV(t, client, s.url+"/models/amount/predict", "open-sesame", strings.NewReader(cells)), "v2.mlp", "cells.csv")
	if got := postCSV(t, client, shop, "guess", strings.NewReader(cells)); !strings.HasPrefix(got, "401") {
		t.Errorf("with a wrong token: %s", got)
	}

	mlpOK(t, "train", "train.csv", "--task", "classify", "--hidden", "5", "--epochs", "3", "-o", "shop.mlp")
	s.await(t, "serving")

	body, feed := io.Pipe()
	answer := make(chan string)
	go func() { answer <- postCSV(t, client, shop, "open-sesame", body) }()
	_, _ = io.WriteString(feed, cells[:5])
	if err := s.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	s.await(t, "draining")
	_, _ = io.WriteString(feed, cells[5:])
	_ = feed.Close()
	same(<-answer, "shop.mlp", "cells.csv", "--proba")
	s.await(t, "stopped")
	if err := s.Wait(); err != nil {
		t.Errorf("after the drain: %v", err)
	}
}

func writeKeyPair(t *testing.T, pair tls.Certificate) {
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	writeFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

func TestServeTakesTLSAndATokenFromFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	borrowed := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer borrowed.Close()
	writeKeyPair(t, borrowed.TLS.Certificates[0])
	writeFile(t, "token", "\ufeffopen-sesame\r\n")
	mlpOK(t, "train", "example:xor", "--hidden", "2", "--epochs", "1")
	s := startServing(t, "model.mlp", "--tls-cert", "cert.pem", "--tls-key", "key.pem", "--token-file", "token", "--log-requests")
	for token, want := range map[string]string{"open-sesame": "200 prediction", "": "401"} {
		got := postCSV(t, borrowed.Client(), s.url+"/predict", token, strings.NewReader("x1,x2\n0,1\n"))
		if !strings.HasPrefix(s.url, "https:") || !strings.HasPrefix(got, want) || fmt.Sprint(s.await(t, "request")["status"]) != want[:3] {
			t.Errorf("%s gave %s, and logged %s", s.url, got, s.log.Text())
		}
	}
}

func TestServeRefusesToStartWrongly(t *testing.T) {
	t.Chdir(t.TempDir())
	taken := httptest.NewServer(nil)
	defer taken.Close()
	writeFile(t, "blank", "\n")
	mlpOK(t, "train", "example:xor", "--hidden", "2", "--epochs", "1")
	for _, c := range []struct {
		args   string
		status int
		cause  string
	}{
		{"", exitUsage, "MODEL is missing"},
		{"-", exitUsage, "standard input"},
		{"model.mlp old/model.mlp", exitUsage, `two models are named "model"`},
		{"model.mlp --addr 8080", exitUsage, "a host and a port"},
		{"model.mlp --timeout 5", exitUsage, "such as 500ms"},
		{"model.mlp --tls-cert blank", exitUsage, "go together"},
		{"model.mlp --tls-cert blank --tls-key blank", exitFailed, "PEM"},
		{"model.mlp --token-file blank", exitFailed, "blank must hold a token"},
		{"absent.mlp", exitFailed, "absent.mlp: no such file"},
		{"blank", exitFailed, "not an mlp model"},
		{"model.mlp", exitFailed, "choose another address"},
	} {
		var stderr bytes.Buffer
		args := append([]string{"serve", "--addr", taken.Listener.Addr().String()}, strings.Fields(c.args)...)
		if status := (&app{stdout: io.Discard, stderr: &stderr}).run(t.Context(), args); status != c.status || !strings.Contains(stderr.String(), c.cause) {
			t.Errorf("%s: status %d, %s", c.args, status, &stderr)
		}
	}
	t.Setenv(tokenVariable, "")
	if _, err := readToken(""); err == nil {
		t.Error("an empty token in the environment was taken for none")
	}
}

func TestServeNamesModelsAfterTheirFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("lr=0.1.mlp", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	names, files, err := nameModels([]string{"a/b.mlp", "c=d/e=f.mlp", "lr=0.1.mlp", "g/h=i/j"})
	if err != nil || !slices.Equal(names, []string{"b", "c", "lr=0.1", "j"}) || files[1] != "d/e=f.mlp" {
		t.Errorf("got %q, %q, %v", names, files, err)
	}
}

func TestServeCollectsLessOftenUnlessGOGCIsSet(t *testing.T) {
	for setting, want := range map[string]string{"": "400", "50": "50"} {
		t.Setenv("GOGC", setting)
		t.Chdir(t.TempDir())
		if err := os.WriteFile("and.json", []byte(`{"Theta1": [[-30, 20, 20]]}`), 0o600); err != nil {
			t.Fatal(err)
		}
		if log, err := exec.CommandContext(t.Context(), "mlp", "import", "and.json").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, log)
		}
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, startServing(t, defaultModel).url+"/metrics", nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); !bytes.Contains(text, []byte("\ngo_gc_gogc_percent "+want+"\n")) {
			t.Errorf("with GOGC=%s the percentage is not %s:\n%s", setting, want, text)
		}
	}
}
