package rocprof

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/sampler/record"
)

// The sizes of rocprofiler-sdk's structs and the values of its enums, as its
// files give them.
const (
	codeObjectStructBytes   = 88
	kernelStructBytes       = 88
	dispatchStructBytes     = 184
	dispatchInfoStructBytes = 72
	kindKernelDispatch      = 11
	operationComplete       = 2
	storageFile             = 1
)

type handle struct {
	Handle uint64 `json:"handle"`
}

type codeObjectJSON struct {
	Size        uint64 `json:"size"`
	ID          uint64 `json:"code_object_id"`
	Agent       handle `json:"agent_id"`
	URI         string `json:"uri"`
	LoadBase    uint64 `json:"load_base"`
	LoadSize    uint64 `json:"load_size"`
	LoadDelta   int64  `json:"load_delta"`
	StorageType uint64 `json:"storage_type"`
}

func (o codeObjectJSON) toRecord() record.CodeObject {
	return record.CodeObject{ID: o.ID, AgentID: o.Agent.Handle, URI: o.URI, LoadBase: o.LoadBase, LoadSize: o.LoadSize}
}

func codeObjectToJSON(o record.CodeObject) (uint64, codeObjectJSON) {
	return o.ID, codeObjectJSON{
		Size: codeObjectStructBytes, ID: o.ID, Agent: handle{o.AgentID}, URI: o.URI,
		LoadBase: o.LoadBase, LoadSize: o.LoadSize, LoadDelta: int64(o.LoadBase), StorageType: storageFile,
	}
}

type kernelJSON struct {
	Size         uint64 `json:"size"`
	ID           uint64 `json:"kernel_id"`
	CodeObjectID uint64 `json:"code_object_id"`
	Symbol       string `json:"kernel_name"`
	Descriptor   uint64 `json:"kernel_object"`
	KernargBytes uint32 `json:"kernarg_segment_size"`
	KernargAlign uint32 `json:"kernarg_segment_alignment"`
	LDSBytes     uint32 `json:"group_segment_size"`
	ScratchBytes uint32 `json:"private_segment_size"`
	SGPRs        uint32 `json:"sgpr_count"`
	VGPRs        uint32 `json:"arch_vgpr_count"`
	AccumVGPRs   uint32 `json:"accum_vgpr_count"`
	EntryOffset  int64  `json:"kernel_code_entry_byte_offset"`
	Entry        handle `json:"kernel_address"`
	Formatted    string `json:"formatted_kernel_name"`
	Demangled    string `json:"demangled_kernel_name"`
	Truncated    string `json:"truncated_kernel_name"`
}

const descriptorSuffix = ".kd"

var placeholderKernel = kernelJSON{Formatted: "0", Demangled: "0", Truncated: "0"}

func (k kernelJSON) toRecord() record.Kernel {
	symbol := strings.TrimSuffix(k.Symbol, descriptorSuffix)
	return record.Kernel{
		ID: k.ID, CodeObjectID: k.CodeObjectID, Symbol: symbol, Name: cmp.Or(k.Formatted, symbol),
		Descriptor: k.Descriptor, Entry: cmp.Or(k.Entry.Handle, k.Descriptor+uint64(k.EntryOffset)),
		KernargBytes: k.KernargBytes, KernargAlign: k.KernargAlign, LDSBytes: k.LDSBytes, ScratchBytes: k.ScratchBytes,
		SGPRs: k.SGPRs, VGPRs: k.VGPRs, AccumVGPRs: k.AccumVGPRs,
	}
}

func kernelToJSON(k record.Kernel) (uint64, kernelJSON) {
	name := kernelName(k)
	symbol := cmp.Or(k.Symbol, name) + descriptorSuffix
	demangled, truncated := symbol, symbol
	if name+descriptorSuffix != symbol {
		demangled, truncated = name+" [clone .kd]", bareName(name)
	}
	return k.ID, kernelJSON{
		Size: kernelStructBytes, ID: k.ID, CodeObjectID: k.CodeObjectID, Symbol: symbol,
		Descriptor: k.Descriptor, EntryOffset: int64(k.Entry - k.Descriptor), Entry: handle{k.Entry},
		KernargBytes: k.KernargBytes, KernargAlign: k.KernargAlign, LDSBytes: k.LDSBytes, ScratchBytes: k.ScratchBytes,
		SGPRs: k.SGPRs, VGPRs: k.VGPRs, AccumVGPRs: k.AccumVGPRs,
		Formatted: name, Demangled: demangled, Truncated: truncated,
	}
}

func kernelName(k record.Kernel) string { return cmp.Or(k.Name, k.Symbol) }

// bareName turns "void ns::f<int>(int)" into "f".
func bareName(name string) string {
	end, depth := len(name), 0
	for ; end > 0; end-- {
		if c := name[end-1]; c == ')' || c == '>' {
			depth++
		} else if c == '(' || c == '<' {
			depth--
		} else if depth == 0 {
			break
		}
	}
	return name[strings.LastIndexAny(name[:end], " :")+1 : end]
}

type dispatchJSON struct {
	Size        uint64           `json:"size"`
	Kind        uint64           `json:"kind"`
	Operation   uint64           `json:"operation"`
	ThreadID    uint64           `json:"thread_id"`
	Correlation correlationJSON  `json:"correlation_id"`
	Start       uint64           `json:"start_timestamp"`
	End         uint64           `json:"end_timestamp"`
	Info        dispatchInfoJSON `json:"dispatch_info"`
	Stream      handle           `json:"stream_id"`
}

type correlationJSON struct {
	Internal uint64 `json:"internal"`
	External uint64 `json:"external"`
}

type dispatchInfoJSON struct {
	Size          uint64      `json:"size"`
	Agent         handle      `json:"agent_id"`
	Queue         handle      `json:"queue_id"`
	KernelID      uint64      `json:"kernel_id"`
	ID            uint64      `json:"dispatch_id"`
	ScratchBytes  uint32      `json:"private_segment_size"`
	LDSBytes      uint32      `json:"group_segment_size"`
	WorkgroupSize record.Dim3 `json:"workgroup_size"`
	GridSize      record.Dim3 `json:"grid_size"`
}

func (d dispatchJSON) toRecord() record.Dispatch {
	return record.Dispatch{
		ID: d.Info.ID, CorrelationID: d.Correlation.Internal, ExternalCorrelationID: d.Correlation.External,
		KernelID: d.Info.KernelID, AgentID: d.Info.Agent.Handle, QueueID: d.Info.Queue.Handle,
		StreamID: d.Stream.Handle, ThreadID: d.ThreadID, Start: d.Start, End: d.End,
		LDSBytes: d.Info.LDSBytes, ScratchBytes: d.Info.ScratchBytes,
		WorkgroupSize: d.Info.WorkgroupSize, GridSize: d.Info.GridSize,
	}
}

func dispatchToJSON(d record.Dispatch) dispatchJSON {
	out := dispatchJSON{
		Size: dispatchStructBytes, Kind: kindKernelDispatch, Operation: operationComplete,
		ThreadID: d.ThreadID, Start: d.Start, End: d.End, Stream: handle{d.StreamID},
		Info: dispatchInfoJSON{
			Size: dispatchInfoStructBytes, Agent: handle{d.AgentID}, Queue: handle{d.QueueID},
			KernelID: d.KernelID, ID: d.ID, ScratchBytes: d.ScratchBytes, LDSBytes: d.LDSBytes,
			WorkgroupSize: d.WorkgroupSize, GridSize: d.GridSize,
		},
	}
	out.Correlation.Internal, out.Correlation.External = d.CorrelationID, d.ExternalCorrelationID
	return out
}

type stringsJSON struct {
	CallbackRecords json.RawMessage `json:"callback_records"`
	BufferRecords   json.RawMessage `json:"buffer_records"`
	MarkerAPI       json.RawMessage `json:"marker_api"`
	CorrelationID   json.RawMessage `json:"correlation_id"`
	Counters        json.RawMessage `json:"counters"`
	Instructions    []string        `json:"pc_sample_instructions"`
	Comments        []string        `json:"pc_sample_comments"`
	ATTFiles        json.RawMessage `json:"att_filenames"`
	Snapshots       json.RawMessage `json:"code_object_snapshot_filenames"`
}

// defaultStrings names as many kinds of record as a dispatch's kind needs.
func defaultStrings() stringsJSON {
	type kind struct {
		Kind       string   `json:"kind"`
		Operations []string `json:"operations"`
	}
	kinds := slices.Repeat([]kind{{Operations: []string{}}}, kindKernelDispatch)
	kinds = append(kinds, kind{dispatchDomain, []string{
		"KERNEL_DISPATCH_NONE", "KERNEL_DISPATCH_ENQUEUE", "KERNEL_DISPATCH_COMPLETE",
	}})
	none := json.RawMessage("[]")
	return stringsJSON{
		CallbackRecords: none, BufferRecords: compact(kinds), MarkerAPI: none, ATTFiles: none, Snapshots: none,
		CorrelationID: json.RawMessage(`{"external":[]}`), Counters: json.RawMessage(`{"dimension_ids":[]}`),
	}
}

// maxID bounds the ids that become places in an array.
const maxID = 1 << 22

// byID lays entries out as rocprofv3 does, each at the index of its id.
func byID[R, J any](entries []R, placeholder J, convert func(R) (uint64, J)) (json.RawMessage, error) {
	table := []J{placeholder}
	for _, entry := range entries {
		id, converted := convert(entry)
		if id > maxID {
			return nil, limit.Errorf("the id %d of a kernel or code object is past the limit of %d", id, maxID)
		}
		for uint64(len(table)) <= id {
			table = append(table, placeholder)
		}
		table[id] = converted
	}
	return compact(table), nil
}

// decodeKept decodes one of a process's parts, if it is there.
func decodeKept[T any](kept map[string]json.RawMessage, key string, target *T) error {
	if kept[key] == nil {
		return nil
	}
	if err := json.Unmarshal(kept[key], target); err != nil {
		return fmt.Errorf("%s: %w", key, plainJSONError(err))
	}
	return nil
}

// capture decodes the tables that the walk has collected.
func (d *document) capture() (*record.Capture, error) {
	var (
		agents      []json.RawMessage
		codeObjects []codeObjectJSON
		kernels     []kernelJSON
		texts       = defaultStrings()
	)
	err := cmp.Or(
		decodeKept(d.kept, "agents", &agents), decodeKept(d.kept, "code_objects", &codeObjects),
		decodeKept(d.kept, "kernel_symbols", &kernels), decodeKept(d.kept, "strings", &texts))
	if err != nil {
		return nil, err
	}
	c := &record.Capture{Method: d.method, Dispatches: d.dispatches, Verbatim: maps.Clone(d.kept)}
	d.counters.addTo(c)
	for i, text := range agents {
		agent, err := flattenAgent(text)
		if err == nil {
			err = agent.addTo(c)
		}
		if err != nil {
			return nil, fmt.Errorf("agents[%d]: %w", i, err)
		}
	}
	for _, o := range codeObjects {
		if o.ID != 0 {
			c.CodeObjects = append(c.CodeObjects, o.toRecord())
		}
	}
	for _, k := range kernels {
		if k.ID != 0 {
			c.Kernels = append(c.Kernels, k.toRecord())
		}
	}
	if len(texts.Comments) != 0 && len(texts.Comments) != len(texts.Instructions) {
		return nil, fmt.Errorf("strings: %d pc_sample_instructions but %d pc_sample_comments", len(texts.Instructions), len(texts.Comments))
	}
	c.Instructions = make([]record.Instruction, len(texts.Instructions))
	for i, text := range texts.Instructions {
		c.Instructions[i].Text = text
	}
	for i, comment := range texts.Comments {
		c.Instructions[i].Comment = comment
	}
	texts.Instructions, texts.Comments = nil, nil
	c.Verbatim["strings"] = compact(texts)
	return c, nil
}
