package sim

import (
	"context"
	"fmt"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

const (
	registersPerFile               = len(Registers{}.VGPR)
	bareLDSBytes, bareScratchBytes = 64 << 10, 4 << 10
	bareCodeAddress                = 0x1000
	bareStretch                    = 1 << 16
)

// Instructions is a bare list of instructions for one wave. It has LDS and
// scratch, and no global memory. CDNA targets have SRAM ECC on, as their chips do.
type Instructions struct {
	// Target is a processor such as "gfx942". Wave64 chooses the larger wave on gfx11.
	Target string
	Wave64 bool
	// Lanes is how many lanes are active at the start, or 0 for all.
	Lanes int
	// Text has one instruction on each line. It needs no s_endpgm.
	Text string
}

// Registers are a wave's state. Vector registers are indexed by register and then by lane.
type Registers struct {
	VGPR, AGPR [256][64]uint32
	SGPR       [106]uint32
	VCC, EXEC  uint64
	M0         uint32
	SCC        bool
}

// Run executes the instructions on the registers. EXEC is set from Lanes first.
func (list Instructions) Run(ctx context.Context, registers *Registers) error {
	program, err := list.compile()
	if err != nil {
		return err
	}
	size := program.Arch.Lanes()
	if list.Lanes < 0 || list.Lanes > size {
		return fmt.Errorf("a wave of %v has %d lanes; %d given", program.Arch, size, list.Lanes)
	}
	w := &emu.Wave{Temps: new(emu.Temps)}
	w.Reset(program, &program.Ops[0])
	w.View, w.LDS = memory.NewSpace().NewView(), make([]byte, bareLDSBytes)
	w.Scratch.Reset(0, bareScratchBytes, size)
	registers.copyTo(w)
	if list.Lanes > 0 {
		w.SetExec(1<<list.Lanes - 1)
	}
	for executed := 0; ctx.Err() == nil; {
		n, status := w.Run(bareStretch)
		switch executed += n; {
		case status == emu.Ended:
			registers.copyFrom(w)
			return nil
		case status == emu.Faulted:
			return fmt.Errorf("%w: %w", ErrFault, w.Fault)
		case executed > dispatch.DefaultWaveLimit:
			return fmt.Errorf("%w: still running after %d instructions", ErrFault, dispatch.DefaultWaveLimit)
		}
	}
	return ctx.Err()
}

func (list Instructions) compile() (*emu.Program, error) {
	target, err := isa.LookupTarget(list.Target)
	if err != nil {
		return nil, err
	}
	config := emu.Config{Arch: isa.Arch{Target: target, Wave64: list.Wave64}, VGPRs: registersPerFile, Mode: emu.DefaultMode}
	if target.Has(isa.AGPRs) {
		config.AGPRs, config.SRAMECC = registersPerFile, true
	}
	var code []byte
	for i, line := range strings.Split(list.Text+"\ns_endpgm", "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		in, err := isa.Parse(config.Arch, line, nil)
		if err == nil {
			code, err = isa.Encode(code, &in)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %s: %w", i+1, line, err)
		}
	}
	return emu.Compile(config, emu.Code{Addr: bareCodeAddress, Bytes: code}), nil
}

func (r *Registers) copyTo(w *emu.Wave) {
	copy(w.VGPR, r.VGPR[:])
	copy(w.VGPR[registersPerFile:], r.AGPR[:])
	copy(w.SGPR[:], r.SGPR[:])
	w.SetSGPR64(isa.VCCLo, r.VCC)
	w.SGPR[isa.M0], w.SCC = r.M0, r.SCC
}

func (r *Registers) copyFrom(w *emu.Wave) {
	copy(r.VGPR[:], w.VGPR)
	copy(r.AGPR[:], w.VGPR[registersPerFile:])
	copy(r.SGPR[:], w.SGPR[:])
	r.VCC, r.EXEC, r.M0, r.SCC = w.VCC(), w.Exec(), w.M0(), w.SCC
}
