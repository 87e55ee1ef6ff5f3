package launch

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
)

// loadModule puts the code in device memory, and with it all that a saved dispatch holds.
func (j *Job) loadModule(device *gpu.Device, object *codeobj.Object) (*gpu.Module, error) {
	saved := j.File.Saved
	if saved == nil {
		return device.Load(object)
	}
	if err := saved.Restore(device.Space); err != nil {
		return nil, err
	}
	return device.Resume(object, saved.ModuleBase)
}

// shapeSaved takes from the saved dispatch whatever the job leaves out, and returns the arguments.
func (j *Job) shapeSaved(l *gpu.Launch) []Arg {
	saved, args := j.File.Saved, j.Args
	l.Grid, l.Block, l.DynamicLDS = cmp.Or(j.Grid, saved.Grid), cmp.Or(j.Block, saved.Block), cmp.Or(j.LDS, saved.DynamicLDS)
	l.Runtime = saved.Runtime
	if len(args) == 0 {
		for _, value := range saved.Args {
			args = append(args, Arg{Value: value})
		}
	}
	return args
}

func pointerIn(value []byte) uint64 {
	if len(value) != 8 {
		return 0
	}
	return binary.LittleEndian.Uint64(value)
}

// bufferAt returns the memory from a saved argument to the end of its allocation, or nil if it is no pointer.
func (l *Loaded) bufferAt(value []byte) []byte {
	if region := l.Device.Space.Find(pointerIn(value), 1); region != nil {
		return region.Data[pointerIn(value)-region.Base:]
	}
	return nil
}

// SavedSpecs describes a saved dispatch's arguments as --arg would. Its buffers are of bytes.
func (j *Job) SavedSpecs() (specs []string) {
	for _, value := range j.File.Saved.Args {
		spec := "bytes=" + hex.EncodeToString(value)
		for _, r := range j.File.Saved.Regions {
			if offset := pointerIn(value) - r.Base; offset < r.Size {
				spec = fmt.Sprintf("u8:%d", r.Size-offset)
			}
		}
		specs = append(specs, spec)
	}
	return specs
}
