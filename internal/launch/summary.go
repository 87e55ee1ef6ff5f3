package launch

import (
	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/sampler/truth"
)

// summarySuffix follows the output prefix in a summary's name.
const summarySuffix = "_summary.json"

type functionalSummary struct {
	Kernel           string `json:"kernel"`
	WaveInstructions uint64 `json:"wave_instructions"`
	Reused           bool   `json:"reused,omitempty"`
}

func summaryEntry(s *truth.Summary) ([]byte, error) {
	if s.WaveCycles == nil {
		return output.Compact(functionalSummary{s.Kernel, s.WaveInstructions, s.Reused})
	}
	brief := *s
	brief.Counters.Events, brief.Counters.Chip, brief.Counters.Target = nil, nil, ""
	return output.Compact(&brief)
}
