package rocprof

import (
	"sync"

	field "github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/sampler/record"
)

// sampleKey ties a leaf of a JSON sample to a field, or to one bit of it.
type sampleKey struct {
	path  string
	field *field.Field // nil for inst_index
	// The leaf's value is the field's, shifted down and masked.
	shift uint8
	mask  uint64
	names []string // an enum's values as JSON strings
}

func (k *sampleKey) group() record.Fields {
	if k.field == nil {
		return 0
	}
	return k.field.Group
}

// optional reports whether a sample may lack the key though it has others of its group, as those of older releases do.
func (k *sampleKey) optional() bool {
	return k.field == field.HasMemoryCounters || k.group() == record.FieldMemoryCounters
}

// sampleKeys lists a sample's leaves in the order that rocprofv3 writes them.
var sampleKeys = sync.OnceValue(func() []*sampleKey {
	var keys []*sampleKey
	add := func(path string, f *field.Field, names ...string) {
		keys = append(keys, &sampleKey{path: "record." + path, field: f, mask: ^uint64(0), names: names})
	}
	addBits := func(prefix string, f *field.Field) {
		for p := range record.Pipe(record.NumPipes) {
			keys = append(keys, &sampleKey{path: "record." + prefix + p.String(), field: f, shift: uint8(p), mask: 1})
		}
	}
	add("flags.has_mem_cnt", field.HasMemoryCounters)
	add("hw_id.chiplet", field.Chiplet)
	add("hw_id.wave_id", field.WaveSlot)
	add("hw_id.simd_id", field.SIMD)
	add("hw_id.pipe_id", field.CommandPipe)
	add("hw_id.cu_or_wgp_id", field.CU)
	add("hw_id.shader_array_id", field.ShaderArray)
	add("hw_id.shader_engine_id", field.ShaderEngine)
	add("hw_id.workgroup_id ", field.WorkgroupSlot) // rocprofv3 writes the space
	add("hw_id.vm_id", field.VM)
	add("hw_id.queue_id", field.Queue)
	add("hw_id.microengine_id", field.MicroEngine)
	add("pc.code_object_id", field.CodeObjectID)
	add("pc.code_object_offset", field.CodeObjectOffset)
	add("exec_mask", field.ExecMask)
	add("timestamp", field.Timestamp)
	add("dispatch_id", field.DispatchID)
	add("corr_id.internal", field.CorrelationID)
	add("corr_id.external", field.ExternalCorrelationID)
	add("wrkgrp_id.x", field.WorkgroupX)
	add("wrkgrp_id.y", field.WorkgroupY)
	add("wrkgrp_id.z", field.WorkgroupZ)
	add("wave_in_grp", field.WaveInGroup)
	add("wave_issued", field.Issued)
	add("inst_type", field.Type, quotedTypes()...)
	add("wave_cnt", field.WaveCount)
	add("snapshot.stall_reason", field.Reason, quotedReasons()...)
	add("snapshot.dual_issue_valu", field.DualIssueVALU)
	addBits("snapshot.arb_state_issue_", field.PipesIssued)
	addBits("snapshot.arb_state_stall_", field.PipesStalled)
	add("snapshot.lck_err", field.LockError)
	for _, f := range field.MemoryCounters {
		add("memory_counters."+f.Name, f)
	}
	return append(keys, &sampleKey{path: "inst_index"})
})

var (
	quotedTypes   = sync.OnceValue(func() []string { return quotedNames[record.InstructionType](record.NumTypes) })
	quotedReasons = sync.OnceValue(func() []string { return quotedNames[record.StallReason](record.NumReasons) })
)

func quotedNames[E interface {
	~uint8
	FullName() string
}](count E) []string {
	var names []string
	for value := range count {
		names = append(names, `"`+value.FullName()+`"`)
	}
	return names
}

// parseField reads the text of a CSV cell or of a JSON value.
func parseField(f *field.Field, text string) (uint64, error) {
	switch f {
	case field.Type:
		value, err := record.ParseInstructionType(text)
		return uint64(value), err
	case field.Reason:
		value, err := record.ParseStallReason(text)
		return uint64(value), err
	}
	return parseWhole(text, f.Max)
}
