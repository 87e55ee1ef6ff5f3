package inspect

import (
	"io"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// WriteCounters lists the counters of a target or a chip, or for "" of all.
func WriteCounters(w io.Writer, target string, asJSON bool) error {
	if _, err := isa.LookupTarget(target); target != "" && err != nil {
		c, err := chip.Load(target)
		if err != nil {
			return err
		}
		target = c.Target
	}
	if _, err := counters.Choose(target, []string{counters.All}); err != nil {
		return err
	}
	rows := counters.Of(target)
	if asJSON {
		return output.JSON(w, struct {
			Version  int                 `json:"version"`
			Counters []*counters.Counter `json:"counters"`
		}{versions.Report, rows})
	}
	return counters.WriteList(w, rows)
}
