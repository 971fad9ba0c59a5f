// Package testbrowser drives Chromium, for the tests of pages.
package testbrowser

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// A Page is a tab in a browser of its own. Its methods end the test if they fail.
type Page struct {
	t   *testing.T
	ctx context.Context
}

// Open starts Chromium until the test ends, or skips the test if there is none. The
// browser can reach only 127.0.0.1. An uncaught exception, or a breach of a page's
// security policy, fails the test.
func Open(t *testing.T) *Page {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		t.Skip("this test needs chromium on PATH")
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute) // only a hang takes so long
	ctx, release := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(names[found]), chromedp.WindowSize(1366, 900), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // the sandbox refuses root
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Source == "security" {
				t.Errorf("the page says: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // if it does not close, release ends it
		closeTab()
		release()
		stop()
		<-read
	})
	return &Page{t, ctx}
}

// Do takes some steps.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// Visit loads a page.
func (p *Page) Visit(url string) {
	p.t.Helper()
	p.Do(chromedp.Navigate(url))
}

// Click clicks the middle of what a CSS selector finds.
func (p *Page) Click(selector string) {
	p.t.Helper()
	p.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Type focuses what a CSS selector finds, and presses keys in place of any text in it.
func (p *Page) Type(selector, keys string) {
	p.t.Helper()
	p.Do(chromedp.Focus(chromedp.CSS(selector)))
	p.Eval("document.activeElement.select?.()")
	p.Do(chromedp.KeyEvent(keys))
}

// Eval returns the value of a JavaScript expression as a string.
func (p *Page) Eval(expression string) string {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// Await waits until what a CSS selector finds holds a text.
func (p *Page) Await(selector, text string) {
	p.t.Helper()
	const holds = "(selector, text) => document.querySelector(selector)?.textContent.includes(text)"
	wait := chromedp.PollFunction[bool](holds, chromedp.WithPollingArgs(selector, text),
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(time.Minute))
	if _, err := chromedp.Run(p.ctx, wait); err != nil {
		p.t.Fatalf("%s does not come to hold %q: %v; the page reads:\n%s", selector, text, err, p.Eval("document.body.innerText"))
	}
}

// Download clicks a link, and returns the path of the file that it saves.
func (p *Page) Download(selector string) string {
	p.t.Helper()
	folder, progress := p.t.TempDir(), chromedp.Events(p.ctx, browser.DownloadProgress)
	_, err := chromedp.Call(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllowAndName, DownloadPath: folder, EventsEnabled: new(true),
	})
	if err != nil {
		p.t.Fatal(err)
	}
	p.Click(selector)
	for event, err := range progress {
		if err != nil || event.State == browser.DownloadProgressStateCanceled {
			p.t.Fatalf("the download failed: %v", err)
		}
		if event.State == browser.DownloadProgressStateCompleted {
			return filepath.Join(folder, event.GUID)
		}
	}
	p.t.Fatal("the browser closed during the download")
	return ""
}
