package emu

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// A memoryRig is a wave with a buffer in global memory, LDS and scratch. The
// buffer and LDS each hold 2 KiB, whose byte i is i mod 256.
type memoryRig struct {
	*Wave
	t                   testing.TB
	arch                isa.Arch
	buffer              *memory.Region
	sramECC, delayLoads bool
}

const rigBytes = 2048

// newMemoryRig leaves the buffer's address in s[0:1], a raw descriptor of its
// first 256 bytes in s[4:7], the scratch descriptor in s[8:11], 4·lane in v0,
// and the address of that byte of the buffer in v[2:3].
func newMemoryRig(t testing.TB, arch isa.Arch) *memoryRig {
	space := memory.NewSpace()
	r := &memoryRig{Wave: &Wave{Temps: &Temps{}}, t: t, arch: arch, buffer: space.Map("the buffer", make([]byte, rigBytes))}
	r.View, r.LDS, r.Temps.Record = space.NewView(), make([]byte, rigBytes), true
	for i := range r.LDS {
		r.LDS[i], r.buffer.Data[i] = byte(i), byte(i)
	}
	r.Reset(r.compile("s_nop 0"), nil)
	r.Scratch.Reset(3, 64, arch.Lanes())
	r.SetSGPR64(0, r.buffer.Base)
	copy(r.SGPR[4:], []uint32{r.SGPR[0], r.SGPR[1], 256, 0x00027fac})
	switch {
	case arch.Target.Has(isa.WideBufferResources):
		r.SGPR[6], r.SGPR[7] = 256>>7, 0
	case arch.Target.Has(isa.UnifiedBufferFormats):
		r.SGPR[7] = 0x31016fac
	}
	descriptor := r.Scratch.Descriptor()
	copy(r.SGPR[8:], descriptor[:])
	r.fill(0, 0, 4)
	r.fill(2, r.SGPR[0], 4)
	r.fill(3, r.SGPR[1], 0)
	return r
}

func (r *memoryRig) fill(reg int, first, step uint32) {
	for lane := range r.VGPR[reg] {
		r.VGPR[reg][lane] = first + step*uint32(lane)
	}
}

func (r *memoryRig) compile(text string) *Program {
	r.t.Helper()
	var insts []isa.Inst
	for line := range strings.SplitSeq(text, ";") {
		in, err := isa.Parse(r.arch, strings.TrimSpace(line), nil)
		if err != nil {
			r.t.Fatalf("%s: %v", line, err)
		}
		insts = append(insts, in)
	}
	return compileInsts(Config{Arch: r.arch, VGPRs: 80, AGPRs: 32, Mode: DefaultMode, SRAMECC: r.sramECC, DelayLoads: r.delayLoads}, 0, insts)
}

// try runs instructions, which semicolons separate, and commits their writes.
func (r *memoryRig) try(text string) error {
	r.t.Helper()
	defer r.View.Commit()
	r.Program = r.compile(text)
	r.op = &r.Program.Ops[0]
	for range len(r.Program.Ops) - 1 {
		if status := r.Step(); status == Faulted {
			return r.Fault.Err
		} else if status == Yielded {
			r.View.Commit()
		}
	}
	return nil
}

func (r *memoryRig) run(text string) {
	r.t.Helper()
	if err := r.try(text); err != nil {
		r.t.Fatalf("%s: %v", text, err)
	}
}

// expect checks one lane of consecutive registers.
func (r *memoryRig) expect(reg, lane int, want ...uint32) {
	r.t.Helper()
	for i, word := range want {
		if got := r.VGPR[reg+i][lane]; got != word {
			r.t.Errorf("after %v: lane %d of v%d is %#x, want %#x", r.Program.Ops[0].Inst, lane, reg+i, got, word)
		}
	}
}

// expectWords checks the dwords at an offset of the buffer or of LDS.
// expectLanes checks one register, from a lane on.
func (r *memoryRig) expectLanes(reg, lane int, want ...uint32) {
	r.t.Helper()
	for i, value := range want {
		r.expect(reg, lane+i, value)
	}
}

func (r *memoryRig) expectWords(data []byte, offset int, want ...uint32) {
	r.t.Helper()
	for i, word := range want {
		if got := binary.LittleEndian.Uint32(data[offset+4*i:]); got != word {
			r.t.Errorf("after %v: the dword at %d is %#x, want %#x", r.Program.Ops[0].Inst, offset+4*i, got, word)
		}
	}
}

var (
	rigCDNA2 = isa.Arch{Target: isa.GFX90A}
	rigCDNA3 = isa.Arch{Target: isa.GFX942}
	rigCDNA4 = isa.Arch{Target: isa.GFX950}
	rigRDNA4 = isa.Arch{Target: isa.GFX1201}
	rigCDNA5 = isa.Arch{Target: isa.GFX1250}
	rigRDNA3 = isa.Arch{Target: isa.GFX1100}
)
