// Package testcapture makes up gfx942 captures for tests and benchmarks of the
// code that reads them. The samples obey the gfx9 rules, but no model is behind them.
package testcapture

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
)

// Entry is the offset of each kernel's first instruction.
const Entry = 0x1000

const (
	fetch   = record.ReasonNoInstruction
	operand = record.ReasonALUDependency
	lost    = record.ReasonArbiterNotWin
	refused = record.ReasonArbiterWinExStall
)

type reasons = []record.StallReason

var interlocked = reasons{fetch, operand, lost, refused}

// program has an instruction of every class. A weight is how often it is sampled.
var program = []struct {
	text    string
	weight  int
	issues  record.InstructionType
	pipe    record.Pipe
	reasons reasons
}{
	{"s_load_dwordx2 s[2:3], s[0:1], 0x0", 1, record.TypeScalar, record.PipeScalar, interlocked},
	{"global_load_dword v1, v0, s[2:3]", 2, record.TypeFlat, record.PipeFlat, interlocked},
	{"scratch_load_dword v2, off, s32", 1, record.TypeFlat, record.PipeFlat, interlocked},
	{"buffer_load_dword v3, v0, s[4:7], 0 offen", 1, record.TypeTex, record.PipeTex, interlocked},
	{"tbuffer_load_format_x v3, off, s[4:7], 0", 1, record.TypeTex, record.PipeTex, interlocked},
	{"s_waitcnt vmcnt(0)", 20, record.TypeNone, 0, reasons{record.ReasonWaitcnt, record.ReasonWaitcnt, record.ReasonWaitcnt, fetch}},
	{"ds_write_b32 v0, v1", 2, record.TypeLDS, record.PipeLDS, interlocked},
	{"s_barrier", 4, record.TypeBarrier, record.PipeMisc, reasons{record.ReasonBarrierWait, record.ReasonBarrierWait, fetch, lost}},
	{"v_fma_f32 v1, v1, v2, v3", 8, record.TypeVALU, record.PipeVALU, reasons{fetch, lost, lost, refused}},
	{"v_mfma_f32_16x16x16_f16 a[0:3], v[2:3], v[4:5], a[0:3]", 3, record.TypeMatrix, record.PipeMatrix, reasons{fetch, lost, refused}},
	{"s_nop 1", 1, record.TypeNone, 0, reasons{fetch, record.ReasonInternalInstruction}},
	{"s_sleep 1", 1, record.TypeNone, 0, reasons{fetch, record.ReasonInternalInstruction}},
	{"s_wakeup", 1, record.TypeOther, record.PipeMisc, reasons{fetch, lost}},
	{"s_cbranch_execnz 65521", 1, record.TypeBranchNotTaken, record.PipeMisc, interlocked},
	{"s_branch 2", 1, record.TypeBranchTaken, record.PipeMisc, reasons{fetch, lost}},
	{"s_swappc_b64 s[30:31], s[0:1]", 1, record.TypeJump, record.PipeMisc, reasons{fetch}},
	{"s_sendmsg sendmsg(MSG_INTERRUPT)", 1, record.TypeMessage, record.PipeMisc, reasons{fetch, operand}},
}

// Spec says what to make up.
type Spec struct {
	Method  record.Method
	Samples int
	Copies  int // of the program in each kernel; 0 means 1
	Seed    uint64
}

// New makes up a capture of two kernels, which start at the same offset of two
// code objects. Dispatches 1 and 3 run alpha, and dispatch 2 runs beta.
func New(spec Spec) (*record.Capture, []record.Sample) {
	const start, duration = 1 << 60, 1_000_000 // a float64 cannot count nanoseconds there
	length := len(program) * max(spec.Copies, 1)
	c := &record.Capture{Method: spec.Method, Fields: spec.Method.Fields(), Agents: []record.Agent{{
		ID: 7, Node: 2, Target: "gfx942", Product: "AMD Instinct MI300X", Chiplets: 8, ShaderEngines: 32,
		ShaderArraysPerEngine: 1, CUs: 304, SIMDsPerCU: 4, WavesPerSIMD: 8, WaveSize: 64, LDSKiB: 64, ClockMHz: 2100,
	}}}
	for i, name := range []string{"alpha", "beta"} {
		id := uint64(i + 1)
		base := id << 32
		c.CodeObjects = append(c.CodeObjects, record.CodeObject{
			ID: id, AgentID: 7, URI: "memory://1#offset=0x1000&size=4096", LoadBase: base, LoadSize: Entry + 8*uint64(length),
		})
		c.Kernels = append(c.Kernels, record.Kernel{
			ID: id, CodeObjectID: id, Symbol: fmt.Sprintf("_Z%d%sPf", len(name), name), Name: name + "(float*)",
			Descriptor: base + 0x800, Entry: base + Entry, KernargBytes: 8, KernargAlign: 8, SGPRs: 16, VGPRs: 8,
		})
		for n := range length {
			c.Instructions = append(c.Instructions, record.Instruction{
				Text:    program[n%len(program)].text,
				Comment: fmt.Sprintf("/src/%s.hip:%d -> /src/%[1]s.hip:1", name, 2+n/2),
			})
		}
	}
	for id := uint64(1); id <= 3; id++ {
		c.Dispatches = append(c.Dispatches, record.Dispatch{
			ID: id, CorrelationID: id, KernelID: 2 - id%2, AgentID: 7, QueueID: 1, Start: start + id*duration, End: start + (id+1)*duration,
			WorkgroupSize: record.Dim3{X: 256, Y: 1, Z: 1}, GridSize: record.Dim3{X: 256 << 16, Y: 1, Z: 1},
		})
	}
	var weighted []int
	for n, inst := range program {
		for range inst.weight {
			weighted = append(weighted, n)
		}
	}
	random := rand.New(rand.NewPCG(spec.Seed, 1))
	samples := make([]record.Sample, spec.Samples)
	for i := range samples {
		d := &c.Dispatches[3*i/len(samples)]
		n := weighted[random.IntN(len(weighted))] + len(program)*random.IntN(length/len(program))
		samples[i] = place(random, d, n)
		samples[i].Instruction = int32(int(d.KernelID-1)*length + n)
		if spec.Method == record.Stochastic {
			addState(random, &samples[i], n%len(program))
		}
	}
	return c, samples
}

func place(random *rand.Rand, d *record.Dispatch, n int) record.Sample {
	below := func(limit uint) uint8 { return uint8(random.UintN(limit)) }
	return record.Sample{
		Timestamp: d.Start + random.Uint64N(d.End-d.Start), ExecMask: math.MaxUint64 >> (below(8) / 7 * below(64)),
		DispatchID: d.ID, CorrelationID: d.ID, PC: record.PC{CodeObject: d.KernelID, Offset: Entry + 8*uint64(n)},
		Workgroup: record.Dim3{X: random.Uint32N(1 << 16)}, WaveInGroup: below(4),
		Hardware: record.HardwareID{
			Chiplet: below(8), ShaderEngine: below(4), CU: below(10), SIMD: below(4), WaveSlot: below(8),
			WorkgroupSlot: below(8), Queue: 2, MicroEngine: 1, VM: 3,
		},
	}
}

func addState(random *rand.Rand, s *record.Sample, n int) {
	inst := &program[n]
	own := record.PipeSet(0).With(inst.pipe)
	possible := record.PipeSet(1<<record.NumPipes-1) &^ record.PipeSet(0).With(record.PipeLDSDirect).With(record.PipeExport).With(record.PipeBranchMessage)
	s.PipesIssued = record.PipeSet(random.Uint32()&random.Uint32()) & possible
	s.PipesStalled = record.PipeSet(random.Uint32()&random.Uint32()) & s.PipesIssued
	s.WaveCount = 1 + random.Uint32N(32)
	s.Type, s.Reason = record.TypeNoInst, inst.reasons[random.IntN(len(inst.reasons))]
	switch {
	case inst.issues != record.TypeNone && random.IntN(4) == 0:
		s.Issued, s.Type, s.Reason = true, inst.issues, record.ReasonOtherWait
		s.PipesIssued, s.PipesStalled = s.PipesIssued|own, s.PipesStalled&^own
		s.DualIssueVALU = inst.pipe == record.PipeVALU && random.IntN(4) == 0
	case s.Reason == lost:
		s.Type, s.PipesIssued = inst.issues, s.PipesIssued|own
	case s.Reason == refused:
		s.Type, s.PipesIssued, s.PipesStalled = inst.issues, s.PipesIssued|own, s.PipesStalled|own
	}
}

// Write saves a capture in a new temporary folder, and returns the path of the
// file. The name's extension picks the format.
func Write(t testing.TB, name string, c *record.Capture, samples []record.Sample) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	WriteAt(t, path, c, samples)
	return path
}

// WriteAt saves a capture at a path.
func WriteAt(t testing.TB, path string, c *record.Capture, samples []record.Sample) {
	t.Helper()
	w, err := capture.CreateFile(path, c)
	if err == nil {
		err = w.Write(samples)
	}
	if err == nil {
		_, err = w.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
}
