package playground

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/testbrowser"
)

// The stories share a browser, since starting one is most of their cost.
func TestInABrowser(t *testing.T) {
	c := newClient(t)
	var stopped atomic.Bool
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if stopped.Load() {
			panic(http.ErrAbortHandler)
		}
		c.server.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	page := testbrowser.Open(t)
	for _, story := range []func(*testing.T, *testbrowser.Page, string){
		buildsANDByKeyboard, addsPointsThatTheAddressKeeps, showsAFilesTextAsText, saysThatARunDiverges, readsADrawnDigit,
		solvesXORAfterANDByHand, keepsAFileAndItsPoints, keepsTypedWeightsAndDrawnPoints, saysThatARunLearnedNothing,
		takesWhatAStudentTypes, isNearByKeyboard, fitsAPhone,
	} {
		story(t, page, site.URL)
	}

	// The server stops, and comes back without its runs.
	page.Visit(site.URL + "?data=and&preset=logistic")
	page.Await("#status", "Press Run")
	stopped.Store(true)
	page.Click("#download")
	page.Await("#status.alarm", "is not answering")
	c.server.Close()
	stopped.Store(false)
	page.Click("#download")
	page.Await("#status.alarm", "was restarted")
	page.Click("#run")
	page.Await("#status", "Finished")
	must(mlp.Load(bytes.NewReader(must(os.ReadFile(page.Download("#download"))))))

	// Leaving a page closes its run, even in the middle of training.
	page.Visit(site.URL + "?data=xor&hidden=2&epochs=20000")
	page.Await("#status", "Press Run")
	page.Click("#run")
	page.Await("#status", "Training")
	page.Visit("about:blank")
	for tries := 0; ; tries++ {
		c.server.mu.Lock()
		open := len(c.server.runs)
		c.server.mu.Unlock()
		if open == 0 {
			break
		}
		if time.Sleep(20 * time.Millisecond); tries == 1500 {
			t.Fatalf("%d runs are still open", open)
		}
	}
}

func buildsANDByKeyboard(t *testing.T, page *testbrowser.Page, site string) {
	page.Visit(site + "?data=and&preset=logistic")
	page.Await("#train-right", "3 of 4")
	page.Type("#editor input", "-30\t20\t20\t")
	page.Await("#train-loss", "3.4e−5") // ¾·ln(1 + e⁻¹⁰)
	page.Await("#train-right", "4 of 4")
	page.Await("#network", "bias −30")
	page.Type("#reset", kb.Enter)
	page.Await("#train-right", "3 of 4")
	page.Eval(`(() => {
		const bias = document.querySelector("#editor input");
		bias.value = "385100";
		bias.dispatchEvent(new Event("change"));
	})()`)
	page.Await("#train-right", "1 of 4")
	if got := page.Eval(`document.querySelector("#editor input").value`); got != "3.9e5" {
		t.Errorf("a huge bias is shown as %s", got)
	}
	page.Type("#reset", kb.Enter)
	page.Await("#train-right", "3 of 4")
	page.Type("#step", kb.Enter)
	page.Await("#epoch", "1")
	if got := page.Eval(`document.querySelector("[name=lr]").disabled`); got != "true" {
		t.Error("L-BFGS is offered a rate")
	}
}

func addsPointsThatTheAddressKeeps(t *testing.T, page *testbrowser.Page, site string) {
	page.Visit(site + "?data=blank&hidden=3")
	page.Await("#status", "at least two classes")
	page.Click("#plane")
	page.Do(chromedp.WaitVisible(chromedp.CSS("#remove")))
	page.Click("#new-class")
	page.Type("#plane", kb.ArrowRight+kb.ArrowUp+kb.ArrowUp+kb.Enter)
	page.Await("#train-right", "of 2 right")
	page.Type("[name=hidden]", "5,4\t")
	page.Await("#network", "5 units")
	address := page.Eval("location.href")
	if !strings.Contains(address, "hidden=5,4") || !strings.HasSuffix(address, "point=0.3,0.6,2") {
		t.Errorf("the address is %s", address)
	}
	page.Visit(address)
	page.Await("#network", "4 units")
	page.Await("#train-right", "of 2 right")
}

func showsAFilesTextAsText(t *testing.T, page *testbrowser.Page, site string) {
	const label = "<img src=x onerror=alert(1)>"
	file := filepath.Join(t.TempDir(), "mine.csv")
	must(0, os.WriteFile(file, []byte("<script>,b,<i>\n1.5,200,"+label+"\n2.5,100,</span>\n0.5,300,c\n"), 0o600))
	page.Visit(site + "?data=and&hidden=2")
	page.Await("#status", "Press Run")
	page.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
	page.Await("#classes", label)
	page.Await("#network", "<script>")
	page.Await("#notices", "<i>")
	if got := page.Eval(`document.querySelectorAll("main :is(img, script, i)").length`); got != "0" {
		t.Errorf("the file made %s elements", got)
	}
}

func saysThatARunDiverges(t *testing.T, page *testbrowser.Page, site string) {
	page.Visit(site + "?data=five&preset=linear-squared&lr=1000")
	page.Await("#status", "Press Run")
	page.Click("#run")
	page.Await("#status.alarm", "Diverged")
	if got := page.Eval(`[...document.querySelectorAll("#editor input")].map((f) => f.value).filter((v) => v.length > 6)`); got != "" {
		t.Errorf("the weights %s are too long for their fields", got)
	}
}

func readsADrawnDigit(_ *testing.T, page *testbrowser.Page, site string) {
	page.Visit(site + "?data=and&hidden=2&tab=digits")
	page.Await("#digits-status", "Trained here")
	page.Await("#train-right", "of 4")
	seven := strings.Repeat(kb.ArrowRight, 4) + strings.Repeat(kb.ArrowDown+kb.ArrowDown+kb.ArrowLeft, 3)
	page.Type("#pad", kb.Enter+seven+kb.Enter)
	page.Await("#verdict", "It reads 7")
}
