package generate

import (
	"maps"
	"slices"
)

const (
	// Divergence is the one bottleneck that is not a limit of the chip.
	Divergence = "divergence"
	// None is a control: a kernel that mostly sleeps, so that no limit holds it back.
	None = "none"
)

// plants is keyed by the limit that each one runs into. A shape sets the launch
// in which the code cannot hide.
var plants = map[string]struct{ shape, emit func(*generator) }{
	"latency":        {func(g *generator) { g.setWavesPerSIMD(g.between(3, 5)) }, (*generator).chase},
	"bandwidth":      {func(g *generator) { g.setWavesPerSIMD(8) }, (*generator).stream},
	"bank_conflicts": {nil, (*generator).conflict},
	Divergence:       {nil, (*generator).diverge},
	"barriers":       {func(g *generator) { g.groupsPerUnit = 1 }, (*generator).imbalance},
	"dependencies":   {(*generator).sparse, (*generator).chain},
	"transcendental": {nil, (*generator).transcendentals},
	"matrix":         {func(g *generator) { g.setWavesPerSIMD(g.between(2, 4)) }, (*generator).multiplyMatrices},
	"fetch":          {(*generator).sparse, (*generator).sprawl},
	"occupancy":      {(*generator).hog, (*generator).chase},
	None:             {func(g *generator) { g.setWavesPerSIMD(g.between(1, 3)) }, (*generator).idle},
	"valu":           {nil, func(g *generator) { g.vector(g.scaled(16, 96)) }},
}

// Bottlenecks lists what can be planted.
func Bottlenecks() []string { return slices.Sorted(maps.Keys(plants)) }

// extras are the ordinary work around a bottleneck. Between them they have every class of instruction.
var extras = []struct {
	oneIn int
	emit  func(*generator)
}{
	{4, func(g *generator) {
		g.emit("global_load_dword v6, v3, s[4:5]")
		g.emit("s_waitcnt vmcnt(0)")
		g.emit("v_add_f32 v9, v9, v6")
	}},
	{3, func(g *generator) {
		g.emit("ds_write_b32 v4, v10")
		g.emit("ds_read_b32 v6, v4")
		g.emit("s_waitcnt lgkmcnt(0)")
	}},
	{2, func(g *generator) {
		for range g.between(1, 3) {
			g.emit("%s s12, s8, %d", g.pick("s_add_u32", "s_xor_b32", "s_mul_i32"), g.between(1, 60))
		}
	}},
	{8, func(g *generator) {
		g.emit("s_load_dword s13, s[4:5], 0x0")
		g.emit("s_waitcnt lgkmcnt(0)")
	}},
	{10, func(g *generator) {
		g.before("s_mov_b64 s[16:17], s[4:5]\n\ts_mov_b32 s18, %d\n\ts_mov_b32 s19, %#x", smallBufferBytes, g.resourceFlags)
		g.emit("buffer_load_dword v6, v4, s[16:19], 0 offen")
		g.emit("s_waitcnt vmcnt(0)")
	}},
	{10, func(g *generator) {
		g.emit("v_mov_b32 v6, s4")
		g.emit("v_mov_b32 v7, s5")
		g.emit("flat_load_dword v6, v[6:7]")
		g.emit("s_waitcnt vmcnt(0) lgkmcnt(0)")
	}},
	{8, func(g *generator) {
		here := g.newLabel()
		g.before("s_getpc_b64 s[20:21]\n%s:\n\ts_add_u32 s20, s20, .Lfunction - %[1]s\n\ts_addc_u32 s21, s21, 0", here)
		g.emit("s_swappc_b64 s[22:23], s[20:21]")
	}},
	{8, func(g *generator) { g.emit("s_barrier") }},
	{6, func(g *generator) { g.emit("s_nop %d", g.IntN(4)) }},
	{12, func(g *generator) { g.emit("s_sleep 1") }},
	{12, func(g *generator) { g.emit("s_wakeup") }},
	{12, func(g *generator) { g.emit("s_sendmsg sendmsg(MSG_INTERRUPT)") }},
	{3, func(g *generator) {
		if g.rdna {
			g.emit("v_dual_mul_f32 v8, v10, v12 :: v_dual_add_f32 v9, v11, v13")
			g.emit("s_wakeup") // its type differs from gfx9's, and a cycle of issue is seldom sampled
			g.emit("v_dual_add_f32 v14, v10, v12 :: v_dual_mul_f32 v15, v11, v13")
		}
	}},
	{4, func(g *generator) {
		if skip := g.newLabel(); g.rdna { // a clause that is the target of a branch waits for its fetch
			g.emit("s_branch %s", skip)
			g.place(skip)
			g.emit("s_clause 1")
			g.emit("s_load_dword s13, s[4:5], 0x0")
			g.emit("s_load_dword s14, s[4:5], 0x4")
			g.emit("s_waitcnt lgkmcnt(0)")
		}
	}},
}

func (g *generator) arithmetic() { g.vector(g.between(2, 10)) }

// vector emits arithmetic that goes round the accumulators, so that no result is needed soon.
func (g *generator) vector(count int) {
	for i := range count {
		switch to, other := 8+i%8, 8+(i+1)%8; g.IntN(3) {
		case 0:
			g.emit("v_fma_f32 v%d, v%[1]d, 0.5, v%d", to, other)
		case 1:
			g.emit("%s v%d, v%[2]d, v%d", g.pick("v_min_f32", "v_max_f32", "v_sub_f32"), to, other)
		default:
			g.emit("v_mul_f32 v%d, 0.5, v%d", to, other)
		}
	}
}

func (g *generator) idle() {
	g.emit("s_sleep %d", g.scaled(20, 60))
	g.executed += 150 // it takes that much longer than other instructions
}

// sparse leaves each SIMD one wave, so nothing hides that wave's delays.
func (g *generator) sparse() { g.wavesPerGroup, g.groupsPerUnit = 4, 1 }

// hog takes so much LDS or so many registers that few of the launch's waves are resident.
func (g *generator) hog() {
	g.wavesPerGroup = 4
	g.setWavesPerSIMD(8)
	if resident := g.scaled(4, 1); g.rdna || g.IntN(2) == 0 {
		g.lds = max(min(g.Chip.LDS.Bytes/resident, g.Chip.LDS.WorkgroupBytes)&^0x3ff, ldsBytes)
	} else {
		g.vgprs = max(min(g.Chip.Unit.VGPRs/resident, 512)&^7, usedVGPRs)
	}
}

// advance moves a cursor past what the whole grid has just read.
func (g *generator) advance(cursor string, bytesEach int) {
	g.bufferBytes = largeBufferBytes
	g.emit("v_add_u32 %s, %d, %[1]s", cursor, g.groups()*g.block()*bytesEach%largeBufferBytes)
	g.emit("v_and_b32 %s, %#x, %[1]s", cursor, largeBufferBytes-1)
}

// chase makes loads whose addresses need the load before.
func (g *generator) chase() {
	for range g.scaled(1, 3) {
		g.advance("v5", 4)
		g.emit("global_load_dword v6, v5, s[4:5]")
		g.emit("s_waitcnt vmcnt(0)")
		g.emit("v_add_u32 v5, v5, v6")
		g.vector(g.between(0, 6))
	}
}

// stream keeps many wide loads in flight.
func (g *generator) stream() {
	shift := g.between(4, 5)
	g.before("v_lshlrev_b32 v5, %d, v2\n\tv_and_b32 v5, %#x, v5", shift, largeBufferBytes-1)
	for i := range g.scaled(3, 8) {
		g.advance("v5", 1<<shift)
		g.emit("global_load_dwordx4 v[%d:%d], v5, s[4:5]", 16+4*i, 19+4*i)
		g.executed += 40 // it takes that much longer than other instructions
		g.vector(g.between(0, 4))
	}
	g.emit("s_waitcnt vmcnt(0)")
}

func (g *generator) conflict() {
	g.before("v_lshlrev_b32 v47, %d, v1\n\tv_and_b32 v47, %#x, v47", 2+g.scaled(1, 5), ldsBytes-1)
	for i := range g.between(3, 8) {
		g.emit("ds_read_b32 v%d, v47", 16+i)
	}
	g.emit("s_waitcnt lgkmcnt(0)")
}

// diverge has one lane in every few loop for longer than the others.
func (g *generator) diverge() {
	every, length := 8<<g.IntN(3), g.between(6, 14)
	long := g.scaled(3, 16)
	trips := [2]int{1, long}
	if g.even {
		mean := (long + 2*every - 2) / every // rounded up
		trips = [2]int{mean, mean}
	}
	loop := g.newLabel()
	g.emit("v_and_b32 v7, %d, v1", every-1)
	g.emit("v_cmp_eq_u32 %s, 0, v7", g.vcc)
	g.emit("v_cndmask_b32_e64 v7, %d, %d, %s", trips[0], trips[1], g.vcc)
	g.emit("s_mov_%s %s, %s", g.mask, g.saved, g.exec)
	g.place(loop)
	g.repeats = float64(long)
	g.emit("v_add_u32 v7, -1, v7")
	g.emit("v_cmp_lt_i32 %s, 0, v7", g.vcc)
	g.vector(length)
	g.emit("s_and_%s %s, %[2]s, %s", g.mask, g.exec, g.vcc)
	g.emit("s_cbranch_execnz %s", loop)
	g.repeats = 1
	g.emit("s_mov_%s %s, %s", g.mask, g.exec, g.saved)
}

// imbalance gives the waves of a workgroup extra work in turn, with a barrier after it.
func (g *generator) imbalance() {
	skip := g.newLabel()
	g.emit("s_add_u32 s9, s7, s8")
	g.emit("s_and_b32 s9, s9, %d", g.wavesPerGroup-1)
	g.emit("s_cbranch_scc1 %s", skip)
	g.repeats = 1 / float64(g.wavesPerGroup)
	g.vector(g.scaled(40, 240) * g.between(4, 5) / g.Chip.Issue.SlotCycles)
	g.repeats = 1
	g.place(skip)
	g.emit("s_barrier")
}

// chain passes a value between the vector and the scalar unit.
func (g *generator) chain() {
	for range g.scaled(4, 24) {
		g.emit("v_readfirstlane_b32 s9, v7")
		g.emit("%s s9, s9, %d", g.pick("s_add_u32", "s_xor_b32", "s_lshl_b32"), g.between(1, 7))
		g.emit("v_xor_b32 v7, s9, v7")
	}
}

func (g *generator) transcendentals() {
	for i := range g.scaled(4, 32) {
		g.emit("%s v%d, v%d", g.pick("v_exp_f32", "v_log_f32", "v_rcp_f32", "v_rsq_f32", "v_sqrt_f32"), 16+i%8, 8+i%8)
	}
}

func (g *generator) multiplyMatrices() {
	for i := range g.scaled(3, 12) {
		g.emit(g.matrix, 24+8*(i%3))
		g.executed += 4 // it costs the host that much more
	}
}

// sprawl spreads the loop over up to twice the instruction cache, a few instructions to each line.
func (g *generator) sprawl() {
	const (
		longestBranch = 1 << 17 // bytes
		room          = 4096    // for the rest of the loop
	)
	cache := &g.Chip.InstructionCache
	lines := min(g.scaled(cache.Bytes/4, 2*cache.Bytes), longestBranch-room) / cache.LineBytes
	g.emit(".rept %d", lines)
	g.repeats = float64(lines)
	g.vector(g.between(1, 3))
	g.emit("s_branch 1f\n\t.balign %d\n1:", cache.LineBytes)
	g.repeats = 1
	g.emit(".endr")
}
