package serve

import (
	"flag"
	"testing"

	"github.com/mlp/mlp/internal/testapi"
)

var update = flag.Bool("update", false, "record additions in api/routes.txt")

func TestTheRoutesKeepTheirPromises(t *testing.T) {
	var present []string
	for _, r := range New(Options{}).routes() {
		line := r.method + " " + r.pattern
		if r.open {
			line += " (no token)"
		}
		if r.method != "" {
			present = append(present, line)
		}
	}
	testapi.Check(t, "../api/routes.txt", present, *update)
}
