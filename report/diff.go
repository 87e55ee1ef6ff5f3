package report

import (
	"io"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/report/compare"
	"github.com/wavesim/wavesim/internal/report/text"
)

// Comparison is how one profile differs from another.
type Comparison struct {
	data *compare.Comparison
	rows int
}

// Diff compares b with a by kernel, state, source line and instruction.
func Diff(a, b *Profile) *Comparison {
	return &Comparison{compare.Profiles(a.data, b.data), a.rows}
}

// WriteText writes the largest changes for a terminal.
func (c *Comparison) WriteText(w io.Writer) error { return text.WriteComparison(w, c.data, c.rows) }

// WriteJSON writes every change for scripts.
func (c *Comparison) WriteJSON(w io.Writer) error {
	return output.JSON(w, struct {
		Version  int    `json:"version"`
		SamplesA uint64 `json:"samples_a"`
		SamplesB uint64 `json:"samples_b"`
		*compare.Comparison
	}{versions.Report, c.data.A.Samples.Total(), c.data.B.Samples.Total(), c.data})
}
