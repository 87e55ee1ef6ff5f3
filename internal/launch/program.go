package launch

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/wavesim/wavesim/internal/base/advice"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
)

const pointerBytes = 8

// A Program is a kernel file on a device. Every launch is prepared by one, so a
// file means the same to the commands, to studies, to HIP programs and to package sim.
type Program struct {
	Device  *gpu.Device
	File    *kernelfile.File
	modules map[*codeobj.Object]*gpu.Module
}

// NewProgram loads nothing yet, since a library holds far more code than a launch uses.
func NewProgram(device *gpu.Device, file *kernelfile.File) *Program {
	return &Program{device, file, map[*codeobj.Object]*gpu.Module{}}
}

// Module returns one of the file's code objects in device memory. A saved dispatch brings all its memory along.
func (p *Program) Module(object *codeobj.Object) (module *gpu.Module, err error) {
	if module = p.modules[object]; module != nil {
		return module, nil
	}
	if saved := p.File.Saved; saved == nil {
		module, err = p.Device.Load(object)
	} else if err = saved.Restore(p.Device.Space); err == nil {
		module, err = p.Device.Resume(object, saved.ModuleBase)
	}
	if err != nil {
		return nil, err
	}
	module.AssemblyLine, module.URI = p.File.AssemblyLine, cmp.Or(fileURI(p.File.Name, object), module.URI)
	p.modules[object] = module
	return module, nil
}

// fileURI names a code object as rocprofv3 does. It is empty unless that is a file of its own.
func fileURI(name string, object *codeobj.Object) string {
	path, pathErr := filepath.Abs(name)
	if info, err := os.Stat(name); pathErr != nil || err != nil || info.Size() != int64(len(object.ELF)) {
		return ""
	}
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	return fmt.Sprintf("%s#offset=0&size=%d", uri.String(), len(object.ELF))
}

// Kernel finds a kernel by its name, or the file's only one, and loads its code.
func (p *Program) Kernel(name string) (*gpu.Module, *codeobj.Kernel, error) {
	object, kernel, err := p.File.Kernel(name)
	if err != nil {
		return nil, nil, err
	}
	module, err := p.Module(object)
	return module, kernel, err
}

// Complete fills in what the caller left 0 or empty and the file knows: a saved
// dispatch's whole launch, Triton's block, LDS and last arguments, or a required block.
func (p *Program) Complete(l *gpu.Launch) error {
	if saved := p.File.Saved; saved != nil {
		if l.Grid == [3]int{} && l.Block == [3]int{} {
			l.Remainder = saved.Remainder
		}
		l.Grid, l.Block, l.DynamicLDS = cmp.Or(l.Grid, saved.Grid), cmp.Or(l.Block, saved.Block), cmp.Or(l.DynamicLDS, saved.DynamicLDS)
		l.Runtime, l.StackBytes = saved.Runtime, saved.StackBytes
		if len(l.Args) == 0 {
			l.Args = saved.Args
		}
	}
	if fixed := p.File.Fixed; fixed != nil {
		l.Block, l.DynamicLDS = cmp.Or(l.Block, fixed.Block), max(l.DynamicLDS, fixed.DynamicLDS)
		if len(l.Args)+fixed.TrailingNulls == len(l.Kernel.Args) {
			l.Args = slices.Concat(l.Args, slices.Repeat([][]byte{make([]byte, pointerBytes)}, fixed.TrailingNulls))
		}
	}
	l.Block = cmp.Or(l.Block, l.Kernel.RequiredBlock)
	// Waits are what hand-written assembly gets wrong most easily, and the emulator would hide that.
	l.CheckWaits = l.CheckWaits || p.File.AssemblyLine != nil
	if l.Grid == [3]int{} || l.Block == [3]int{} {
		err := errors.New("a launch needs a grid (workgroups) and a block (work-items in each); " + l.Kernel.Signature())
		return advice.With(err, "grid", "give --grid and --block")
	}
	return nil
}

// BufferAt returns the memory from where an argument points to the end of its allocation, or nil if it is no pointer.
func (p *Program) BufferAt(arg []byte) []byte {
	if len(arg) != pointerBytes {
		return nil
	}
	addr := binary.LittleEndian.Uint64(arg)
	if region := p.Device.Space.Find(addr, 1); region != nil {
		return region.Data[addr-region.Base:]
	}
	return nil
}
