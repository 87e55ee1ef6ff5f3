package record

import "encoding/json"

// Capture is everything about one run but its samples. The tables hold real
// entries only, in no promised order: look an entry up by its ID. Any of them
// may be empty, as they are for a CSV file with no siblings.
type Capture struct {
	Method       Method        `json:"method"`
	Fields       Fields        `json:"fields"`
	Simulated    bool          `json:"simulated"`
	Agents       []Agent       `json:"agents"`
	CodeObjects  []CodeObject  `json:"code_objects"`
	Kernels      []Kernel      `json:"kernels"`
	Dispatches   []Dispatch    `json:"dispatches"`
	Instructions []Instruction `json:"instructions"`
	// Readings are the values of the Counters, dispatch by dispatch.
	Counters []Counter `json:"counters,omitempty"`
	Readings []Reading `json:"readings,omitempty"`
	// Statistics asks writers for rocprofv3's statistics of the kernels' times.
	Statistics bool `json:"statistics,omitempty"`

	// Verbatim keeps, by key, parts of rocprofv3's files that the fields above
	// model in part or not at all, so that converting them loses nothing.
	// Writers prefer it to the tables: clear it after changing one of them.
	Verbatim map[string]json.RawMessage `json:"verbatim,omitempty"`
}

// Instruction is what stands at one PC. In a source without PCs, equal texts
// with equal comments share an entry.
type Instruction struct {
	Text    string `json:"text"`
	Comment string `json:"comment"` // "path:line -> caller:line", or empty
}

// Counter describes a hardware counter. A derived one has an Expression, and the others a Block.
type Counter struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Block       string `json:"block"`
	Expression  string `json:"expression"`
}

// Reading is a counter's value in one dispatch, summed over the counter's instances.
type Reading struct {
	DispatchID uint64  `json:"dispatch_id"`
	Counter    uint32  `json:"counter"` // its index in Capture.Counters
	Value      float64 `json:"value"`
}

// Agent is a GPU.
type Agent struct {
	ID                    uint64 `json:"id"`
	Node                  uint32 `json:"node"`
	Target                string `json:"target"`  // such as gfx942
	Product               string `json:"product"` // such as AMD Instinct MI300X
	Chiplets              uint32 `json:"chiplets"`
	ShaderEngines         uint32 `json:"shader_engines"` // on the whole chip
	ShaderArraysPerEngine uint32 `json:"shader_arrays_per_engine"`
	CUs                   uint32 `json:"cus"` // on the whole chip
	SIMDsPerCU            uint32 `json:"simds_per_cu"`
	WavesPerSIMD          uint32 `json:"waves_per_simd"`
	WaveSize              uint32 `json:"wave_size"`
	LDSKiB                uint32 `json:"lds_kib"`
	ClockMHz              uint32 `json:"clock_mhz"`
}

// CodeObject is one load of a code object onto an agent. IDs start at 1.
type CodeObject struct {
	ID       uint64 `json:"id"`
	AgentID  uint64 `json:"agent_id"`
	URI      string `json:"uri"` // file:///path#offset=N&size=N
	LoadBase uint64 `json:"load_base"`
	LoadSize uint64 `json:"load_size"`
}

// Kernel is a kernel's symbol. IDs start at 1.
type Kernel struct {
	ID           uint64 `json:"id"`
	CodeObjectID uint64 `json:"code_object_id"`
	Symbol       string `json:"symbol"`     // mangled, without ".kd"
	Name         string `json:"name"`       // demangled, such as f(int)
	Descriptor   uint64 `json:"descriptor"` // address, LoadBase included
	Entry        uint64 `json:"entry"`      // address, LoadBase included
	KernargBytes uint32 `json:"kernarg_bytes"`
	KernargAlign uint32 `json:"kernarg_align"`
	LDSBytes     uint32 `json:"lds_bytes"`
	ScratchBytes uint32 `json:"scratch_bytes"`
	SGPRs        uint32 `json:"sgprs"`
	VGPRs        uint32 `json:"vgprs"`
	AccumVGPRs   uint32 `json:"accum_vgprs"`
}

// Dispatch is one launch of a kernel. IDs start at 1.
type Dispatch struct {
	ID                    uint64 `json:"id"`
	CorrelationID         uint64 `json:"correlation_id"`
	ExternalCorrelationID uint64 `json:"external_correlation_id"`
	KernelID              uint64 `json:"kernel_id"`
	AgentID               uint64 `json:"agent_id"`
	QueueID               uint64 `json:"queue_id"`
	StreamID              uint64 `json:"stream_id"`
	ThreadID              uint64 `json:"thread_id"`
	Start                 uint64 `json:"start"` // nanoseconds
	End                   uint64 `json:"end"`
	LDSBytes              uint32 `json:"lds_bytes"` // static and dynamic
	ScratchBytes          uint32 `json:"scratch_bytes"`
	WorkgroupSize         Dim3   `json:"workgroup_size"`
	GridSize              Dim3   `json:"grid_size"` // in work-items
}

// InstructionOf returns the sample's instruction, which is empty in unknown code.
func (c *Capture) InstructionOf(s *Sample) Instruction {
	if s.Instruction == NoInstruction {
		return Instruction{}
	}
	return c.Instructions[s.Instruction]
}
