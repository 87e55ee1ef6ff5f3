package codeobj

import (
	"iter"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// Field is one bit field of the kernel descriptor.
type Field uint8

// The descriptor's fields, in the order of their bits.
const (
	GroupSegmentSize Field = iota
	PrivateSegmentSize
	KernargSize
	EntryOffset

	AccumOffset
	TGSplit
	SharedVGPRCount
	InstPrefSize
	TrapOnStart
	TrapOnEnd
	LongInstPrefSize
	GroupLaunchGuarantee
	NamedBarrierBlocks
	DynamicVGPRs
	TCPSplit
	DIDTThrottle
	ImageOp

	VGPRBlocks
	SGPRBlocks
	RoundMode32
	RoundMode16And64
	DenormMode32
	DenormMode16And64
	DX10Clamp
	RoundRobin
	IEEEMode
	DisablePerf
	FP16Overflow
	FlatScratchIsNV
	WGPMode
	MemOrdered
	ForwardProgress

	EnableWaveOffset
	EnablePrivateSegment
	UserSGPRCount
	WideUserSGPRCount
	EnableTrapHandler
	EnableWorkgroupIDX
	EnableWorkgroupIDY
	EnableWorkgroupIDZ
	EnableWorkgroupInfo
	WorkItemID
	ExceptionInvalidOp
	ExceptionDenormal
	ExceptionDivZero
	ExceptionOverflow
	ExceptionUnderflow
	ExceptionInexact
	ExceptionIntDivZero

	EnablePrivateSegmentBuffer
	EnableDispatchPtr
	EnableQueuePtr
	EnableKernargPtr
	EnableDispatchID
	EnableFlatScratchInit
	EnablePrivateSegmentSize
	WavefrontSize32
	UsesDynamicStack

	PreloadLength
	PreloadOffset

	fieldCount
)

// register is a run of descriptor bytes that the ABI names as a whole.
type register struct {
	name         string
	offset, size int
}

var (
	groupSize   = register{"GROUP_SEGMENT_FIXED_SIZE", 0, 4}
	privateSize = register{"PRIVATE_SEGMENT_FIXED_SIZE", 4, 4}
	kernargSize = register{"KERNARG_SIZE", 8, 4}
	entryOffset = register{"KERNEL_CODE_ENTRY_BYTE_OFFSET", 16, 8}
	rsrc3       = register{"COMPUTE_PGM_RSRC3", 44, 4}
	rsrc1       = register{"COMPUTE_PGM_RSRC1", 48, 4}
	rsrc2       = register{"COMPUTE_PGM_RSRC2", 52, 4}
	properties  = register{"KERNEL_CODE_PROPERTIES", 56, 2}
	preload     = register{"KERNARG_PRELOAD", 58, 2}

	registers = []register{
		groupSize, privateSize, kernargSize, {"RESERVED0", 12, 4}, entryOffset, {"RESERVED1", 24, 20},
		rsrc3, rsrc1, rsrc2, properties, preload, {"RESERVED3", 60, 4},
	}
)

// FieldInfo says where a field lies and which processors have it.
type FieldInfo struct {
	Name         string
	register     register
	shift, Width int
	On           isa.Feature
	// Directive, after ".amdhsa_", sets the field. It is empty for a field that
	// the assembler derives or cannot set.
	Directive string
	Default   uint64
}

var all, bufferScratch = isa.Descriptor, isa.BufferScratch

// fields is the whole descriptor. A bit that no field of a processor covers is
// reserved there, and that includes those that only the command processor may
// set, such as PRIORITY and GRANULATED_LDS_SIZE.
var fields = [fieldCount]FieldInfo{
	GroupSegmentSize:   {"GROUP_SEGMENT_FIXED_SIZE", groupSize, 0, 32, all, "group_segment_fixed_size", 0},
	PrivateSegmentSize: {"PRIVATE_SEGMENT_FIXED_SIZE", privateSize, 0, 32, all, "private_segment_fixed_size", 0},
	KernargSize:        {"KERNARG_SIZE", kernargSize, 0, 32, all, "kernarg_size", 0},
	EntryOffset:        {"KERNEL_CODE_ENTRY_BYTE_OFFSET", entryOffset, 0, 64, all, "", 0},

	AccumOffset:     {"ACCUM_OFFSET", rsrc3, 0, 6, isa.AGPRs, "", 0},
	TGSplit:         {"TG_SPLIT", rsrc3, 16, 1, isa.ThreadGroupSplit, "tg_split", 0},
	SharedVGPRCount: {"SHARED_VGPR_COUNT", rsrc3, 0, 4, isa.SharedVGPRs, "shared_vgpr_count", 0},
	InstPrefSize:    {"INST_PREF_SIZE", rsrc3, 4, 6, isa.InstructionPrefetch, "inst_pref_size", 0},
	TrapOnStart:     {"TRAP_ON_START", rsrc3, 10, 1, isa.InstructionPrefetch, "", 0},
	TrapOnEnd:       {"TRAP_ON_END", rsrc3, 11, 1, isa.InstructionPrefetch, "", 0},

	LongInstPrefSize:     {"INST_PREF_SIZE", rsrc3, 4, 8, isa.LongPrefetch, "inst_pref_size", 0},
	GroupLaunchGuarantee: {"GLG_EN", rsrc3, 13, 1, isa.LongPrefetch, "", 0},
	NamedBarrierBlocks:   {"NAMED_BAR_CNT", rsrc3, 14, 3, isa.NamedBarriers, "named_barrier_count", 0},
	DynamicVGPRs:         {"ENABLE_DYNAMIC_VGPR", rsrc3, 17, 1, isa.NamedBarriers, "", 0},
	TCPSplit:             {"TCP_SPLIT", rsrc3, 18, 3, isa.NamedBarriers, "", 0},
	DIDTThrottle:         {"ENABLE_DIDT_THROTTLE", rsrc3, 21, 1, isa.NamedBarriers, "", 0},
	ImageOp:              {"IMAGE_OP", rsrc3, 31, 1, isa.ImageOpFlag, "", 0},

	VGPRBlocks:        {"GRANULATED_WORKITEM_VGPR_COUNT", rsrc1, 0, 6, all, "", 0},
	SGPRBlocks:        {"GRANULATED_WAVEFRONT_SGPR_COUNT", rsrc1, 6, 4, isa.CountedSGPRs, "", 0},
	RoundMode32:       {"FLOAT_ROUND_MODE_32", rsrc1, 12, 2, all, "float_round_mode_32", 0},
	RoundMode16And64:  {"FLOAT_ROUND_MODE_16_64", rsrc1, 14, 2, all, "float_round_mode_16_64", 0},
	DenormMode32:      {"FLOAT_DENORM_MODE_32", rsrc1, 16, 2, all, "float_denorm_mode_32", 0},
	DenormMode16And64: {"FLOAT_DENORM_MODE_16_64", rsrc1, 18, 2, all, "float_denorm_mode_16_64", 3},
	DX10Clamp:         {"ENABLE_DX10_CLAMP", rsrc1, 21, 1, isa.IEEEMode, "dx10_clamp", 1},
	RoundRobin:        {"WG_RR_EN", rsrc1, 21, 1, isa.LongPrefetch, "round_robin_scheduling", 0},
	IEEEMode:          {"ENABLE_IEEE_MODE", rsrc1, 23, 1, isa.IEEEMode, "ieee_mode", 1},
	DisablePerf:       {"DISABLE_PERF", rsrc1, 23, 1, isa.LongPrefetch, "", 0},
	FP16Overflow:      {"FP16_OVFL", rsrc1, 26, 1, isa.FP16Overflow, "fp16_overflow", 0},
	FlatScratchIsNV:   {"FLAT_SCRATCH_IS_NV", rsrc1, 27, 1, isa.NamedBarriers, "", 0},
	WGPMode:           {"WGP_MODE", rsrc1, 29, 1, isa.WorkgroupProcessors, "workgroup_processor_mode", 1},
	MemOrdered:        {"MEM_ORDERED", rsrc1, 30, 1, isa.Wave32, "memory_ordered", 1},
	ForwardProgress:   {"FWD_PROGRESS", rsrc1, 31, 1, isa.Wave32, "forward_progress", 1},

	EnableWaveOffset:     {"ENABLE_PRIVATE_SEGMENT", rsrc2, 0, 1, bufferScratch, "system_sgpr_private_segment_wavefront_offset", 0},
	EnablePrivateSegment: {"ENABLE_PRIVATE_SEGMENT", rsrc2, 0, 1, isa.ArchitectedScratch, "enable_private_segment", 0},
	UserSGPRCount:        {"USER_SGPR_COUNT", rsrc2, 1, 5, isa.FewUserSGPRs, "user_sgpr_count", 0},
	WideUserSGPRCount:    {"USER_SGPR_COUNT", rsrc2, 1, 6, isa.NamedBarriers, "user_sgpr_count", 0},
	EnableTrapHandler:    {"ENABLE_TRAP_HANDLER", rsrc2, 6, 1, isa.FewUserSGPRs, "", 0},
	EnableWorkgroupIDX:   {"ENABLE_SGPR_WORKGROUP_ID_X", rsrc2, 7, 1, all, "system_sgpr_workgroup_id_x", 1},
	EnableWorkgroupIDY:   {"ENABLE_SGPR_WORKGROUP_ID_Y", rsrc2, 8, 1, all, "system_sgpr_workgroup_id_y", 0},
	EnableWorkgroupIDZ:   {"ENABLE_SGPR_WORKGROUP_ID_Z", rsrc2, 9, 1, all, "system_sgpr_workgroup_id_z", 0},
	EnableWorkgroupInfo:  {"ENABLE_SGPR_WORKGROUP_INFO", rsrc2, 10, 1, all, "system_sgpr_workgroup_info", 0},
	WorkItemID:           {"ENABLE_VGPR_WORKITEM_ID", rsrc2, 11, 2, all, "system_vgpr_workitem_id", 0},
	ExceptionInvalidOp:   {"ENABLE_EXCEPTION_IEEE_754_FP_INVALID_OPERATION", rsrc2, 24, 1, all, "exception_fp_ieee_invalid_op", 0},
	ExceptionDenormal:    {"ENABLE_EXCEPTION_FP_DENORMAL_SOURCE", rsrc2, 25, 1, all, "exception_fp_denorm_src", 0},
	ExceptionDivZero:     {"ENABLE_EXCEPTION_IEEE_754_FP_DIVISION_BY_ZERO", rsrc2, 26, 1, all, "exception_fp_ieee_div_zero", 0},
	ExceptionOverflow:    {"ENABLE_EXCEPTION_IEEE_754_FP_OVERFLOW", rsrc2, 27, 1, all, "exception_fp_ieee_overflow", 0},
	ExceptionUnderflow:   {"ENABLE_EXCEPTION_IEEE_754_FP_UNDERFLOW", rsrc2, 28, 1, all, "exception_fp_ieee_underflow", 0},
	ExceptionInexact:     {"ENABLE_EXCEPTION_IEEE_754_FP_INEXACT", rsrc2, 29, 1, all, "exception_fp_ieee_inexact", 0},
	ExceptionIntDivZero:  {"ENABLE_EXCEPTION_INT_DIVIDE_BY_ZERO", rsrc2, 30, 1, all, "exception_int_div_zero", 0},

	EnablePrivateSegmentBuffer: {"ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER", properties, 0, 1, bufferScratch, "user_sgpr_private_segment_buffer", 0},
	EnableDispatchPtr:          {"ENABLE_SGPR_DISPATCH_PTR", properties, 1, 1, all, "user_sgpr_dispatch_ptr", 0},
	EnableQueuePtr:             {"ENABLE_SGPR_QUEUE_PTR", properties, 2, 1, all, "user_sgpr_queue_ptr", 0},
	EnableKernargPtr:           {"ENABLE_SGPR_KERNARG_SEGMENT_PTR", properties, 3, 1, all, "user_sgpr_kernarg_segment_ptr", 0},
	EnableDispatchID:           {"ENABLE_SGPR_DISPATCH_ID", properties, 4, 1, all, "user_sgpr_dispatch_id", 0},
	EnableFlatScratchInit:      {"ENABLE_SGPR_FLAT_SCRATCH_INIT", properties, 5, 1, bufferScratch, "user_sgpr_flat_scratch_init", 0},
	EnablePrivateSegmentSize:   {"ENABLE_SGPR_PRIVATE_SEGMENT_SIZE", properties, 6, 1, all, "user_sgpr_private_segment_size", 0},
	WavefrontSize32:            {"ENABLE_WAVEFRONT_SIZE32", properties, 10, 1, isa.Wave32, "wavefront_size32", 1},
	UsesDynamicStack:           {"USES_DYNAMIC_STACK", properties, 11, 1, all, "uses_dynamic_stack", 0},

	PreloadLength: {"KERNARG_PRELOAD_SPEC_LENGTH", preload, 0, 7, isa.KernargPreload, "user_sgpr_kernarg_preload_length", 0},
	PreloadOffset: {"KERNARG_PRELOAD_SPEC_OFFSET", preload, 7, 9, isa.KernargPreload, "user_sgpr_kernarg_preload_offset", 0},
}

// Info returns the field's line of the table.
func (f Field) Info() FieldInfo { return fields[f] }

// ByteOffset is where the field's register starts in the descriptor.
func (f Field) ByteOffset() int { return fields[f].register.offset }

// Fields yields every field that a processor has.
func Fields(p Processor) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for f := range fieldCount {
			if p.Has(fields[f].On) && !yield(f) {
				return
			}
		}
	}
}

// firstBit counts from the start of the descriptor.
func (info FieldInfo) firstBit() int { return 8*info.register.offset + info.shift }
