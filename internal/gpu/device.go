// Package gpu is a simulated device: it loads code objects, holds memory and
// caches from launch to launch, runs launches, and records their samples.
package gpu

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/hostcall"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/peaks"
	"github.com/wavesim/wavesim/internal/gpu/reuse"
)

// MaxThreads bounds Device.Threads.
const MaxThreads = 1024

// A Device is one GPU. It is not safe for concurrent use.
type Device struct {
	Chip  *chip.Chip
	Space *memory.Space
	// Threads is how many host threads a launch uses, or 0 for all cores.
	// No result depends on it.
	Threads int
	// Stdout and Stderr, if set, take what kernels print.
	Stdout, Stderr io.Writer
	// Warn, if set, is told of what may be wrong with a kernel but does not stop it.
	Warn func(warning string)

	facts  func() map[string]float64
	caches *memsys.System // nil while they are empty
	// history is what has gone through them, and approximate is set while they only roughly show that.
	history     reuse.History
	approximate bool
	repeats     *reuse.Table // nil until a launch may be reused
	// timedCode holds the kernels that have been timed.
	timedCode map[*dispatch.Code]bool
	// cycles counts the time of launches and transfers, with what lies between them.
	cycles int64
	// queued is the launches since the last event.
	queued            queue
	modules, launches uint64
	// runtime holds the dispatch packet, the queue and the arguments of a launch.
	runtime  *memory.Region
	hostcall *hostcall.Server
	// strayed holds the addresses of the instructions that Warn has been told went out of bounds.
	strayed map[uint64]bool
}

// NewDevice returns a device with cold caches and nothing allocated.
func NewDevice(c *chip.Chip) *Device {
	facts := sync.OnceValue(func() map[string]float64 { return peaks.Facts(c) })
	return &Device{Chip: c, Space: memory.NewSpace(), strayed: map[uint64]bool{}, facts: facts, timedCode: map[*dispatch.Code]bool{}}
}

// ProgramMemory returns the regions that hold a program's code and data.
func (d *Device) ProgramMemory() []*memory.Region {
	return slices.DeleteFunc(d.Space.Regions(), func(r *memory.Region) bool { return r == d.runtime || d.hostcall.Owns(r) })
}

func (d *Device) threads() int {
	if d.Threads > 0 {
		return min(d.Threads, MaxThreads)
	}
	return runtime.GOMAXPROCS(0)
}

// DefaultChip returns the built-in chip for a code object.
func DefaultChip(object *codeobj.Object) (*chip.Chip, error) {
	if fitting := chipsFor(object, 1); len(fitting) > 0 {
		return fitting[0], nil
	}
	return nil, fmt.Errorf("%s is built for %s, which no chip runs; compile it for gfx90a, gfx942, gfx950, gfx1100, gfx1151, gfx1201 or gfx1250",
		object.Name, object.Processor.Name)
}

func chipsFor(object *codeobj.Object, most int) (fitting []*chip.Chip) {
	for _, name := range chip.Names {
		if c, err := chip.Load(name); err == nil && object.Processor.RunsOn(c.Target) {
			if fitting = append(fitting, c); len(fitting) == most {
				break
			}
		}
	}
	return fitting
}

// CheckTarget returns an error if the chip cannot run the code object.
func CheckTarget(c *chip.Chip, object *codeobj.Object) error {
	if object.Processor.RunsOn(c.Target) {
		return nil
	}
	var names []string
	for _, fitting := range chipsFor(object, len(chip.Names)) {
		names = append(names, fitting.Name)
	}
	advice := "compile it for " + c.Target
	if len(names) > 0 {
		advice += ", or choose the chip " + strings.Join(names, " or ")
	}
	return fmt.Errorf("%s is built for %s, but %s is a %s; %s", object.Name, object.Processor.Name, c.Name, c.Target, advice)
}
