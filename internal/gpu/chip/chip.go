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
	EventFloorNS     int `key:"event_floor_ns" unit:"ns" range:"0 1000000000" default:"0" doc:"the least time between two events with a launch between them"`
	LaunchGapNS      int `key:"launch_gap_ns" unit:"ns" range:"0 1000000000" default:"1200" doc:"from a kernel's end to the start of the next in its queue"`
	LaunchIntervalNS int `key:"launch_interval_ns" unit:"ns" range:"0 1000000000" default:"0" doc:"the least time between the starts of two queued kernels"`
	SRAMECC          int `key:"sram_ecc" unit:"0 or 1" range:"0 1" default:"1" doc:"1 if a CDNA chip's registers have ECC, so that a D16 load zeroes the other half; a code object's own setting wins"`

	Unit     Unit     `key:"unit"`
	Dispatch Dispatch `key:"dispatch"`
	Fetch    Fetch    `key:"fetch"`
	Issue    Issue    `key:"issue"`
	VALU     VALU     `key:"valu"`
	Forward  Forward  `key:"forward"`
	LDS      LDS      `key:"lds"`

	InstructionCache ScalarCache   `key:"instruction_cache"`
	ScalarCache      ScalarCache   `key:"scalar_cache"`
	Address          Address       `key:"address"`
	TLB              TLB           `key:"tlb"`
	L1               L1            `key:"l1"`
	L2               L2            `key:"l2"`
	InfinityCache    InfinityCache `key:"infinity_cache"`
	DRAM             DRAM          `key:"dram"`
	Sampling         Sampling      `key:"sampling"`
	Matrix           Matrix        `key:"matrix"`
	WhatIf           WhatIf        `key:"what_if"`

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

// Sampling describes the PC-sampling hardware.
type Sampling struct {
	PicksPerInterval float64 `key:"picks_per_interval" unit:"per unit" range:"0.001 64" doc:"wave slots sampled in an interval, on average"`
	Stochastic       int     `key:"stochastic" unit:"0 or 1" range:"0 1" default:"1" doc:"0 makes host trap the default method, for hardware that has no other"`
	HostTrapSkid     int     `key:"host_trap_skid" unit:"instructions" range:"0 16" doc:"the most that a wave runs before it takes a host trap"`
	ReorderCycles    int     `key:"reorder_cycles" unit:"cycles" range:"0 1000000" default:"0" doc:"samples this close in time may change places in a capture"`
}

// Matrix holds the times of the matrix instructions, by mnemonic.
type Matrix struct {
	Speed         float64        `key:"speed" unit:"factor" range:"0.01 1000" doc:"divides the cycles of every matrix instruction"`
	FullClockLoad float64        `key:"full_clock_load" unit:"share" range:"0.01 1" default:"1" doc:"how busy the matrix pipes can be before the power limit lowers the clock"`
	Cycles        map[string]int `key:"cycles" unit:"cycles" range:"1 100000" doc:"time in the matrix pipe"`
	Cycles8Bit    map[string]int `key:"cycles_8bit" unit:"cycles" range:"1 100000" doc:"time of a mixed-format instruction when A or B has 8 bits"`
	VALUBlocked   map[string]int `key:"valu_blocked" unit:"cycles" range:"1 100000" doc:"until the VALU can run beside it; unlisted instructions block it throughout"`
}

// Units returns the number of CUs, or on RDNA of WGPs.
func (c *Chip) Units() int { return c.ComputeUnits / c.Unit.CUs }

// SlotsPerUnit returns how many waves a unit can hold.
func (c *Chip) SlotsPerUnit() int { return c.Unit.SIMDs * c.Unit.WaveSlots }

// Cycles converts nanoseconds, rounding down.
func (c *Chip) Cycles(nanoseconds int) int64 { return int64(nanoseconds) * int64(c.ClockMHz) / 1000 }

// Nanoseconds converts cycles, rounding down.
func (c *Chip) Nanoseconds(cycles int64) uint64 { return uint64(cycles) * 1000 / uint64(c.ClockMHz) }
