package profile

import (
	"fmt"
	"slices"
	"strings"
)

// ShortName returns the kernel's name without its return type and parameters.
func (k *Kernel) ShortName() string {
	name := strings.TrimPrefix(k.Name, "void ")
	end := strings.LastIndexByte(name, ')')
	depth := 0
	for i := end; i > 0; i-- {
		switch name[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 {
				return name[:i] + name[end+1:]
			}
		}
	}
	return name
}

// Keep drops all kernels but those of a name, or failing that, those whose
// name holds it.
func (p *Profile) Keep(name string) error {
	matches := func(k *Kernel) bool { return k.Name == name || k.ShortName() == name || k.Symbol.Symbol == name }
	if !slices.ContainsFunc(p.Kernels, matches) {
		matches = func(k *Kernel) bool { return strings.Contains(k.Name, name) }
	}
	if !slices.ContainsFunc(p.Kernels, matches) {
		return fmt.Errorf("no sampled kernel matches %q; the kernels are %s", name, p.kernelNames())
	}
	p.Kernels = slices.DeleteFunc(p.Kernels, func(k *Kernel) bool { return !matches(k) })
	p.Tally = Tally{}
	for _, k := range p.Kernels {
		p.Add(&k.Tally)
	}
	return nil
}

func (p *Profile) kernelNames() string {
	const listed = 20
	var names []string
	for _, k := range p.Kernels[:min(listed, len(p.Kernels))] {
		names = append(names, fmt.Sprintf("%q", k.ShortName()))
	}
	if more := len(p.Kernels) - listed; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
