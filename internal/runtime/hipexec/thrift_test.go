package hipexec

import (
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/sampler/capture"
)

func TestALongProgramIsTimedOnlyWhereItMeasures(t *testing.T) {
	// In a program, . is a launch, [ an event, and ] the reading of a time. One launch makes it long.
	for _, c := range []struct {
		program              string
		settings             Settings
		thriftyFrom, untimed uint64
	}{
		{".....", Settings{}, 2, 0},
		{"..[..]...[..].", Settings{}, 2, 4},
		{"[]....", Settings{}, 2, 0},
		{"..[..]...", Settings{SimulatedClock: true}, 2, 0},
		{"..[..]...", Settings{NoReuse: true}, 2, 0},
		{"..[..]...", Settings{FullBudget: true}, 0, 0},
	} {
		c.settings.Chip, c.settings.Settings = "mi210", launch.Settings{Budget: 20}
		s, run := joinSession(t, c.settings, strings.Repeat("s_nop 0\n", 100))
		for _, step := range c.program {
			map[rune]func(){'.': run, '[': s.EventRecorded, ']': s.TimeRead}[step]()
		}
		processes, err := Output{Dir: t.TempDir(), Prefix: "app", Formats: []capture.Format{capture.CSV}}.collect(s.Folder, &chip.Chip{Name: "mi210"}, s.Settings, new(Totals))
		if err != nil {
			t.Fatal(err)
		}
		if p := processes[0]; p.ThriftyFrom != c.thriftyFrom || p.Untimed != c.untimed || p.Timed+p.Untimed != uint64(strings.Count(c.program, ".")) {
			t.Errorf("%s is long from launch %d, with %d timed and %d untimed", c.program, p.ThriftyFrom, p.Timed, p.Untimed)
		}
	}
}
