// Package generate writes varied kernels in assembly, each a loop of ordinary
// work with one bottleneck planted in it.
package generate

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// Kernel is a generated kernel with its launch. It takes one buffer of zeros.
type Kernel struct {
	Source string
	// Even, if not empty, is the kernel with its divergence taken out: every
	// lane does the mean lane's work. No chip parameter can lift that limit.
	Even        string
	Grid, Block int
	BufferBytes int64
}

// Request says what to generate.
type Request struct {
	Name       string
	Chip       *chip.Chip
	Bottleneck string  // one of Bottlenecks
	Strength   float64 // 0 to 1
	// Instructions is about how many wave-instructions the launch should run.
	Instructions int
	Seed         uint64
}

const (
	// A kernel that walks through memory gets the larger buffer, and wraps round in it.
	smallBufferBytes, largeBufferBytes = 256 << 10, 8 << 20
	ldsBytes                           = 4096
	usedVGPRs                          = 48
)

// New generates a kernel. Equal requests give equal kernels.
func New(r Request) Kernel {
	g := newGenerator(r, false)
	k := Kernel{Source: g.source(), Grid: g.groups(), Block: g.block(), BufferBytes: int64(g.bufferBytes)}
	if r.Bottleneck == Divergence {
		k.Even = newGenerator(r, true).source()
	}
	return k
}

// A generator writes a loop over these registers:
//
//	s[4:5]    the buffer                 v0       the work-item's id in its group
//	s7        the wave's index           v1       its lane
//	s8        iterations left            v2       its id in the grid
//	s9-s15    temporaries                v3, v4   its first dword in the buffer, and in LDS
//	s[16:19]  the buffer as a resource   v5       a cursor in the buffer
//	s[20:23]  a call's addresses         v6, v7   temporaries
//	v8-v15    accumulators               v16-v47  loaded data and matrix operands
type generator struct {
	Request
	*rand.Rand
	dialect
	even bool

	wavesPerGroup, groupsPerUnit int
	vgprs, lds, bufferBytes      int
	setup, body                  strings.Builder
	out                          *strings.Builder
	labels                       int
	executed                     float64 // by a wave in one iteration
	repeats                      float64 // of what is being emitted
}

// A dialect is what differs between targets. The rest is written with gfx9's names.
type dialect struct {
	rdna            bool
	lanes           int
	vcc, exec, mask string // mask is the suffix of scalar instructions on lane masks
	saved           string // a place for EXEC
	matrix          string
	resourceFlags   uint32
	// names turns the text, which is written for gfx9, into the target's.
	names []string
}

var (
	rdnaNames = []string{
		"_dwordx4 ", "_b128 ", "_dwordx2 ", "_b64 ", "_dword ", "_b32 ", "v_add_u32", "v_add_nc_u32", "ds_read", "ds_load", "ds_write", "ds_store",
	}
	gfx12Names = append([]string{
		"s_waitcnt vmcnt(0) lgkmcnt(0)", "s_wait_loadcnt_dscnt 0", "s_waitcnt vmcnt(0)", "s_wait_loadcnt 0",
		"s_waitcnt lgkmcnt(0)", "s_wait_kmcnt 0\n\ts_wait_dscnt 0", "s_barrier", "s_barrier_signal -1\n\ts_barrier_wait -1",
		"s9, s2,", "s9, ttmp9,", " 0 offen", " null offen",
	}, rdnaNames...)
)

func dialectOf(processor string) dialect {
	target, _ := isa.LookupTarget(processor) // code for an unknown one fails to assemble
	if target.Has(isa.Wave32) {
		product, sources, names := "v_wmma_f32_16x16x16_f16", "v[16:23], v[16:23]", rdnaNames
		if target.Has(isa.WideWMMA) {
			product = "v_wmma_f32_16x16x32_f16"
		} else if target.Has(isa.UnrepeatedWMMA) {
			sources = "v[16:19], v[20:23]"
		}
		if target.Has(isa.SplitCounters) {
			names = gfx12Names
		}
		flags := uint32(0x31014000)
		if target.Has(isa.WideBufferResources) {
			flags = 0
		}
		return dialect{true, 32, "vcc_lo", "exec_lo", "b32", "s10", product + " v[%[1]d:%[1]d+7], " + sources + ", v[%[1]d:%[1]d+7]", flags, names}
	}
	name := "v_mfma_f32_16x16x16_f16"
	if !target.Has(isa.XDLMatrix) {
		name = "v_mfma_f32_16x16x16f16"
	}
	return dialect{false, 64, "vcc", "exec", "b64", "s[10:11]", name + " v[%[1]d:%[1]d+3], v[16:17], v[18:19], v[%[1]d:%[1]d+3]", 0x20000, nil}
}

func newGenerator(r Request, even bool) *generator {
	g := &generator{
		Request: r, Rand: rand.New(rand.NewPCG(r.Seed, 0)), dialect: dialectOf(r.Chip.Target), even: even,
		vgprs: usedVGPRs, lds: ldsBytes, bufferBytes: smallBufferBytes, repeats: 1,
	}
	g.out, g.wavesPerGroup = &g.body, 4<<g.IntN(2)
	g.setWavesPerSIMD(g.between(4, 8))
	plant := plants[r.Bottleneck]
	if plant.shape != nil {
		plant.shape(g)
	}
	blocks := []func(*generator){plant.emit, (*generator).arithmetic}
	for _, extra := range extras {
		if g.IntN(extra.oneIn) == 0 {
			blocks = append(blocks, extra.emit)
		}
	}
	g.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	for _, emit := range blocks {
		emit(g)
	}
	return g
}

func (g *generator) setWavesPerSIMD(waves int) {
	g.groupsPerUnit = max(waves*g.Chip.Unit.SIMDs/g.wavesPerGroup, 1)
}

func (g *generator) groups() int { return g.groupsPerUnit * g.Chip.Units() }

func (g *generator) block() int { return g.wavesPerGroup * g.lanes }

func (g *generator) between(least, most int) int { return least + g.IntN(most-least+1) }

// scaled returns the count that the strength picks from a range.
func (g *generator) scaled(weakest, strongest int) int {
	return weakest + int(g.Strength*float64(strongest-weakest)+0.5)
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) emit(format string, args ...any) {
	fmt.Fprintf(g.out, "\t"+format+"\n", args...)
	if g.out == &g.body {
		g.executed += g.repeats
	}
}

// before emits into the code that runs once, ahead of the loop.
func (g *generator) before(format string, args ...any) {
	fmt.Fprintf(&g.setup, "\t"+format+"\n", args...)
}

func (g *generator) newLabel() string {
	g.labels++
	return fmt.Sprint(".L", g.labels)
}

func (g *generator) place(label string) { fmt.Fprintf(g.out, "%s:\n", label) }

const kernelText = `	.amdgcn_target "amdgcn-amd-amdhsa--%[2]s"
	.text
	.globl %[1]s
	.p2align 8
	.type %[1]s,@function
%[1]s:
	s_load_dwordx2 s[4:5], s[0:1], 0x0
	v_and_b32 v0, 0x3ff, v0
	v_and_b32 v1, %[3]d - 1, v0
	s_mul_i32 s9, s2, %[4]d
	v_add_u32 v2, s9, v0
	v_lshlrev_b32 v3, 2, v2
	v_and_b32 v3, %[5]d - 1, v3
	v_lshlrev_b32 v4, 2, v0
	v_mov_b32 v5, v3
	v_readfirstlane_b32 s7, v0
	s_mul_hi_u32 s7, s7, 0x100000000 / %[3]d
	.irp n, 8, 9, 10, 11, 12, 13, 14, 15
	v_cvt_f32_u32 v\n, v1
	.endr
	s_mov_b32 s8, %[6]d
	s_waitcnt lgkmcnt(0)
%[7]s.Lloop:
%[8]s	s_sub_u32 s8, s8, 1
	s_cmp_eq_u32 s8, 0
	s_cbranch_scc0 .Lloop
	global_store_dword v3, v8, s[4:5]
	s_endpgm
.Lfunction:
	v_add_f32 v8, v8, v9
	s_setpc_b64 s[22:23]
	.size %[1]s, . - %[1]s

	.rodata
	.p2align 6
	.amdhsa_kernel %[1]s
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_kernarg_size 8
		.amdhsa_group_segment_fixed_size %[9]d
		.amdhsa_next_free_vgpr %[10]d
		.amdhsa_next_free_sgpr 24
		%[11]s
	.end_amdhsa_kernel
`

func (g *generator) source() string {
	const fewestIterations = 2
	iterations := max(int(float64(g.Instructions)/g.executed/float64(g.groups()*g.wavesPerGroup)), fewestIterations)
	setting := fmt.Sprint(".amdhsa_accum_offset ", usedVGPRs)
	if g.rdna {
		setting = ".amdhsa_wavefront_size32 1"
	}
	return strings.NewReplacer(g.names...).Replace(fmt.Sprintf(kernelText, g.Name, g.Chip.Target, g.lanes, g.block(), g.bufferBytes, iterations,
		g.setup.String(), g.body.String(), g.lds, g.vgprs, setting))
}
