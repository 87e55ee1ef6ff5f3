// Package chip reads chip files: every size and timing constant of the model,
// each with its unit, meaning and origin.
package chip

// Chip is a complete set of parameters. The tags are the one table of keys,
// units, limits and meanings. A unit is a CU, or on RDNA a WGP. A parameter
// has a default if chip files were released without it.
type Chip struct {
	Name    string
	Product string
	Target  string
	// Trust says in a sentence or two how far the timing has been checked.
	Trust string

	ClockMHz         int `key:"clock_mhz" unit:"MHz" range:"1 100000" doc:"shader clock"`
	ComputeUnits     int `key:"compute_units" unit:"CUs" range:"1 4096" doc:"compute units on the whole chip"`
	XCDs             int `key:"xcds" unit:"dies" range:"1 8" doc:"compute dies, each with its own L2 and dispatcher"`
	ShaderEngines    int `key:"shader_engines" unit:"per XCD" range:"1 8" doc:"shader engines, each of which starts waves on its own units"`
	UnitsPerArray    int `key:"units_per_array" unit:"units" range:"1 16" default:"16" doc:"units of a shader engine that count as one shader array"`
	RealTimeMHz      int `key:"real_time_mhz" unit:"MHz" range:"1 100000" default:"100" doc:"the clock that s_memrealtime reads"`
	LaunchOverheadNS int `key:"launch_overhead_ns" unit:"ns" range:"0 1000000000" doc:"what a host timer adds to a kernel's own time"`
	SRAMECC          int `key:"sram_ecc" unit:"0 or 1" range:"0 1" default:"1" doc:"1 if a CDNA chip's registers have ECC, so that a D16 load zeroes the other half; a code object's own setting wins"`

	Unit     Unit     `key:"unit"`
	Dispatch Dispatch `key:"dispatch"`
	Issue    Issue    `key:"issue"`
	VALU     VALU     `key:"valu"`
	Forward  Forward  `key:"forward"`
	LDS      LDS      `key:"lds"`

	InstructionCache ScalarCache   `key:"instruction_cache"`
	ScalarCache      ScalarCache   `key:"scalar_cache"`
	Address          Address       `key:"address"`
	L1               L1            `key:"l1"`
	L2               L2            `key:"l2"`
	InfinityCache    InfinityCache `key:"infinity_cache"`
	DRAM             DRAM          `key:"dram"`
	Sampling         Sampling      `key:"sampling"`
	Matrix           Matrix        `key:"matrix"`

	// Overrides are the KEY=VALUE changes made after the file was read.
	Overrides []string
	origins   map[string]provenance
}

// Unit holds the resources that limit occupancy.
type Unit struct {
	CUs           int `key:"cus" unit:"CUs" range:"1 2" doc:"CUs that share LDS and barriers: 2 in an RDNA WGP"`
	SIMDs         int `key:"simds" unit:"per unit" range:"1 4" doc:"SIMDs, each with its own arbiter"`
	WaveSlots     int `key:"wave_slots" unit:"per SIMD" range:"1 16" doc:"waves that can be resident"`
	Lanes         int `key:"lanes" unit:"lanes" range:"32 64" doc:"native wave size; a wider wave takes more passes and registers"`
	VGPRs         int `key:"vgprs" unit:"per SIMD" range:"8 65536" doc:"vector registers of the native wave size, AGPRs included"`
	VGPRGranule   int `key:"vgpr_granule" unit:"registers" range:"1 256" doc:"a wave's VGPRs are rounded up to a multiple of this"`
	SGPRs         int `key:"sgprs" unit:"per SIMD" range:"16 65536" doc:"scalar registers"`
	Workgroups    int `key:"workgroups" unit:"per unit" range:"1 64" doc:"resident workgroups of more than one wave, each of which needs a barrier"`
	WorkgroupSize int `key:"workgroup_size" unit:"work-items" range:"1 1024" doc:"the largest workgroup"`
}

// Dispatch holds the rates at which waves start.
type Dispatch struct {
	WaveCycles      int       `key:"wave_cycles" unit:"cycles" range:"0 100000" doc:"between two waves started by one shader engine"`
	WorkgroupCycles int       `key:"workgroup_cycles" unit:"cycles" range:"0 100000" doc:"between two workgroups started by one shader engine"`
	ReleaseLatency  int       `key:"release_latency" unit:"cycles" range:"4 100000" doc:"from a wave's end until its resources can start another"`
	SIMDOrder       SIMDOrder `key:"simd_order" choices:"alternating ascending" default:"alternating" doc:"the order in which a unit's SIMDs get waves: 0 2 1 3, or 0 1 2 3"`
	FirstFetch      int       `key:"first_fetch" unit:"cycles" range:"1 100000" doc:"from a wave's start to its first instruction, if that is cached"`
}

// Issue holds the times from one instruction's issue to the same wave's next.
type Issue struct {
	SlotCycles     int         `key:"slot_cycles" unit:"cycles" range:"1 4" doc:"between a SIMD's issue slots"`
	BranchTaken    int         `key:"branch_taken" unit:"cycles" range:"1 100000" doc:"a taken branch or a jump"`
	BranchNotTaken int         `key:"branch_not_taken" unit:"cycles" range:"1 100000" doc:"a branch that falls through"`
	Barrier        int         `key:"barrier" unit:"cycles" range:"1 100000" doc:"a barrier, for the last wave to arrive"`
	Arbitration    Arbitration `key:"arbitration" choices:"oldest round_robin" default:"oldest" doc:"which ready wave of the highest priority gets a pipe"`
	SleepCycles    int         `key:"sleep_cycles" unit:"cycles" range:"1 100000" doc:"one unit of s_sleep"`
}

// VALU holds the cycles for which a native wave's instruction occupies the pipe.
type VALU struct {
	Cycles            int `key:"cycles" unit:"cycles" range:"1 4096" doc:"a plain instruction"`
	Transcendental    int `key:"transcendental" unit:"cycles" range:"1 4096" doc:"exp, log, rcp, rsq, sqrt, sin and cos"`
	F64               int `key:"f64" unit:"cycles" range:"1 4096" doc:"double precision"`
	F64Transcendental int `key:"f64_transcendental" unit:"cycles" range:"1 4096" doc:"double-precision rcp, rsq and sqrt"`
	PackedF32         int `key:"packed_f32" unit:"cycles" range:"1 4096" doc:"two f32 operations in one instruction"`
	Multiply32        int `key:"multiply32" unit:"cycles" range:"1 4096" doc:"32-bit integer multiplies"`
	Integer64         int `key:"integer64" unit:"cycles" range:"1 4096" doc:"64-bit shifts, adds, moves and compares"`
	SeparateTrans     int `key:"separate_transcendental" unit:"0 or 1" range:"0 1" doc:"1 if transcendentals run beside other instructions"`
	DualIssue         int `key:"dual_issue" unit:"0 or 1" range:"0 1" doc:"1 if two waves can issue plain 32-bit instructions in one slot"`
	DualIssueVGPRs    int `key:"dual_issue_vgprs" unit:"registers" range:"0 3" default:"1" doc:"the most VGPR sources that each of those may have"`
}

// Forward holds the times from a producer's last issue slot to its consumer's issue.
type Forward struct {
	VALUToVALU   int `key:"valu_to_valu" unit:"cycles" range:"1 64" doc:"a VALU result read by the VALU"`
	TransToVALU  int `key:"transcendental_to_valu" unit:"cycles" range:"1 64" doc:"a transcendental's result read by the VALU"`
	VALUToSALU   int `key:"valu_to_salu" unit:"cycles" range:"1 64" doc:"an SGPR from the VALU read by a scalar instruction or a branch"`
	VALUToMemory int `key:"valu_to_memory" unit:"cycles" range:"1 64" doc:"a VALU result read by an LDS or vector-memory instruction"`
	SALUToSALU   int `key:"salu_to_salu" unit:"cycles" range:"1 64" doc:"a scalar result read by the SALU or the VALU"`
	SALUToBranch int `key:"salu_to_branch" unit:"cycles" range:"1 64" doc:"a scalar result read by a branch"`
	SALUToMemory int `key:"salu_to_memory" unit:"cycles" range:"1 64" doc:"a scalar result read by a vector-memory instruction"`
}

// LDS describes a unit's local data share.
type LDS struct {
	Bytes          int `key:"bytes" unit:"per unit" range:"0 16777216" doc:"capacity"`
	WorkgroupBytes int `key:"workgroup_bytes" unit:"bytes" range:"0 16777216" doc:"the most that one workgroup can have"`
	Granule        int `key:"granule" unit:"bytes" range:"1 65536" doc:"a workgroup's LDS is rounded up to a multiple of this"`
	Banks          int `key:"banks" unit:"banks" range:"32 64" power:"2" doc:"banks, each of which serves one dword a cycle"`
	ConflictCycles int `key:"conflict_cycles" unit:"cycles" range:"0 64" doc:"each extra pass that a bank conflict needs"`
	Latency        int `key:"latency" unit:"cycles" range:"1 100000" doc:"from issue to the end of the wait, less the passes over the banks"`
	Queue          int `key:"queue" unit:"per SIMD" range:"1 64" doc:"instructions that can wait for the banks"`
}

// ScalarCache describes the cache of instructions or of scalar data.
type ScalarCache struct {
	Bytes     int `key:"bytes" unit:"bytes" range:"1024 16777216" doc:"capacity, as one unit sees it"`
	LineBytes int `key:"line_bytes" unit:"bytes" range:"32 128" power:"2" doc:"line size"`
	Policy
	Latency  int `key:"latency" unit:"cycles" range:"0 100000" doc:"a hit, to the end of the wait; 0 where a wave's buffer hides it"`
	Prefetch int `key:"prefetch" unit:"lines" range:"0 16" doc:"following lines that a miss also fetches"`
}

// Address describes a CU's vector address unit.
type Address struct {
	Cycles          int `key:"cycles" unit:"cycles" range:"1 4096" doc:"the least that a native wave's access takes"`
	LookupsPerCycle int `key:"lookups_per_cycle" unit:"lines" range:"1 64" doc:"L1 tag look-ups in a cycle"`
	Queue           int `key:"queue" unit:"per SIMD" range:"1 64" doc:"instructions that can wait for the address unit"`
}

// L1 describes a CU's vector cache, which writes through.
type L1 struct {
	Bytes     int `key:"bytes" unit:"per CU" range:"1024 16777216" doc:"capacity"`
	LineBytes int `key:"line_bytes" unit:"bytes" range:"64 256" power:"2" doc:"line size"`
	Policy
	Latency       int `key:"latency" unit:"cycles" range:"1 100000" doc:"load to use, on a hit"`
	SectorBytes   int `key:"sector_bytes" unit:"bytes" range:"32 256" power:"2" default:"32" doc:"the least of a line that a store or an uncached load moves"`
	BytesPerCycle int `key:"bytes_per_cycle" unit:"bytes" range:"1 65536" doc:"rate to the registers, and from L2"`
	Queue         int `key:"queue" unit:"lines" range:"1 4096" doc:"requests to L2 in flight"`
}

// L2 describes one XCD's cache, which writes back.
type L2 struct {
	Bytes     int `key:"bytes" unit:"per XCD" range:"65536 268435456" doc:"capacity"`
	LineBytes int `key:"line_bytes" unit:"bytes" range:"64 256" power:"2" doc:"line size, here and in the Infinity Cache"`
	Policy
	Channels         int `key:"channels" unit:"per XCD" range:"1 64" doc:"independent slices, interleaved by line"`
	Latency          int `key:"latency" unit:"cycles" range:"8 100000" doc:"load to use, on a hit"`
	BytesPerCycle    int `key:"bytes_per_cycle" unit:"per channel" range:"1 65536" doc:"rate"`
	Queue            int `key:"queue" unit:"per channel" range:"1 4096" doc:"misses in flight"`
	AtomicCycles     int `key:"atomic_cycles" unit:"cycles" range:"0 100000" doc:"between two atomics on one address"`
	AtomicLines      int `key:"atomic_lines" unit:"per channel" range:"1 65536" power:"2" default:"256" doc:"lines on which atomics are seen to take turns at one time"`
	RequestsPerCycle int `key:"requests_per_cycle" unit:"per channel" range:"1 64" default:"2" doc:"the most requests served, however small"`
	ChannelHashBits  int `key:"channel_hash_bits" unit:"bits" range:"0 15" default:"5" doc:"higher address bits join a line's channel number in steps of so many; 0 for none"`
	HoldsCode        int `key:"holds_code" unit:"0 or 1" range:"0 1" default:"1" doc:"1 if a launch finds its code here"`
	Persists         int `key:"persists" unit:"0 or 1" range:"0 1" doc:"1 if its contents outlive a launch; 0 if each launch ends by writing it back and emptying it"`
}

// InfinityCache describes the cache in front of DRAM.
type InfinityCache struct {
	Bytes int `key:"bytes" unit:"bytes" range:"0 2147483648" doc:"capacity; 0 if the chip has none"`
	Policy
	Latency   int `key:"latency" unit:"cycles" range:"8 100000" doc:"load to use, on a hit"`
	Bandwidth int `key:"bandwidth" unit:"GB/s" range:"1 10000000" doc:"sustained rate between all L2s and this cache"`
}

// DRAM describes device memory.
type DRAM struct {
	Latency   int `key:"latency" unit:"cycles" range:"8 100000" doc:"load to use, when every cache misses"`
	Bandwidth int `key:"bandwidth" unit:"GB/s" range:"1 10000000" doc:"sustained rate"`
	Capacity  int `key:"capacity" unit:"GiB" range:"1 288" doc:"what a program can allocate"`
	Queue     int `key:"queue" unit:"per channel" range:"1 65536" doc:"lines in flight behind one L2 channel of all XCDs"`
}

// Sampling describes the PC-sampling hardware.
type Sampling struct {
	PicksPerInterval float64 `key:"picks_per_interval" unit:"per unit" range:"0.001 64" doc:"wave slots sampled in an interval, on average"`
	HostTrapSkid     int     `key:"host_trap_skid" unit:"instructions" range:"0 16" doc:"the most that a wave runs before it takes a host trap"`
}

// Matrix holds the times of the matrix instructions, by mnemonic.
type Matrix struct {
	Speed       float64        `key:"speed" unit:"factor" range:"0.01 1000" doc:"divides the cycles of every matrix instruction"`
	Cycles      map[string]int `key:"cycles" unit:"cycles" range:"1 100000" doc:"time in the matrix pipe"`
	Cycles8Bit  map[string]int `key:"cycles_8bit" unit:"cycles" range:"1 100000" doc:"time of a mixed-format instruction when A or B has 8 bits"`
	VALUBlocked map[string]int `key:"valu_blocked" unit:"cycles" range:"1 100000" doc:"until the VALU can run beside it; unlisted instructions block it throughout"`
}

// Units returns the number of CUs, or on RDNA of WGPs.
func (c *Chip) Units() int { return c.ComputeUnits / c.Unit.CUs }

// SlotsPerUnit returns how many waves a unit can hold.
func (c *Chip) SlotsPerUnit() int { return c.Unit.SIMDs * c.Unit.WaveSlots }

// OverheadCycles returns the time between two launches.
func (c *Chip) OverheadCycles() int64 { return int64(c.LaunchOverheadNS) * int64(c.ClockMHz) / 1000 }

// Nanoseconds converts cycles, rounding down.
func (c *Chip) Nanoseconds(cycles int64) uint64 { return uint64(cycles) * 1000 / uint64(c.ClockMHz) }
