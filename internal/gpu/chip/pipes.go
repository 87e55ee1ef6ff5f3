package chip

// Fetch describes how a wave's instruction buffer is filled.
type Fetch struct {
	Bytes   int `key:"bytes" unit:"bytes" range:"16 4096" power:"2" default:"32" doc:"the aligned block of code that one fetch brings"`
	Blocks  int `key:"blocks" unit:"per wave" range:"2 64" default:"2" doc:"blocks that the buffer holds"`
	Latency int `key:"latency" unit:"cycles" range:"0 4096" default:"0" doc:"one fetch, of which a wave has one under way; 0 if the buffer never runs dry"`
}

// Issue holds the times from one instruction's issue to the same wave's next.
type Issue struct {
	SlotCycles     int         `key:"slot_cycles" unit:"cycles" range:"1 4" doc:"between a SIMD's issue slots"`
	BranchTaken    int         `key:"branch_taken" unit:"cycles" range:"1 100000" doc:"a taken branch or a jump"`
	BranchNotTaken int         `key:"branch_not_taken" unit:"cycles" range:"1 100000" doc:"a branch that falls through"`
	Barrier        int         `key:"barrier" unit:"cycles" range:"1 100000" doc:"a barrier, for the last wave to arrive"`
	Arbitration    Arbitration `key:"arbitration" choices:"oldest round_robin" default:"oldest" doc:"which ready wave of the highest priority gets a pipe"`
	SleepCycles    int         `key:"sleep_cycles" unit:"cycles" range:"1 100000" doc:"one unit of s_sleep"`
	WaitSlots      int         `key:"wait_slots" unit:"slots" range:"0 16" default:"1" doc:"that a wait takes if its counters are low enough already"`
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
	SecondALU         int `key:"second_alu" unit:"0 or 1" range:"0 1" default:"0" doc:"1 if a wave of twice the native size takes one pass for simple instructions"`
	Banks             int `key:"banks" unit:"banks" range:"0 16" default:"0" doc:"banks of VGPRs, each of which gives one register a cycle; 0 if they never conflict"`
	ReadAhead         int `key:"read_ahead" unit:"cycles" range:"0 64" default:"1" doc:"how long before its turn an instruction can start to read them"`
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
	SALUFloat    int `key:"salu_float" unit:"cycles" range:"1 64" default:"4" doc:"the least time for a scalar result in floating point"`
	Drains       int `key:"drains" unit:"0 or 1" range:"0 1" default:"0" doc:"1 if a memory instruction waits for its ALU's results even where it reads none of them"`
	MemoryToVALU int `key:"memory_to_valu" unit:"cycles" range:"1 64" default:"1" doc:"with drains, from an LDS or vector-memory instruction to the wave's next use of the VALU"`
	WaitALU      int `key:"wait_alu" unit:"0 or 1" range:"0 1" default:"0" doc:"1 if s_wait_alu holds a wave as long as a branch on the same result would"`
}

// LDS describes a unit's local data share.
type LDS struct {
	Bytes          int `key:"bytes" unit:"per unit" range:"0 16777216" doc:"capacity"`
	WorkgroupBytes int `key:"workgroup_bytes" unit:"bytes" range:"0 16777216" doc:"the most that one workgroup can have"`
	Granule        int `key:"granule" unit:"bytes" range:"1 65536" doc:"a workgroup's LDS is rounded up to a multiple of this"`
	Banks          int `key:"banks" unit:"banks" range:"32 64" power:"2" doc:"banks, each of which serves one dword a cycle"`
	WriteBanks     int `key:"write_banks" unit:"banks" range:"32 64" power:"2" default:"64" doc:"the most banks that a write or an atomic can use at once"`
	SplitBytes     int `key:"split_bytes" unit:"bytes" range:"0 16777216" default:"0" doc:"in WGP mode, the run of addresses that one CU's banks serve; 0 if each SIMD uses its own CU's"`
	ConflictCycles int `key:"conflict_cycles" unit:"cycles" range:"0 64" doc:"each extra pass that a bank conflict needs"`
	Latency        int `key:"latency" unit:"cycles" range:"1 100000" doc:"from issue to the end of the wait, less the time on the buses and the banks"`
	Queue          int `key:"queue" unit:"per SIMD" range:"1 64" doc:"instructions that can wait for the banks"`
	SendBytes      int `key:"send_bytes" unit:"per cycle" range:"0 65536" default:"0" doc:"the bus that takes addresses and data to LDS; 0 for no limit"`
	SendSIMDs      int `key:"send_simds" unit:"SIMDs" range:"1 4" default:"2" doc:"SIMDs that share that bus"`
	ReturnBytes    int `key:"return_bytes" unit:"per cycle" range:"0 65536" default:"0" doc:"the bus that brings results back; 0 for no limit"`
	ReturnSIMDs    int `key:"return_simds" unit:"SIMDs" range:"1 4" default:"2" doc:"SIMDs that share that bus"`
}
