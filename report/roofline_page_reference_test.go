//go:build reference

package report

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wavesim/wavesim/internal/testkit/browser"
)

func TestPageShowsTheRoofline(t *testing.T) {
	_, samples := simulate(t, "matrix_gemm", "mi300x")
	tab := browser.Open(t)
	tab.Step("of a simulation", browser.Load(pageOf(t, must(Files(t.Context(), samples, Options{})))),
		`text("#roofline tbody tr").includes("matrix f16") && text("#roofline tbody tr").includes("16.8 MFLOP") &&
		text("#roofline .quiet").includes("Instructions: ")`)

	// 1,000 instructions of 512 operations each, in a microsecond.
	const counters = `Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp
1,product,SQ_INSTS_VALU_MFMA_MOPS_F16,1000,1000,2000
`
	path := filepath.Join(t.TempDir(), "run_counter_collection.csv")
	if err := os.WriteFile(path, []byte(counters), 0o666); err != nil {
		t.Fatal(err)
	}
	tab.Step("of counters alone", browser.Load(pageOf(t, must(Files(t.Context(), []string{path}, Options{})))),
		`text("#roofline tbody tr").includes("512 GFLOP/s") && text("#roofline .quiet").includes("peaks are unknown") &&
		all("#code").every((code) => code.offsetHeight === 0)`)
}
