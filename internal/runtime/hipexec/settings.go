// Package hipexec runs a HIP program with its kernels simulated.
//
// The simulator is inside the program, in the stand-in HIP library, where a
// Session appends all that it records to a journal. Run turns the journals into
// files once the program is gone, so a crash loses nothing that was recorded.
package hipexec

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/timeline"
	"github.com/wavesim/wavesim/internal/launch/whatif"
)

// settingsVariable is the environment variable that holds the Settings, as JSON.
const settingsVariable = "WAVESIM_EXEC"

// protocol numbers the form of the settings and of the journal.
const protocol = 2

// Settings say how a program's launches are run.
type Settings struct {
	// Chip is a name or an absolute path.
	Chip      string
	Overrides []string
	Threads   int
	// NoReuse simulates even the launches that repeat an earlier one.
	NoReuse bool
	// FullBudget gives the last launch of a long program as much as the first.
	FullBudget bool

	launch.Settings
	Sampling gpu.Sampling
	Filter   Filter
	// Save holds the launches to save with their memory.
	Save Ranges
	// Warmup, VGPRs and LDSBytes are as in a launch.Job, but a warm-up launch leaves memory as it was.
	Warmup, VGPRs, LDSBytes int
	// Timeline, if set, is the path of a trace of the CU of that number.
	Timeline   string
	TimelineCU int
	// WhatIf ranks all limits, and WhatIfHits the loads at each FILE:LINE.
	WhatIf     bool
	WhatIfHits []string
	// A study's runs are Unsampled, and may Lift the limit of an ID.
	Unsampled bool
	Lift      string
	// SimulatedClock makes the program's clocks count simulated time in place of the simulator's.
	SimulatedClock bool
}

func (s *Settings) check(c *chip.Chip) error {
	limits, err := whatif.Choose(s.WhatIf, s.WhatIfHits)
	if s.Mode == gpu.Functional && (limits != nil || s.Timeline != "") {
		return errors.New("--what-if and --timeline need timing; leave out --functional")
	}
	if !s.Unsampled && err == nil { // a study leaves out the counters that a point's chip lacks
		_, err = counters.Choose(c.Target, s.Counters.Names)
	}
	return errors.Join(err, launch.CheckWarmup(s.Warmup), timeline.CheckUnit(c, s.TimelineCU))
}

// A handover is what Run tells a Session.
type handover struct {
	Protocol int
	// Folder takes the journals and the saved launches.
	Folder string
	Settings
}

// A Filter chooses the launches that are timed and sampled. The others run functionally.
type Filter struct {
	// Include and Exclude search a kernel's demangled name.
	Include, Exclude *regexp.Regexp
	// Iterations counts each kernel's launches, and Dispatches all of them. Empty is all.
	Iterations, Dispatches Ranges
	// StartPaused waits for the program to call roctxProfilerResume.
	StartPaused bool
}

func (f *Filter) admits(kernel string, iteration, dispatch uint64) bool {
	return (f.Include == nil || f.Include.MatchString(kernel)) && (f.Exclude == nil || !f.Exclude.MatchString(kernel)) &&
		(f.Iterations == nil || f.Iterations.contain(iteration)) && (f.Dispatches == nil || f.Dispatches.contain(dispatch))
}

// Ranges are numbers from 1, as first and last. They are a flag's value.
type Ranges [][2]uint64

func (r Ranges) contain(n uint64) bool {
	return slices.ContainsFunc(r, func(span [2]uint64) bool { return span[0] <= n && n <= span[1] })
}

// Set adds ranges written as rocprofv3 takes them: 3, 1-5 or [1,2,[5-8]].
func (r *Ranges) Set(text string) error {
	parts := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("[], ", c) })
	if len(parts) == 0 {
		parts = []string{""}
	}
	for _, part := range parts {
		firstText, lastText, isSpan := strings.Cut(part, "-")
		if !isSpan {
			lastText = firstText
		}
		first, firstErr := strconv.ParseUint(firstText, 10, 64)
		last, lastErr := strconv.ParseUint(lastText, 10, 64)
		if firstErr != nil || lastErr != nil || first < 1 || last < first {
			return fmt.Errorf("%q is not a number from 1 or a range such as 2-5", part)
		}
		*r = append(*r, [2]uint64{first, last})
	}
	return nil
}

func (r *Ranges) String() string {
	var parts []string
	for _, span := range *r {
		parts = append(parts, fmt.Sprintf("%d-%d", span[0], span[1]))
	}
	return strings.Join(parts, ",")
}

// Type names the value in help.
func (*Ranges) Type() string { return "RANGES" }
