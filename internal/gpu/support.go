package gpu

import (
	"errors"
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

// Support says how far the code that a kernel can reach is emulated.
type Support struct {
	Instructions int
	// Approximate holds mnemonics.
	Approximate []string
	Refused     []*emu.Op
}

// IsKernelFault reports whether a launch failed because the kernel is wrong. An
// instruction that cannot be simulated is no fault of the kernel's.
func IsKernelFault(err error) bool { return errors.As(err, new(*dispatch.Fault)) && !isRefusal(err) }

func isRefusal(err error) bool {
	return errors.As(err, new(*emu.UnsupportedError)) || errors.As(err, new(*emu.UndecodableError))
}

// Support examines a kernel. One that makes calls is taken to reach every function.
func (m *Module) Support(k *codeobj.Kernel) (Support, error) {
	code, err := m.Compile(k)
	if err != nil {
		return Support{}, err
	}
	delete(m.compiled, k) // a library's kernels are too many to keep
	var s Support
	for i, reached := range m.reachable(code) {
		switch op := &code.Ops[i]; {
		case !reached:
			continue
		case isRefusal(op.Err):
			s.Refused = append(s.Refused, op)
		case op.Approximation != "" && !slices.Contains(s.Approximate, op.Inst.Op.Name):
			s.Approximate = append(s.Approximate, op.Inst.Op.Name)
		}
		s.Instructions++
	}
	slices.Sort(s.Approximate)
	return s, nil
}

func (m *Module) reachable(code *dispatch.Code) []bool {
	reached, starts, calls := make([]bool, len(code.Ops)), []*emu.Op{code.Entry}, false
	for ; len(starts) > 0; starts = starts[1:] {
		for op := starts[0]; op != nil && !reached[op.Index] && !errors.Is(op.Err, emu.ErrEndOfCode); op = &code.Ops[op.Index+1] {
			if op.Inst != nil && op.Inst.Op.Name == "s_code_end" {
				break
			}
			if reached[op.Index] = true; op.Inst == nil {
				break
			}
			if op.Inst.Op.IsBranch() {
				starts = append(starts, code.At(op.Addr+uint64(op.Inst.BranchOffset())))
			}
			if code.Traits[op.Index].Class == arbiter.Jump && !calls {
				calls = true
				starts = append(starts, m.functionStarts(code)...)
			}
			if name := op.Inst.Op.Name; name == "s_endpgm" || name == "s_branch" || name == "s_setpc_b64" || name == "s_trap" {
				break
			}
		}
	}
	return reached
}

func (m *Module) functionStarts(code *dispatch.Code) (starts []*emu.Op) {
	for _, symbol := range m.Symbols {
		if symbol.Kind == codeobj.Function {
			starts = append(starts, code.At(m.Base+symbol.Address))
		}
	}
	return starts
}
