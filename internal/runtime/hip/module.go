//go:build linux

package hip

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"unsafe"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
)

// A module is a code object or a bundle. One that a program registers is read
// only when it is used, since a library may register hundreds.
type module struct {
	name  string
	image io.ReaderAt
	// program, loaded and kernels are nil until then.
	program *launch.Program
	loaded  *gpu.Module
	kernels map[string]*codeobj.Kernel
	// managed holds the memory of each managed variable. The code has only a pointer to it.
	managed map[string]address
}

// A kernel or a variable is a name in a module.
type (
	kernel struct {
		module *module
		name   string
		found  *codeobj.Kernel
	}
	variable struct {
		module *module
		name   string
	}
)

// fatBinary is the wrapper that clang puts around a program's bundle.
type fatBinary struct {
	_, _   uint32 // a magic number and a version
	bundle address
}

func (r *Runtime) defineModules() {
	// The library has told the program that the wrapper's address is the handle.
	r.define("__hipRegisterFatBinary", func(wrapper *fatBinary) {
		r.modules.put(address(uintptr(unsafe.Pointer(wrapper))), &module{name: programName(), image: wrapper.bundle, managed: map[string]address{}})
	})
	r.define("__hipRegisterFunction", func(handle, stub address, _ address, name *byte) {
		r.kernels.put(stub, &kernel{module: r.modules.objects[handle], name: goString(name)})
	})
	r.define("__hipRegisterVar", func(handle, shadow address, _ address, name *byte) {
		r.variables[shadow] = variable{r.modules.objects[handle], goString(name)}
	})
	r.define("__hipRegisterManagedVar", r.registerManaged)
	// Textures are refused when they are used.
	r.define("__hipRegisterTexture __hipRegisterSurface", func() {})

	r.define("hipModuleLoadData hipModuleLoadDataEx hipModuleLoadFatBinary", func(result *address, image *byte) error {
		return r.loadModule(result, "the module image", addressOf(cBytes(image, 1)))
	})
	r.define("hipModuleLoad", func(result *address, path *byte) error {
		data, err := os.ReadFile(goString(path))
		if err != nil {
			return fmt.Errorf("%w: %w", errFileNotFound, err)
		}
		return r.loadModule(result, goString(path), bytes.NewReader(data))
	})
	r.define("hipModuleUnload", r.modules.remove)
	r.define("hipModuleGetFunction", r.moduleFunction)
	r.define("hipGetFuncBySymbol", func(result *address, stub address) error {
		_, err := r.kernel(stub)
		*result = stub
		return err
	})
	r.define("hipKernelNameRef hipKernelNameRefByPtr", func(handle address) address {
		if k := r.kernels.objects[handle]; k != nil {
			return r.cString(k.name)
		}
		return 0
	})
	r.define("hipModuleGetGlobal", r.moduleVariable)
	r.define("hipGetSymbolAddress", func(result *address, symbol address) (err error) {
		*result, _, err = r.locate(r.variables[symbol])
		return err
	})
	r.define("hipGetSymbolSize", func(result *uint64, symbol address) (err error) {
		_, *result, err = r.locate(r.variables[symbol])
		return err
	})
}

// registerManaged takes a variable whose memory the library has already mapped and filled.
func (r *Runtime) registerManaged(handle address, pointer *address, _ address, name *byte, size uint64) error {
	m, err := r.modules.get(handle)
	if err != nil {
		return err
	}
	region, err := r.device.Space.MapAt(r.nextName(managedVariable), uint64(*pointer), pointer.bytes(size))
	if err != nil {
		return err
	}
	r.allocations[*pointer] = &allocation{Region: region, kind: managedVariable}
	m.managed[goString(name)], r.variables[*pointer] = *pointer, variable{m, goString(name)}
	return nil
}

func (r *Runtime) loadModule(result *address, name string, image io.ReaderAt) error {
	m := &module{name: name, image: image}
	if err := r.load(m); err != nil {
		return err
	}
	*result = r.modules.add(m)
	return nil
}

func (r *Runtime) load(m *module) error {
	if m.loaded != nil {
		return nil
	}
	file, err := kernelfile.ReadImage(m.name, m.image, r.device.Chip.Target)
	if errors.As(err, new(*kernelfile.TargetError)) {
		return fmt.Errorf("%w: %w", errNoBinaryForGPU, err)
	}
	if err == nil {
		m.program = launch.NewProgram(r.device, file)
		m.loaded, err = m.program.Module(file.Objects[0])
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errInvalidImage, err)
	}
	m.kernels = map[string]*codeobj.Kernel{}
	for _, k := range m.loaded.Kernels {
		m.kernels[k.Name] = k
	}
	for name, pointer := range m.managed {
		if symbol, ok := m.loaded.Variable(name); ok {
			binary.LittleEndian.PutUint64(m.loaded.Image[symbol.Address:], uint64(pointer))
		}
	}
	return nil
}

// kernel finds the kernel of a host stub or of a module function's handle.
func (r *Runtime) kernel(handle address) (*kernel, error) {
	k := r.kernels.objects[handle]
	if k == nil {
		return nil, errInvalidDeviceFunction
	}
	return k, r.resolve(k)
}

func (r *Runtime) resolve(k *kernel) error {
	if k.found != nil {
		return nil
	}
	err := r.load(k.module)
	if err != nil {
		return err
	}
	found := k.module.kernels[k.name]
	if found == nil {
		return fmt.Errorf("%w: %s has no kernel %s", errNotFound, k.module.name, k.name)
	}
	if err := found.Descriptor.CheckUsable(); err != nil {
		return fmt.Errorf("%w: %s: descriptor of %s: %w", errInvalidImage, k.module.name, found.FormattedName(), err)
	}
	k.found = found
	return nil
}

func (r *Runtime) moduleFunction(result *address, handle address, name *byte) error {
	m, err := r.modules.get(handle)
	if err != nil {
		return err
	}
	k := &kernel{module: m, name: goString(name)}
	if err := r.resolve(k); err != nil {
		return err
	}
	*result = r.kernels.add(k)
	return nil
}

func (r *Runtime) moduleVariable(start, size, handle address, name *byte) error {
	m, err := r.modules.get(handle)
	if err != nil {
		return err
	}
	found, bytes, err := r.locate(variable{m, goString(name)})
	if err != nil {
		return errNotFound
	}
	setIfAsked(start, found)
	setIfAsked(size, bytes)
	return nil
}

func (r *Runtime) locate(v variable) (start address, size uint64, err error) {
	if v.module == nil {
		return 0, 0, errInvalidSymbol
	}
	if pointer, ok := v.module.managed[v.name]; ok {
		return pointer, uint64(len(r.allocations[pointer].Data)), nil
	}
	if err := r.load(v.module); err != nil {
		return 0, 0, err
	}
	symbol, ok := v.module.loaded.Variable(v.name)
	if !ok {
		return 0, 0, errInvalidSymbol
	}
	return address(v.module.loaded.Base + symbol.Address), symbol.Size, nil
}

func (r *Runtime) withinVariable(symbol address, offset, size uint64, use func(address) error) error {
	start, whole, err := r.locate(r.variables[symbol])
	if err != nil {
		return err
	}
	if offset > whole || size > whole-offset {
		return errInvalidValue
	}
	return use(start + address(offset))
}
