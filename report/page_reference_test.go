//go:build reference

package report

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/testkit/testcapture"
)

func TestPageInChromium(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.html")
	p := markedUp(t, testcapture.Spec{Samples: 1_200_000, Copies: 3000})
	if n := len(p.data.Kernels[0].Instructions); n < 50_000 {
		t.Fatalf("only %d instructions", n)
	}
	if err := output.Write(path, p.WriteHTML); err != nil {
		t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(must(exec.LookPath("chromium"))), chromedp.WindowSize(1500, 1400),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	defer closeBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()

	step := func(what string, action chromedp.Action[chromedp.Void], condition string) {
		t.Helper()
		if err := chromedp.Do(ctx, action); err != nil {
			t.Fatalf("%s: %v", what, err)
		}
		helpers := `const text = (selector) => document.querySelector(selector).textContent, all = (selector) => [...document.querySelectorAll(selector)];`
		if _, err := chromedp.Run(ctx, chromedp.PollFunction[bool]("() => {"+helpers+" return "+condition+"}")); err != nil {
			t.Fatalf("%s: %s: %v", what, condition, err)
		}
	}
	click := func(selector string) chromedp.Action[chromedp.Void] { return chromedp.Click(chromedp.CSS(selector)) }
	script := func(code string) chromedp.Action[chromedp.Void] { return chromedp.Evaluate[chromedp.Void](code) }

	step("loading", chromedp.Navigate("file://"+path), `all("#assembly .row").length > 10 && all("#assembly .row").length < 200 &&
		all("#findings li").length === 3 && all("img").length === 4 && all("img").every((img) => img.naturalWidth > 0) &&
		performance.getEntriesByType("resource").length === 0`)
	step("scrolling", script(`void (document.getElementById("assembly").scrollTop = 1e9)`), `text("#assembly .row:last-child").includes("s_sendmsg")`)
	step("sorting", click("#assembly .head button:nth-child(2)"), `all("#assembly .row").every((row) => row.textContent.includes("s_waitcnt"))`)
	step("filtering", chromedp.SendKeys(chromedp.CSS("#filter"), "<b>"), `text("#count").startsWith("1 of 5") && text("#assembly .row").includes("<b>&")`)
	step("choosing an instruction", click("#assembly .row"), `text("#source .chosen").includes("</script><img") && !window.ran && all("b, i").length === 0`)
	step("choosing a line", click("#source .row:first-child"), `text("#count").startsWith("0 of") && text("#clear").startsWith("<i>&.hip:1")`)
	step("clearing the line", click("#clear"), `text("#count").startsWith("1 of")`)
	step("choosing a kernel", chromedp.SendKeys(chromedp.CSS("#kernel"), "3"), `text("#facts").includes("1 ms") && text("#file") === "/src/beta.hip"`)
}

func TestGoToolPprof(t *testing.T) {
	path := filepath.Join(t.TempDir(), "profile.pb.gz")
	c, samples := testcapture.New(testcapture.Spec{Samples: 900})
	if err := output.Write(path, build(t, c, samples, Options{}).WritePprof); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("go", "tool", "pprof", "-top", "-lines", path).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "Total samples = 900") || !strings.Contains(string(out), "s_waitcnt vmcnt(0) /src/alpha.hip:4") {
		t.Errorf("%v\n%s", err, out)
	}
}
