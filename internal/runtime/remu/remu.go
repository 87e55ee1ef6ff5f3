// Package remu runs raw RDNA3 code on the calling process's own memory, as the
// emulator of that name does for projects built on tinygrad.
package remu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/functional"
)

// Raw code has no descriptor, so every wave gets as much as any could ask for.
const (
	vgprs                  = 256
	ldsBytes, scratchBytes = 64 << 10, 64 << 10
	maxBlock               = 1024
	residentGroups         = 96

	lastGroupID = 15
	// mode is the assembler's default: denormals are flushed in f32 and kept in f16 and f64.
	mode emu.Mode = 0x3c0
)

// Run runs code for a processor, by default gfx1100, that lies at codeAddress. A wave, of 32 lanes where
// there is a choice, finds arguments in s[0:1], its work-items' ids packed in v0, and its workgroup's ids
// ending at s15, or on gfx12 in the trap registers.
func Run(processor string, code []byte, codeAddress uint64, grid, block [3]int, arguments uint64) error {
	target, err := isa.LookupTarget(cmp.Or(processor, "gfx1100"))
	if err != nil {
		return err
	}
	if len(code) < 4 {
		return errors.New("there is no code to run")
	}
	if slices.Min(grid[:]) < 1 || slices.Min(block[:]) < 1 || slices.Max(block[:]) > maxBlock || block[0]*block[1]*block[2] > maxBlock ||
		float64(grid[0])*float64(grid[1])*float64(grid[2]) > 1<<40 {
		return fmt.Errorf("cannot launch %v workgroups of %v: no size may be 0, and a workgroup holds at most %d work-items", grid, block, maxBlock)
	}
	program := emu.Compile(emu.Config{Arch: isa.Arch{Target: target}, VGPRs: vgprs, Mode: mode}, emu.Code{Addr: codeAddress, Bytes: code})
	compiled, err := dispatch.NewCode(program, codeAddress, func(op *emu.Op) string {
		if op.Inst == nil {
			return fmt.Sprintf("%#x", op.Addr-codeAddress)
		}
		return fmt.Sprintf("%#x  %v", op.Addr-codeAddress, op.Inst)
	})
	if err != nil {
		return err
	}
	d := &dispatch.Dispatch{
		Code: compiled, Space: memory.NewHostSpace(), Grid: grid, Block: block, LDSBytes: ldsBytes, ScratchBytes: scratchBytes,
		SGPRs: initialSGPRs(target, grid), VGPRs: []codeobj.InitialVGPR{{Dimension: 0}, {Dimension: 1, Shift: 10}, {Dimension: 2, Shift: 20}},
		Pointers: map[codeobj.SGPRKind]uint64{codeobj.SGPRKernargPtr: arguments}, WaveLimit: dispatch.DefaultWaveLimit,
	}
	if !slices.ContainsFunc(program.Ops, mayUseLDS) {
		d.LDSBytes = 0 // clearing it would take longer than a small workgroup does
	}
	if err := d.Prepare(); err != nil {
		return err
	}
	return errors.Join(lanes.ErrSetting, execute(d))
}

func mayUseLDS(op emu.Op) bool {
	return op.Inst != nil && (op.Inst.Enc == isa.DS || op.Inst.Enc == isa.FLAT || op.Inst.LDS)
}

func initialSGPRs(target isa.Target, grid [3]int) []codeobj.InitialSGPR {
	dimensions := 3
	for dimensions > 1 && grid[dimensions-1] == 1 {
		dimensions--
	}
	sgprs := []codeobj.InitialSGPR{{Kind: codeobj.SGPRKernargPtr, Count: 2}}
	if target.Has(isa.IDsInTrapRegisters) {
		return append(sgprs, codeobj.TrapRegisterIDs...)
	}
	for i := range dimensions {
		sgprs = append(sgprs, codeobj.InitialSGPR{Kind: codeobj.SGPRWorkgroupIDX + codeobj.SGPRKind(i), First: lastGroupID - dimensions + 1 + i, Count: 1})
	}
	return sgprs
}

// execute stays on the caller's thread, where a wild address becomes an error and not a crash.
func execute(d *dispatch.Dispatch) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("the kernel touched address %#x, which the process has not mapped", cause.Addr())
		case runtime.Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	pool := parallel.NewPool(1)
	defer pool.Close()
	_, err = functional.Run(context.Background(), d, functional.Config{Resident: residentGroups, Pool: pool})
	return err
}
