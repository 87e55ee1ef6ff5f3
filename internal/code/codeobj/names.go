package codeobj

import (
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	maxListedKernels = 20
	// maxNameBits bounds a demangled name to 2^20 bytes; substitutions can
	// make it grow exponentially.
	maxNameBits = 20
)

func demangled(symbol string) string {
	return demangle.Filter(symbol, demangle.NoRust, demangle.MaxLength(maxNameBits))
}

// FormattedName is rocprofv3's formatted_kernel_name: f(int).
func (k *Kernel) FormattedName() string { return demangled(k.Name) }

// DemangledName is rocprofv3's demangled_kernel_name: f(int) [clone .kd].
func (k *Kernel) DemangledName() string { return demangled(k.Symbol) }

// TruncatedName is rocprofv3's truncated_kernel_name: f, without its return
// type, namespace, template arguments and parameters.
func (k *Kernel) TruncatedName() string {
	name := k.FormattedName()
	depth, end := 0, len(name)
	for ; end > 0; end-- {
		c := name[end-1]
		if strings.IndexByte(")>]", c) >= 0 {
			depth++
		} else if strings.IndexByte("(<[", c) >= 0 {
			depth--
		} else if depth == 0 && c != ' ' {
			break
		}
	}
	return name[strings.LastIndexAny(name[:end], " :")+1 : end]
}

// Kernel finds a kernel to launch by its symbol, its demangled name, or a part
// of either that no other kernel has. An empty name finds the only kernel.
func (o *Object) Kernel(name string) (*Kernel, error) {
	_, k, err := FindKernel(o.Name, []*Object{o}, name)
	return k, err
}

// FindKernel is Object.Kernel over all the objects of one file. A template that
// several of them instantiate counts once.
func FindKernel(file string, objects []*Object, name string) (*Object, *Kernel, error) {
	var kernels []*Kernel
	owners := map[string]*Object{}
	for _, o := range objects {
		for _, k := range o.Kernels {
			if owners[k.Name] == nil {
				owners[k.Name] = o
				kernels = append(kernels, k)
			}
		}
	}
	k, err := chooseKernel(file, kernels, name)
	if err != nil {
		return nil, nil, err
	}
	if err := k.Descriptor.CheckUsable(); err != nil {
		return nil, nil, fmt.Errorf("%s: descriptor of %s: %w", file, k.FormattedName(), err)
	}
	return owners[k.Name], k, nil
}

func chooseKernel(file string, kernels []*Kernel, name string) (*Kernel, error) {
	if len(kernels) == 0 {
		return nil, fmt.Errorf("%s has no kernels", file)
	}
	matches := matchKernels(kernels, name)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case name == "":
		return nil, fmt.Errorf("%s has %d kernels; name one of them:%s", file, len(kernels), listKernels(kernels))
	case len(matches) == 0:
		return nil, fmt.Errorf("%s has no kernel %q; its kernels are:%s", file, name, listKernels(kernels))
	default:
		return nil, fmt.Errorf("%s has %d kernels that match %q:%s", file, len(matches), name, listKernels(matches))
	}
}

// matchKernels returns the kernels that pass the strictest test that any passes.
func matchKernels(kernels []*Kernel, name string) []*Kernel {
	unspaced := strings.NewReplacer(" ", "").Replace
	wanted := unspaced(name)
	tests := []func(*Kernel) bool{
		func(k *Kernel) bool { return k.Name == name || k.Symbol == name },
		func(k *Kernel) bool { return unspaced(k.FormattedName()) == wanted || k.DemangledName() == name },
		func(k *Kernel) bool { return k.TruncatedName() == name },
		func(k *Kernel) bool {
			return strings.Contains(k.Name, name) || strings.Contains(unspaced(k.FormattedName()), wanted)
		},
	}
	var matches []*Kernel
	for _, test := range tests {
		for _, k := range kernels {
			if test(k) {
				matches = append(matches, k)
			}
		}
		if len(matches) > 0 {
			break
		}
	}
	return matches
}

func listKernels(kernels []*Kernel) string {
	var list strings.Builder
	for _, k := range kernels[:min(len(kernels), maxListedKernels)] {
		list.WriteString("\n  " + k.FormattedName())
	}
	if more := len(kernels) - maxListedKernels; more > 0 {
		fmt.Fprintf(&list, "\n  and %d more", more)
	}
	return list.String()
}
