package report

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/report/page"
	"github.com/wavesim/wavesim/internal/report/plots"
)

// plottedKernels is how many kernels WritePlots draws.
const plottedKernels = 3

// WritePlots draws the hottest kernels into dir, which it makes if need be, and
// returns the paths. Each picture comes as SVG and as PNG: stalls, instructions,
// timeline, cus and roofline for the hottest kernel, stalls-2 and so on for the next.
func (p *Profile) WritePlots(dir string) ([]string, error) {
	if err := output.MakeDir(dir); err != nil {
		return nil, err
	}
	var paths []string
	for rank, k := range p.data.Kernels[:min(plottedKernels, len(p.data.Kernels))] {
		for _, f := range plots.Figures(p.data, k) {
			stem := filepath.Join(dir, f.Name)
			if rank > 0 {
				stem += fmt.Sprintf("-%d", rank+1)
			}
			if err := output.Write(stem+".svg", f.WriteSVG); err != nil {
				return nil, err
			}
			if err := output.Write(stem+".png", f.WritePNG); err != nil {
				return nil, err
			}
			paths = append(paths, stem+".svg", stem+".png")
		}
	}
	return paths, nil
}

// WriteHTML writes one page that needs no other file and no network. It holds
// the text of the kernels' source files.
func (p *Profile) WriteHTML(w io.Writer) error { return page.Write(w, p.data, p.sources) }
