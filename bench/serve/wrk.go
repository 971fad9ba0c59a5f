package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// script makes wrk post a record, and end with a line of JSON. Every server gets the same bytes.
const script = `
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = [==[%s]==]

function done(summary)
  local e = summary.errors
  print(string.format('result {"requests": %%d, "microseconds": %%d, "errors": %%d}',
    summary.requests, summary.duration, e.connect + e.read + e.write + e.status + e.timeout))
end
`

func writeScript(path string) error {
	record, err := firstRecord()
	if err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, script, record), 0o600)
}

type result struct{ Requests, Microseconds, Errors int }

func (r result) rate() float64 { return 1e6 * float64(r.Requests) / float64(r.Microseconds) }

// load runs wrk. Any request that failed, or got a status over 399, is an error.
func (s *server) load(ctx context.Context, length time.Duration) (r result, _ error) {
	text, err := output(ctx, "wrk", "--threads=1", "--connections="+strconv.Itoa(*connections),
		fmt.Sprintf("--duration=%.0fs", length.Seconds()), "--script="+s.script, s.url+"/predict")
	if err != nil {
		return r, err
	}
	_, line, _ := strings.Cut(text, "\nresult ")
	if err := json.Unmarshal([]byte(line), &r); err != nil || r.Errors > 0 || r.Requests == 0 {
		return r, fmt.Errorf("%s did not answer every request:\n%s", s.title, text)
	}
	return r, nil
}
