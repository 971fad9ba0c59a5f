package playground

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mlp/mlp/internal/testbrowser"
)

// choose picks a value from one of the settings' lists.
func choose(page *testbrowser.Page, name, value string) {
	page.Eval(fmt.Sprintf(`Object.assign(document.querySelector("[name=%s]"), { value: %q }).dispatchEvent(new Event("change"))`, name, value))
}

func dropFile(page *testbrowser.Page, name, text string) {
	page.Eval(fmt.Sprintf(`(() => {
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([%q], %q));
		dispatchEvent(new DragEvent("drop", { dataTransfer }));
	})()`, text, name))
}

func wantOnPage(t *testing.T, page *testbrowser.Page, expression, want string) {
	t.Helper()
	if got := page.Eval(expression); got != want {
		t.Errorf("%s is %q, not %q", expression, got, want)
	}
}

const shownLessons = `[...document.querySelectorAll(".lesson:not([hidden])")].map((p) => p.dataset.lesson)`

func solvesXORAfterANDByHand(t *testing.T, page *testbrowser.Page, site string) {
	page.Visit(site + "?data=or&hidden=2")
	page.Await("#status", "Press Run")
	page.Click("#lessons a")
	page.Await("#command", "example:and")
	wantOnPage(t, page, shownLessons+` + " from " + document.querySelector("[name=initializer]").value`, "and from zeros")
	choose(page, "data", "xor")
	page.Type("[name=hidden]", "4")
	page.Click("#run")
	page.Await("#status", "Finished")
	wantOnPage(t, page, `document.querySelector("#train-right").textContent`, "4 of 4 right")
	wantOnPage(t, page, shownLessons+` + " from " + document.querySelector("[name=initializer]").value`, " from scaled")
}

func keepsAFileAndItsPoints(t *testing.T, page *testbrowser.Page, site string) {
	days := "day,level,state\n" // the first input counts the rows, and is no id
	for day := 1; day <= 60; day++ {
		days += fmt.Sprintf("%d,%d.5,%v\n", day, day%7, day > 30)
	}
	page.Visit(site + "?data=and&hidden=2")
	page.Await("#status", "Press Run")
	dropFile(page, "days.csv", days)
	page.Await("#train-right", "of 48")
	page.Await("#network", "day")
	choose(page, "preset", "logistic") // with its own scaling, which is none
	page.Click("#plane")
	page.Await("#train-right", "of 49")
	address := page.Eval("location.href")

	dropFile(page, "days.csv", "a,b\n1.5,p\n2.5,q\n")
	page.Await("#status.alarm", "days.csv: the number of usable inputs is 1")
	page.Click("#reset")
	page.Await("#status", "Press Run")
	page.Await("#train-right", "of 49")

	page.Visit(address)
	page.Await("#status.alarm", "Open days.csv again")
	dropFile(page, "days.csv", days)
	page.Await("#train-right", "of 49")
	wantOnPage(t, page, "location.href", address)
}

func keepsTypedWeightsAndDrawnPoints(t *testing.T, page *testbrowser.Page, site string) {
	page.Visit(site + "?data=and&preset=logistic")
	page.Await("#status", "Press Run")
	page.Type("#editor input", "-30\t20\t21")
	page.Click("#plane") // which also enters the last weight
	page.Await("#train-right", "5 of 5")
	wantOnPage(t, page, `[...document.querySelectorAll("#editor input")].map((field) => field.value)`, "-30,20,21")

	choose(page, "data", "or")
	page.Await("#train-right", "2 of 4")
	choose(page, "data", "and")
	page.Await("#train-right", "5 of 5")

	page.Type("[name=hidden]", "3\t")
	page.Await("#status", "do not fit")
	page.Click("#undo")
	page.Await("#network", "bias −30")
	page.Click("#reset")
	page.Await("#network", "bias 0")
	page.Eval("history.back()")
	page.Await("#network", "bias −30")
	page.Do(chromedp.Reload())
	page.Await("#network", "bias −30")
	page.Await("#train-right", "5 of 5")
}

func saysThatARunLearnedNothing(_ *testing.T, page *testbrowser.Page, site string) {
	page.Visit(site + "?lr=2&epochs=12")
	page.Await("#status", "Press Run")
	page.Click("#run")
	page.Await("#run", "Run again")
	page.Await("#status.alarm", "Lower the rate")
}

func takesWhatAStudentTypes(t *testing.T, page *testbrowser.Page, site string) {
	page.Visit(site + "?data=and&preset=logistic&hidden=2&initializer=zeros")
	page.Await("#notices", "First weights “scaled” sets them apart")
	page.Type("#editor input", "−30\t")
	page.Await("#network", "bias −30")
	page.Type("#editor input", kb.ArrowUp)
	page.Await("#network", "bias −29")
	page.Type("#editor input", "3o\t")
	page.Await("#status.alarm", "“3o” is not a number")

	page.Visit(site + "?data=and&hidden=2&epochs=2&lr=fast")
	page.Await("#status.alarm", "the rate is")
	page.Type("[name=lr]", "1e−1")
	page.Click("#run")
	page.Await("#run", "Run again")
	wantOnPage(t, page, `document.querySelector("[name=lr]").value`, "0.1")
}

func isNearByKeyboard(t *testing.T, page *testbrowser.Page, site string) {
	page.Visit(site)
	page.Await("#status", "Press Run")
	page.Type("#run", "\t\t\t")
	wantOnPage(t, page, "document.activeElement.id", "plane")
	page.Type("#new-class", "\t"+kb.ArrowLeft+kb.ArrowDown+"\t")
	page.Await("#editor-unit", "unit h2.2")
	wantOnPage(t, page, "document.activeElement.parentElement.title", "bias")
}

func fitsAPhone(t *testing.T, page *testbrowser.Page, site string) {
	wantOnScreen := func(selectors ...string) {
		t.Helper()
		wantOnPage(t, page, fmt.Sprintf(`[...document.querySelectorAll(%q)].map((element) => {
			const { top, bottom, right, height } = element.getBoundingClientRect();
			return height > 0 && top >= 0 && bottom <= innerHeight && right <= 390;
		})`, strings.Join(selectors, ",")), strings.Repeat(",true", len(selectors))[1:])
	}
	page.Do(chromedp.EmulateViewport(390, 660))
	defer page.Do(chromedp.EmulateReset())
	page.Visit(site + "?data=and&preset=logistic&lesson=and")
	page.Await("#status", "Press Run")
	page.Type("#editor input", "-30\t20\t20"+kb.Enter)
	page.Await("#editor-score", "4 of 4")
	wantOnScreen("#editor-fields", "#editor-score", "#undo")
	page.Click("#digits-tab")
	page.Await("#digits-status", "Trained here")
	page.Eval("scrollTo(0, 0)")
	wantOnScreen("#pad", "#probabilities", "#verdict")
}
