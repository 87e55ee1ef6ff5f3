//go:build reference

package sweep

import (
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/testkit/browser"
)

func TestStudyPage(t *testing.T) {
	dir := t.TempDir()
	if _, err := varied(t).Run(t.Context(), batch.Options{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	const column = `((n) => all("#points tbody tr:not([hidden]) td:nth-child(" + n + ")").map((cell) => cell.textContent).join(" "))`
	tab := browser.Open(t)
	tab.Step("loading", browser.Load(filepath.Join(dir, "index.html")), `text("h1") === "Study of pointer_chase on AMD Instinct MI210" &&
		text("#census").startsWith("3 of 6 points failed") && text("#points th") === "dram.latency (cycles)" &&
		text("#spec").includes("dram.latency = [1800, 900, 10000]") && !/[{}]/.test(document.body.innerText) &&
		all("img").length === 4 && all("img").every((img) => img.naturalWidth > 0)`)
	tab.Step("sorting by number", browser.Click("#points th button"), column+`(1) === "900 900 1800 1800 10000 10000"`)
	tab.Step("sorting by time", browser.Click("#points th:nth-child(3) button"), column+`(1).startsWith("900 1800 10000")`)
	tab.Step("failed points stay last", browser.Type("#points th:nth-child(3) button", " "), column+`(1).startsWith("10000 1800 900")`)
	tab.Step("filtering", browser.Type("#filter", "failed"), `text("#count") === "3 of 6"`)
	tab.Step("filtering one column", browser.Type("#filter", " dram.latency=900"), column+`(2) === "2048"`)
	tab.Step("a narrow window", chromedp.EmulateViewport(640, 900), `innerWidth === 640 && document.documentElement.scrollWidth <= 640`)
	tab.Step("the dark theme", browser.Prefer("dark"), `getComputedStyle(document.body).backgroundColor === "rgb(22, 24, 29)"`)
}
