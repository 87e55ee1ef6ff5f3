package chip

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
	Quads           int `key:"quads" unit:"0 or 1" range:"0 1" default:"0" doc:"1 if lanes go four at a time, and each look-up has a bank of its own; 0 if a whole wave's lanes share their lines"`
	Queue           int `key:"queue" unit:"per SIMD" range:"1 64" doc:"instructions that can wait for the address unit"`
}

// TLB describes a CU's translation of vector addresses.
type TLB struct {
	Entries   int `key:"entries" unit:"pages" range:"1 64" default:"32" doc:"capacity"`
	PageBytes int `key:"page_bytes" unit:"bytes" range:"4096 1073741824" power:"2" default:"2097152" doc:"what one entry covers"`
	Latency   int `key:"latency" unit:"cycles" range:"0 100000" default:"0" doc:"what a miss adds"`
	Queue     int `key:"queue" unit:"misses" range:"1 64" default:"4" doc:"misses in flight"`
}

// L1 describes a CU's vector cache, which writes through.
type L1 struct {
	Bytes     int `key:"bytes" unit:"per CU" range:"1024 16777216" doc:"capacity"`
	LineBytes int `key:"line_bytes" unit:"bytes" range:"64 256" power:"2" doc:"line size"`
	Policy
	Latency       int `key:"latency" unit:"cycles" range:"1 100000" doc:"load to use, on a hit"`
	SectorBytes   int `key:"sector_bytes" unit:"bytes" range:"32 256" power:"2" default:"32" doc:"the least of a line that a store or an uncached load moves"`
	WriteBytes    int `key:"write_bytes" unit:"bytes" range:"32 256" power:"2" default:"64" doc:"the most that one request to L2 writes"`
	BytesPerCycle int `key:"bytes_per_cycle" unit:"bytes" range:"1 65536" doc:"rate to the registers, and from L2"`
	Queue         int `key:"queue" unit:"lines" range:"1 4096" doc:"requests to L2 in flight"`
}

// L2 describes one XCD's cache, which writes back.
type L2 struct {
	Bytes     int `key:"bytes" unit:"per XCD" range:"65536 268435456" doc:"capacity"`
	LineBytes int `key:"line_bytes" unit:"bytes" range:"64 256" power:"2" doc:"line size, here and in the Infinity Cache"`
	Policy
	Channels         int     `key:"channels" unit:"per XCD" range:"1 64" doc:"independent slices, interleaved by line"`
	Latency          int     `key:"latency" unit:"cycles" range:"8 100000" doc:"load to use, on a hit"`
	BytesPerCycle    int     `key:"bytes_per_cycle" unit:"per channel" range:"1 65536" doc:"sustained rate of reads"`
	Queue            int     `key:"queue" unit:"per channel" range:"1 4096" doc:"misses in flight"`
	AtomicCycles     int     `key:"atomic_cycles" unit:"cycles" range:"0 100000" doc:"between two atomic requests to one line"`
	AtomicLines      int     `key:"atomic_lines" unit:"per channel" range:"1 65536" power:"2" default:"256" doc:"lines on which atomics are seen to take turns at one time"`
	RequestsPerCycle int     `key:"requests_per_cycle" unit:"per channel" range:"1 64" default:"2" doc:"the most requests served, however small"`
	WriteCycles      float64 `key:"write_cycles" unit:"cycles" range:"0.01 100" default:"0.5" doc:"a channel's time for a write of up to l1.write_bytes"`
	PartialCycles    int     `key:"partial_cycles" unit:"cycles" range:"0 1000" default:"0" doc:"a channel's least time for a write that covers part of a line's quarter"`
	ChannelHashBits  int     `key:"channel_hash_bits" unit:"bits" range:"0 15" default:"5" doc:"higher address bits join a line's channel number in steps of so many; 0 for none"`
	HoldsCode        int     `key:"holds_code" unit:"0 or 1" range:"0 1" default:"1" doc:"1 if a launch finds its code here"`
	DirtyPercent     int     `key:"dirty_percent" unit:"percent" range:"1 100" default:"100" doc:"the share of lines that may be dirty before the oldest is written back"`
	Coherent         int     `key:"coherent" unit:"0 or 1" range:"0 1" default:"1" doc:"1 if all units meet here; 0 if atomics, device-scope stores, and dirty lines at a fence or a launch's end must go to the level below"`
	Persists         int     `key:"persists" unit:"0 or 1" range:"0 1" doc:"1 if its contents outlive a launch; 0 if each launch ends by writing it back and emptying it"`
}

// InfinityCache describes the cache in front of DRAM.
type InfinityCache struct {
	Bytes int `key:"bytes" unit:"bytes" range:"0 2147483648" doc:"capacity; 0 if the chip has none"`
	Policy
	Latency int `key:"latency" unit:"cycles" range:"8 100000" doc:"load to use, on a hit"`
	Banks
	Bandwidth int `key:"bandwidth" unit:"GB/s" range:"1 10000000" doc:"sustained rate between all L2s and this cache"`
}

// DRAM describes device memory.
type DRAM struct {
	Latency int `key:"latency" unit:"cycles" range:"8 100000" doc:"load to use, when every cache misses and the TLB hits"`
	Banks
	Bandwidth        int     `key:"bandwidth" unit:"GB/s" range:"1 10000000" doc:"sustained rate of reads"`
	NominalBandwidth int     `key:"nominal_bandwidth" unit:"GB/s" range:"0 10000000" default:"0" doc:"the rate on the data sheet, which is only shown; 0 if that is the sustained rate"`
	WriteTime        float64 `key:"write_time" unit:"factor" range:"0.1 10" default:"1" doc:"a write's time on the bus, over a read's"`
	Turnaround       float64 `key:"turnaround" unit:"factor" range:"1 10" default:"1" doc:"how much longer each takes while reads and writes mix"`
	ECC              int     `key:"ecc" unit:"0 or 1" range:"0 1" default:"0" doc:"1 if a write to part of a sector must read it first"`
	Capacity         int     `key:"capacity" unit:"GiB" range:"1 432" doc:"what a program can allocate"`
	Queue            int     `key:"queue" unit:"per channel" range:"1 65536" doc:"lines in flight behind one L2 channel of all XCDs"`
}

// Banks describes the parts of a memory for which lines queue at random, so that latency grows with the load.
type Banks struct {
	BankCycles int     `key:"bank_cycles" unit:"cycles" range:"0 10000" default:"0" doc:"for which a line keeps its bank busy"`
	BankLoad   float64 `key:"bank_load" unit:"share" range:"0.05 1" default:"0.5" doc:"how busy the banks are at the sustained rate, which gives their number"`
}
