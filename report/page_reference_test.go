//go:build reference

package report

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/testkit/browser"
	"github.com/wavesim/wavesim/internal/testkit/testcapture"
)

func pageOf(t *testing.T, p *Profile) string {
	path := filepath.Join(t.TempDir(), "page.html")
	if err := output.Write(path, p.WriteHTML); err != nil {
		t.Fatal(err)
	}
	return path
}

const chosenInstruction, chosenLine = `"#assembly [aria-selected=true]"`, `"#source [aria-selected=true]"`

func TestPageOfALargeCapture(t *testing.T) {
	p := markedUp(t, testcapture.Spec{Samples: 1_200_000, Copies: 3000})
	if n := len(p.data.Kernels[0].Instructions); n < 50_000 {
		t.Fatalf("only %d instructions", n)
	}
	tab := browser.Open(t)
	tab.Step("loading", browser.Load(pageOf(t, p)), `all("#assembly .row").length > 10 && all("#assembly .row").length < 1000 &&
		all("#findings li").length >= 2 && all("img").length >= 4 && all("img").every((img) => img.naturalWidth > 0) &&
		performance.getEntriesByType("resource").length === 0`)
	tab.Step("gaps come first", browser.Script(""), `inSight("#gaps") && text("#gaps").includes("not traced") && text("#basis").includes("untested")`)
	tab.Step("scrolling", browser.Script(`all("#assembly")[0].scrollIntoView(); all("#assembly")[0].scrollTop = 1e9`),
		`all("#assembly .row").at(-1).textContent.includes("s_sendmsg")`)
	tab.Step("sorting", browser.Click("#assembly .head :nth-child(2) button"),
		`all("#assembly .row").slice(0, 50).every((row) => row.textContent.includes("s_waitcnt"))`)
	tab.Step("filtering", browser.Type("#filter", "<b>"), `text("#count").startsWith("1 of 5") && text("#assembly .row").includes("<b>&")`)
	tab.Step("choosing an instruction", browser.Click("#assembly .row .bar"),
		`text(`+chosenLine+`).includes("</script><img") && !window.ran && all("b, i").length === 0`)
	tab.Step("choosing a line", browser.Click("#source .row"), `text("#count").startsWith("0 of") && text("#clear").startsWith("<i>&.hip:1")`)
	tab.Step("reloading", chromedp.Reload(), `text("#count").startsWith("0 of") && all("#filter")[0].value === "<b>" && text(`+chosenLine+`).includes("first")`)
	tab.Step("clearing the line", browser.Click("#clear"), `text("#count").startsWith("1 of")`)
	tab.Step("choosing a kernel", browser.Click("#kernels tr:nth-child(2) a"),
		`text("#facts").includes("1 ms") && text("#file") === "/src/beta.hip" && location.hash === "#kernel=2"`)
	tab.Step("choosing it in the menu", browser.Type("#kernel", "6"), `text("#file").includes("alpha.hip")`)
	tab.Step("a stale address", browser.Script(`location.hash = "kernel=9&at=0x1&line=a&state=b&file=c&finding=7"`), `text("#count").startsWith("0 of")`)
}

func TestPageOfTheDemo(t *testing.T) {
	_, samples := simulate(t, "gemm", "mi300x")
	path := pageOf(t, must(Files(t.Context(), samples, Options{})))
	tab := browser.Open(t)
	at := func(name string) string {
		return fmt.Sprintf(`text(%[1]s).includes(%[2]q) && inSight(%[1]s) && location.hash.endsWith("at=" + text(%[1]s + " > div"))`, chosenInstruction, name)
	}
	back := browser.Script("history.back()")
	tab.Step("its source is found", browser.Load(path), `text("#source").includes("a_tile[y][x] =") && all("#gaps").length === 0`)
	tab.Step("self leaves out what is inlined", browser.Script(""), `all("#source .row").some((row) =>
		row.textContent.includes("sync_threads") && row.children[1].textContent && !row.children[2].textContent)`)

	tab.Step("from a finding to its instruction", browser.Click("#findings li .links a:nth-child(2)"), at("s_waitcnt vmcnt(0)"))
	tab.Step("from a wait to its load", browser.Click("#assembly [aria-selected=true] .aside a"),
		at("global_load_dword")+` && text(`+chosenLine+`).includes("b_tile[y][x] =")`)
	tab.Step("reloading", chromedp.Reload(), at("global_load_dword"))
	tab.Step("from a load to its wait", browser.Click("#detail p:last-child a:last-child"), at("s_waitcnt vmcnt(0)"))
	tab.Step("going back", back, at("global_load_dword"))
	tab.Step("from an instruction to its line", browser.Click("#detail a"),
		`location.hash.endsWith("line=gemm.hip:16") && all("#assembly .row").every((row) => row.lastChild.textContent === "gemm.hip:16")`)
	tab.Step("from a line to its finding", browser.Click("#source .aside a"), `inSight("#findings .chosen") && document.activeElement.matches("#findings li")`)
	tab.Step("from a finding to its line", browser.Click("#findings li .links a"), `inSight(`+chosenLine+`) && document.activeElement.matches(`+chosenLine+`)`)

	tab.Step("the first line by keyboard", chromedp.KeyEvent(kb.Home), `location.hash.endsWith("line=gemm.hip:1")`)
	tab.Step("down", chromedp.KeyEvent(kb.ArrowDown+kb.ArrowDown+kb.ArrowUp), `location.hash.endsWith("line=gemm.hip:2")`)
	tab.Step("keys leave no steps for Back", back, `location.hash.includes("finding=")`)
	tab.Step("the Tab key reaches a row", browser.Type("#assembly .head :last-child button", kb.Tab), `document.activeElement.matches("#assembly .row")`)
	tab.Step("the end", chromedp.KeyEvent(kb.End), at("s_endpgm"))
	tab.Step("choosing a state", browser.Type("#state", "B"), `location.hash.includes("state=BARRIER_WAIT") &&
		all("#assembly .row").every((row) => row.textContent.includes("s_barrier"))`)

	tab.Step("choosing a file", browser.Type("#file", "g"), `location.hash.includes("file=gemm.hip") && text("#source").includes("a_tile")`)
	tab.Step("selecting copies only code", browser.Script(`const rows = all("#source .row");
		getSelection().setBaseAndExtent(rows[14].lastChild, 0, rows[15].lastChild, 1); rows[14].click()`),
		`getSelection().toString().replace(/\s+/g, " ").trim() === "a_tile[y][x] = a[row * k + base + x]; b_tile[y][x] = b[(base + y) * n + column];" && !location.hash.includes("line=")`)

	tab.Step("all instructions", browser.Script(`location.hash = "kernel=1"`), `all("#assembly .row").length > 50`)
	for _, width := range []int64{640, 800, 1024, 1250, 1440} {
		tab.Step(fmt.Sprint("nothing is cut off at ", width), chromedp.EmulateViewport(width, 900), fmt.Sprintf(`innerWidth === %d &&
			[document.documentElement, ...all(".grid, .row > :not(.bar), #findings li")].every((node) => node.scrollWidth <= node.clientWidth) &&
			all(".row > .code").every((node) => node.clientWidth > 180)`, width))
	}

	const paper = `getComputedStyle(document.body).backgroundColor`
	tab.Step("the system's dark theme", browser.Prefer("dark"), paper+` === "rgb(22, 24, 29)"`)
	tab.Step("choosing the light one", browser.Type("#theme", "L"), paper+` === "rgb(255, 255, 255)"`)
	tab.Step("which outlasts a link", browser.Click("#findings li .links a"), `location.hash.includes("line=")`)
	tab.Step("and a reload", chromedp.Reload(), paper+` === "rgb(255, 255, 255)"`)
}

func TestPageOfAProgram(t *testing.T) {
	var files []string
	for _, fixture := range []string{"saxpy", "transpose_conflict", "pointer_chase"} {
		_, samples := simulate(t, fixture, "mi300x")
		files = append(files, samples[0])
	}
	p := must(Files(t.Context(), files, Options{}))
	chase := slices.IndexFunc(p.data.Kernels, func(k *profile.Kernel) bool { return k.Name == "pointer_chase" })
	results := fmt.Sprintf(`{"version": 1, "time_ns": %d, "edits": [{"limit": "in_flight", "change": "<b>", "speed_up": 3}],
		"gains": [{"limit": "latency", "speed_up": 5}, {"limit": "valu", "speed_up": 1.01}]}`, p.data.Kernels[chase].Nanoseconds)
	if err := p.AddWhatIf(strings.NewReader(results)); err != nil {
		t.Fatal(err)
	}
	tab := browser.Open(t)
	tab.Step("only a kernel that was tried has what-if runs", browser.Load(pageOf(t, p)),
		`all("#trials")[0].hidden && text("#basis").includes("1 of the 3") && text("#findings .gain").includes("Simulated: 3.00×")`)
	tab.Step("a finding leads into another kernel", browser.Click("#findings li .links a:nth-child(2)"),
		`text("#kernels .chosen").includes("pointer_chase") && text(`+chosenInstruction+`).includes("s_waitcnt") && inSight(`+chosenInstruction+`)`)
	tab.Step("its what-if runs", chromedp.EmulateViewport(640, 900), `innerWidth === 640 && document.documentElement.scrollWidth <= 640 &&
		!all("#trials")[0].hidden && all("#trials td:nth-child(n+3)").map((cell) => cell.textContent).join() === "edit in_flight,<b>,limit latency,,the rest,valu"`)
	tab.Step("Back returns to the first kernel", browser.Script("history.back()"), `all("#trials")[0].hidden && !text("#kernels .chosen").includes("pointer_chase")`)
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
