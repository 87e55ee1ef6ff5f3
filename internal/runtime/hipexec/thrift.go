package hipexec

import (
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/sampler/truth"
)

// longProgramBudgets is how many budgets of timing make a program long: about five minutes' worth.
const longProgramBudgets = 10

// A thrift spends less on the launches of a program that has proved long.
type thrift struct {
	// left is the wave-instructions that may still be timed in the ordinary way.
	left float64
	// stopwatch is set from the recording of an event until the program reads a time.
	stopwatch bool
	// running holds the kernels launched under the stopwatch, and measured those of the times that were read.
	running, measured map[string]bool
}

func newThrift(budget int64) thrift {
	return thrift{left: longProgramBudgets * float64(budget), running: map[string]bool{}, measured: map[string]bool{}}
}

// EventRecorded says that the program may be starting to time its launches.
func (s *Session) EventRecorded() { s.thrift.stopwatch = true }

// TimeRead says that the program has asked for the time between two events.
func (s *Session) TimeRead() {
	t := &s.thrift
	for kernel := range t.running {
		t.measured[kernel] = true
	}
	clear(t.running)
	t.stopwatch = false
}

// economise gives a long program's launch a smaller budget. If it only warms up a
// kernel that the program measures at other times, it is not timed at all.
func (s *Session) economise(l *gpu.Launch, kernel string) {
	t := &s.thrift
	if t.stopwatch {
		t.running[kernel] = true
	}
	l.Thrifty = t.left <= 0 && !s.FullBudget && s.Mode == gpu.Budgeted
	everyLaunchCounts := s.SimulatedClock || s.NoReuse || s.Sampling.Interval != 0 || s.Timeline != ""
	l.Untimed = l.Thrifty && !everyLaunchCounts && !t.stopwatch && t.measured[kernel]
}

func (t *thrift) spend(s *truth.Summary) {
	switch {
	case s.Reused:
	case s.Extrapolation != nil:
		t.left -= float64(s.WaveInstructions) * s.Extrapolation.SimulatedShare
	default:
		t.left -= float64(s.WaveInstructions)
	}
}
