package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/kernel"
)

const absent = "–"

func printMachine(kernels *kernel.Set) {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // on Linux only
	if m := regexp.MustCompile(`cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)`).FindSubmatch(info); m != nil {
		processor = fmt.Sprintf("%s (family %s, model %s)", m[3], m[1], m[2])
	}
	fmt.Printf("%s, %s; %s %s; mlp on its %s kernels.\n", processor, threads(runtime.GOMAXPROCS(0)), runtime.Version(), runtime.GOOS, kernels.Name())
}

func printVersions(running processes) {
	fmt.Println()
	for _, p := range running {
		if p.threads == runtime.GOMAXPROCS(0) {
			fmt.Printf("- %s %s\n", p.title, p.about)
		}
	}
}

func printTraining(results []trainingResult, peers []peer) {
	sides := []string{""}
	for _, p := range peers {
		sides = append(sides, p.title)
	}
	sides = append(sides, "mlp")
	var times, losses, forms [][]string
	for _, r := range results {
		time, loss := []string{r.name}, []string{r.name}
		for _, side := range sides[1:] {
			c := fastest(append([]*contender{r.ours}, r.theirs...), side)
			if c == nil { // that peer has no form of this workload
				time, loss = append(time, absent), append(loss, absent)
				continue
			}
			time, loss = append(time, figure(c.best*1e6/float64(r.steps()))), append(loss, fmt.Sprintf("%.4f", c.loss))
		}
		d, peak, share := duel{r.ours, fastest(r.theirs, "")}, absent, absent
		if r.peak > 0 {
			peak, share = figure(r.peak/1e9), fmt.Sprintf("%.0f%%", 100*r.stepOperations()*float64(r.steps())/r.ours.best/r.peak)
		}
		times = append(times, append(time, factor(d.ratio()), factor(r.trainTarget), peak, share, d.rival()))
		for _, c := range r.theirs {
			forms = append(forms, []string{r.name, c.side + ": " + c.form, figure(c.best * 1e6 / float64(r.steps()))})
		}
		losses = append(losses, append(loss, fmt.Sprintf("%.4f", r.firstLoss)))
	}
	printTable("Training, µs a step", slices.Concat(sides, []string{"Ratio", "Target", "Peak, GFLOP/s", "Share of peak", "Fastest peer"}), times)
	if forms != nil {
		printTable("Every form of every peer", []string{"", "Form", "µs a step"}, forms)
	}
	printTable(fmt.Sprintf("Loss in epoch %d, from the same weights", warmUpEpochs), append(sides, "Before training"), losses)
}

func printPrediction(results []predictionResult) {
	const bulkTarget, meanBulkTarget = 1, 1.3
	var oneRow, bulk [][]string
	logRatios := 0.0
	for _, r := range results {
		oneRow = append(oneRow, r.oneRow.row(r.name, r.oneRowTarget, func(seconds float64) float64 { return seconds * 1e6 }))
		bulk = append(bulk, r.bulk.row(r.name, bulkTarget, func(seconds float64) float64 { return float64(r.Rows) / seconds }))
		logRatios += math.Log(r.bulk.ratio())
	}
	bulk = append(bulk, []string{"geometric mean", "", "", factor(math.Exp(logRatios / float64(len(results)))), factor(meanBulkTarget), ""})
	header := []string{"", "ONNX Runtime", "mlp", "Ratio", "Target", "Fastest peer"}
	printTable("Prediction of one row, µs", header, oneRow)
	fmt.Println("\nONNX Runtime is called from Python, and its time includes that call: a few µs.")
	printTable("Prediction in bulk, rows a second", header, bulk)
}

func (d duel) row(name string, target float64, unit func(seconds float64) float64) []string {
	theirs := absent
	if d.theirs != nil {
		theirs = figure(unit(d.theirs.best))
	}
	return []string{name, theirs, figure(unit(d.ours.best)), factor(d.ratio()), factor(target), d.rival()}
}

// ratio returns how many times faster we were, or 0 with no peer.
func (d duel) ratio() float64 {
	if d.theirs == nil {
		return 0
	}
	return d.theirs.best / d.ours.best
}

func (d duel) rival() string {
	if d.theirs == nil {
		return absent
	}
	return d.theirs.side + ": " + d.theirs.form
}

func printTable(title string, header []string, rows [][]string) {
	fmt.Printf("\n### %s\n\n", title)
	for _, row := range append([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows...) {
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
}

// figure writes at least three significant digits, with commas between thousands.
func figure(x float64) string {
	if x < 999.5 {
		return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(x)))), x)
	}
	digits := fmt.Sprintf("%.0f", x)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func factor(x float64) string {
	if x == 0 {
		return absent
	}
	return fmt.Sprintf("%.3g×", x)
}

func threads(n int) string {
	if n == 1 {
		return "1 thread"
	}
	return fmt.Sprintf("%d threads", n)
}
