//go:build reference

// Package browser drives a page in Chromium, for tests.
package browser

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// An Action is something that a reader does.
type Action = chromedp.Action[chromedp.Void]

// helpers are what a condition can call.
const helpers = `const all = (selector) => [...document.querySelectorAll(selector)], text = (selector) => all(selector)[0]?.textContent ?? "",
	inSight = (selector) => {
		const node = all(selector)[0], box = node?.getBoundingClientRect();
		return Boolean(node?.contains(document.elementFromPoint(box.left + 5, box.top + 5)));
	};`

// A Tab shows one page at a time.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// Open starts a browser that lasts as long as the test.
func Open(t *testing.T) *Tab {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1440, 1000),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		cancel()
	})
	return &Tab{t, ctx}
}

// Step acts, and then waits for a JavaScript condition to hold.
func (b *Tab) Step(what string, action Action, condition string) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, action); err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	if _, err := chromedp.Run(b.ctx, chromedp.PollFunction[bool]("() => {"+helpers+" return "+condition+"}", chromedp.WithPollingTimeout(20*time.Second))); err != nil {
		place, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.hash + " " + getSelection()`))
		b.t.Fatalf("%s, at %q: %s: %v", what, place, condition, err)
	}
}

// Load opens a file, which may have a fragment.
func Load(path string) Action { return chromedp.Navigate("file://" + path) }

// Click clicks the first element that a selector finds.
func Click(selector string) Action { return chromedp.Click(chromedp.CSS(selector)) }

// Type sends keys to the first element that a selector finds.
func Type(selector, keys string) Action { return chromedp.SendKeys(chromedp.CSS(selector), keys) }

// Script runs statements, which can call what a condition can.
func Script(code string) Action {
	return chromedp.Evaluate[chromedp.Void]("{" + helpers + code + "; undefined }")
}

// Prefer sets the system's theme, light or dark.
func Prefer(theme string) Action {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		return err
	})
}
