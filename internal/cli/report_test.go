package cli

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mlp/mlp/internal/testbrowser"
)

// ordersFile has text that a page could mistake for markup, in every place that text can be.
func ordersFile(t *testing.T) string {
	text := "<b>size</b>,zone,note,spare,<i>y\n"
	for i := range 90 {
		text += fmt.Sprintf("%d.5,%d,%s,%d,%s\n", i%17, i%4, []string{"</td><img src=x>", "plain"}[i%2], i%5,
			[]string{"<script>document.title='ran'</script>", "</text></svg><p>", "a\u202eb"}[i%7%3])
	}
	name := filepath.Join(t.TempDir(), "orders.csv")
	writeFile(t, name, text)
	return name
}

func TestTheCommandInAReportTrainsTheSameModel(t *testing.T) {
	orders, folder := ordersFile(t), t.TempDir()
	first, second, page := filepath.Join(folder, "1.mlp"), filepath.Join(folder, "2.mlp"), filepath.Join(folder, "report.html")
	for _, flags := range []string{
		"--epochs 5 --hidden 4 --drop spare --type zone=category --missing 3.5 --seed 7",
		"--preset course --epochs 3 --l2 0.1",
		"--preset relu-softmax --epochs 2 --momentum 0.9 --class-weight balanced",
		"--preset plain --epochs 2 --optimizer nesterov --holdout 0.2 --target note --threshold 0.3",
		"--preset plain --epochs 2 --target <b>size</b> --loss huber --valid " + orders,
	} {
		mlpOK(t, append([]string{"train", orders, "-o", first}, strings.Fields(flags)...)...)
		mlpOK(t, "report", first, orders, "-o", page)
		if strings.Contains(readFile(t, page), filepath.Dir(orders)) {
			t.Error("the report names the folder of its data")
		}
		command := regexp.MustCompile(`<code>(.*)</code>`).FindStringSubmatch(readFile(t, page))[1]
		command = html.UnescapeString(regexp.MustCompile(`</?span>`).ReplaceAllString(command, ""))
		args := strings.Fields(strings.ReplaceAll(command, "'", ""))[1:]
		for i, arg := range args {
			if strings.HasSuffix(arg, "_DATA") {
				args[i] = orders
			}
		}
		if mlpOK(t, append(args, "-o", second)...); readFile(t, first) != readFile(t, second) {
			t.Errorf("%s differs from %s", command, flags)
		}
	}
}

func TestAReportIsNotWrittenUnderTheNameOfAnotherFormat(t *testing.T) {
	if _, stderr, exit := runMLP(t.Context(), "report", "model.mlp", "example:xor", "-o", "report.PDF"); exit == exitDone || !strings.Contains(stderr, "end the name in .html") {
		t.Errorf("exit %d: %s", exit, stderr)
	}
}

func TestAReportShowsMarkupAsTextInABrowser(t *testing.T) {
	page := testbrowser.Open(t)
	orders, folder := ordersFile(t), t.TempDir()
	model := filepath.Join(folder, "model.mlp")
	mlpOK(t, "train", orders, "--epochs", "5", "--hidden", "4", "-o", model)
	mlpOK(t, "report", model, orders, "--title", "</title><script>", "-o", filepath.Join(folder, "report.html"))
	site := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer site.Close()
	page.Visit(site.URL + "/report.html")
	page.Await("#classes table", "<script>document.title='ran'</script>")
	page.Await("#classes svg", "</text></svg><p>")
	page.Await("#classes table", `a\u202eb`)
	page.Await("#mistakes table", "</td><img src=x>")
	page.Await("#importance svg", "<b>size</b>")
	for expression, want := range map[string]string{
		`document.title`: "</title><script>",
		`document.querySelectorAll("script, img, i, main b").length`:                           "0",
		`[...document.querySelectorAll("figure svg")].filter(s => s.checkVisibility()).length`: "6",
		`performance.getEntriesByType("resource").length`:                                      "0",
	} {
		if got := page.Eval(expression); got != want {
			t.Errorf("%s is %q, not %q", expression, got, want)
		}
	}
	page.Do(chromedp.EmulateViewport(390, 800))
	if got := page.Eval(`[...document.querySelectorAll("figure")].filter(f => f.scrollWidth > f.clientWidth + 1).length`); got != "0" {
		t.Errorf("on a phone, %s pictures are cut off", got)
	}
}
