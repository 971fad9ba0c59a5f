//go:build linux && !race

package cli

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// runCapped runs a line of shell. The peak is that of the mlp in it, in MiB. The kernel's own
// figure for a child starts from its parent's, so a small shell stands between.
func runCapped(t *testing.T, line string) (stderr string, ok bool, peak int) {
	t.Helper()
	const watch = ` >/dev/null & p=$!
while hwm=$(grep VmHWM /proc/$p/status 2>/dev/null); do set -- $hwm; peak=$2; sleep 0.02; done; echo $peak; wait $p`
	var notes bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line+watch)
	cmd.Stderr = &notes
	out, err := cmd.Output()
	kibibytes, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	return notes.String(), err == nil, kibibytes >> 10
}

func TestANetworkPastTheSystemsLimitIsRefusedWithItsSize(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, limit := range []string{"ulimit -v", "ulimit -d"} {
		stderr, ok, _ := runCapped(t, limit+" 3000000; mlp train example:iris --preset plain --hidden 10000,10000")
		if ok || !strings.Contains(stderr, "GiB of memory, but "+limit) {
			t.Errorf("under %s: %.500s", limit, stderr)
		}
	}
}

func TestTheMemoryThatARefusalAsksForIsEnough(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "few.csv", "x,y\n"+strings.Repeat("1.5,a\n2.5,b\n", 10))
	writeFile(t, "many.csv", "x,y\n"+strings.Repeat("1.5,a\n2.5,b\n", 100_000))
	mlpOK(t, "train", "few.csv", "--preset", "plain", "--hidden", "2", "--epochs", "1")
	for _, line := range []string{
		"mlp eval model.mlp many.csv --json --memory ",
		"mlp train few.csv --preset plain --hidden 1500,1500 --epochs 1 --memory ",
	} {
		stderr, ok, _ := runCapped(t, line+"50MB")
		advice := regexp.MustCompile(`pass --memory (\d+)MB`).FindStringSubmatch(stderr)
		if ok || advice == nil {
			t.Fatalf("%s50MB: %s", line, stderr)
		}
		allowed, _ := strconv.Atoi(advice[1])
		if stderr, ok, peak := runCapped(t, line+advice[1]+"MB"); !ok || peak > allowed {
			t.Errorf("%s%dMB took %d MB: %s", line, allowed, peak, stderr)
		}
	}
}

func TestLongCellsAreTrainedOnWithinTheCap(t *testing.T) {
	t.Chdir(t.TempDir())
	var table strings.Builder
	table.WriteString("x,note,y\n")
	for i := range 500 {
		fmt.Fprintf(&table, "%d.5,n%d%s,%d\n", i%70, i, strings.Repeat("a", 100_000), i%2)
	}
	writeFile(t, "long.csv", table.String())
	if stderr, ok, peak := runCapped(t, "mlp train long.csv --epochs 1 --memory 100MB"); !ok || peak > 100 {
		t.Errorf("it took %d MB: %s", peak, stderr)
	}
}
