package launch

import (
	"encoding/json"
	"io"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/sampler/truth"
)

// summarySuffix follows the output prefix in a summary's name.
const summarySuffix = "_summary.json"

type summaryFile struct {
	Version    int               `json:"version"`
	Chip       string            `json:"chip"`
	Dispatches []json.RawMessage `json:"dispatches"`
}

type functionalSummary struct {
	Kernel           string `json:"kernel"`
	WaveInstructions uint64 `json:"wave_instructions"`
}

func summaryEntry(s *truth.Summary) ([]byte, error) {
	if s.WaveCycles == nil {
		return json.Marshal(functionalSummary{s.Kernel, s.WaveInstructions})
	}
	return json.Marshal(s)
}

func writeSummary(w io.Writer, exact *truth.File) error {
	file := summaryFile{Version: versions.Summary, Chip: exact.Chip, Dispatches: []json.RawMessage{}}
	for _, d := range exact.Dispatches {
		entry, err := summaryEntry(&d.Summary)
		if err != nil {
			return err
		}
		file.Dispatches = append(file.Dispatches, entry)
	}
	return output.JSON(w, file)
}
