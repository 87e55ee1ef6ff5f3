package hipexec

import (
	"encoding/csv"
	"fmt"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/launch"
)

const markerSuffix = "_marker_api_trace.csv"

// A Marker is a roctx range, or a mark, which is a range of no length.
type Marker struct {
	Text               string
	Thread, Start, End uint64
}

// Mark records a range that ends now. If the journal fails, the next launch says so.
func (s *Session) Mark(m Marker) {
	m.End = s.Device.Timestamp()
	_ = s.journal.append(entry{Marker: &m})
}

// A markerTrace is rocprofv3's file of markers. It is made when the first is added.
type markerTrace struct {
	files *launch.Files
	csv   *csv.Writer
	count int
}

func (t *markerTrace) add(m *Marker) error {
	var rows [][]string
	if t.csv == nil {
		w, err := t.files.Reserve(t.files.Prefix + markerSuffix)
		if err != nil {
			return err
		}
		t.csv = csv.NewWriter(w)
		rows = append(rows, []string{"Domain", "Function", "Process_Id", "Thread_Id", "Correlation_Id", "Start_Timestamp", "End_Timestamp"})
	}
	t.count++
	return t.csv.WriteAll(append(rows, []string{"MARKER_CORE_RANGE_API", output.Inert(m.Text), "1", fmt.Sprint(m.Thread), fmt.Sprint(t.count), fmt.Sprint(m.Start), fmt.Sprint(m.End)}))
}
