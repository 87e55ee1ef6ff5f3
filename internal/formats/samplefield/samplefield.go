// Package samplefield lists the numeric fields of a sample by name, so that
// file formats and rules can treat them alike.
package samplefield

import (
	"math"
	"unsafe"

	"github.com/wavesim/wavesim/sampler/record"
)

// Field is one number, flag or enum in a record.Sample.
type Field struct {
	Name  string
	Group record.Fields // zero if every source has the field
	Max   uint64        // the largest value that Set may be given
	Names []string      // of an enum's values

	offset, size uintptr
}

// model gives the fields below their places. Reaching a field by offset and
// size is several times faster than through a function per field.
var model record.Sample

// The fields. Instruction is not among them: it is an index, not a value.
var (
	Timestamp             = number("timestamp", 0, &model.Timestamp)
	DispatchID            = number("dispatch_id", 0, &model.DispatchID)
	CorrelationID         = number("correlation_id", 0, &model.CorrelationID)
	ExecMask              = number("exec_mask", 0, &model.ExecMask)
	CodeObjectID          = number("code_object_id", record.FieldPC, &model.PC.CodeObject)
	CodeObjectOffset      = number("code_object_offset", 0, &model.PC.Offset) // a CSV has it in unknown code
	Issued                = flag("issued", record.FieldStall, &model.Issued)
	Type                  = enum("type", &model.Type, record.NumTypes)
	Reason                = enum("reason", &model.Reason, record.NumReasons)
	WaveCount             = number("wave_count", record.FieldStall, &model.WaveCount)
	PipesIssued           = pipeSet("pipes_issued", &model.PipesIssued)
	PipesStalled          = pipeSet("pipes_stalled", &model.PipesStalled)
	DualIssueVALU         = flag("dual_issue_valu", record.FieldArbiter, &model.DualIssueVALU)
	HasMemoryCounters     = flag("has_memory_counters", record.FieldArbiter, &model.HasMemoryCounters)
	LockError             = flag("lock_error", record.FieldLockError, &model.LockError)
	ExternalCorrelationID = number("external_correlation_id", record.FieldPlace, &model.ExternalCorrelationID)
	WorkgroupX            = number("workgroup_x", record.FieldPlace, &model.Workgroup.X)
	WorkgroupY            = number("workgroup_y", record.FieldPlace, &model.Workgroup.Y)
	WorkgroupZ            = number("workgroup_z", record.FieldPlace, &model.Workgroup.Z)
	WaveInGroup           = number("wave_in_group", record.FieldPlace, &model.WaveInGroup)
	Chiplet               = number("chiplet", record.FieldPlace, &model.Hardware.Chiplet)
	ShaderEngine          = number("shader_engine", record.FieldPlace, &model.Hardware.ShaderEngine)
	ShaderArray           = number("shader_array", record.FieldPlace, &model.Hardware.ShaderArray)
	CU                    = number("cu", record.FieldPlace, &model.Hardware.CU)
	SIMD                  = number("simd", record.FieldPlace, &model.Hardware.SIMD)
	WaveSlot              = number("wave_slot", record.FieldPlace, &model.Hardware.WaveSlot)
	WorkgroupSlot         = number("workgroup_slot", record.FieldPlace, &model.Hardware.WorkgroupSlot)
	CommandPipe           = number("command_pipe", record.FieldPlace, &model.Hardware.Pipe)
	Queue                 = number("queue", record.FieldPlace, &model.Hardware.Queue)
	MicroEngine           = number("microengine", record.FieldPlace, &model.Hardware.MicroEngine)
	VM                    = number("vm", record.FieldPlace, &model.Hardware.VM)
)

// MemoryCounters have the names and the order of rocprofv3's keys.
var MemoryCounters = []*Field{
	counter("load_cnt", &model.Memory.Load), counter("store_cnt", &model.Memory.Store), counter("bvh_cnt", &model.Memory.BVH),
	counter("sample_cnt", &model.Memory.Sample), counter("ds_cnt", &model.Memory.DS), counter("km_cnt", &model.Memory.KM),
	counter("async_cnt", &model.Memory.Async), counter("tensor_cnt", &model.Memory.Tensor), counter("xnack_cnt", &model.Memory.XNACK),
}

// All holds every field, in the order of a table's columns.
var All = append([]*Field{
	Timestamp, DispatchID, CorrelationID, ExecMask, CodeObjectID, CodeObjectOffset,
	Issued, Type, Reason, WaveCount, PipesIssued, PipesStalled, DualIssueVALU, HasMemoryCounters, LockError,
	ExternalCorrelationID, WorkgroupX, WorkgroupY, WorkgroupZ, WaveInGroup,
	Chiplet, ShaderEngine, ShaderArray, CU, SIMD, WaveSlot, WorkgroupSlot, CommandPipe, Queue, MicroEngine, VM,
}, MemoryCounters...)

type unsigned interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Integer is what a column of values can be made of.
type Integer interface {
	unsigned | ~int32 | ~int64
}

func at[T any](name string, group record.Fields, p *T, largest uint64) *Field {
	offset := uintptr(unsafe.Pointer(p)) - uintptr(unsafe.Pointer(&model))
	return &Field{Name: name, Group: group, Max: largest, offset: offset, size: unsafe.Sizeof(*p)}
}

func number[T unsigned](name string, group record.Fields, p *T) *Field {
	return at(name, group, p, math.MaxUint64>>(64-8*unsafe.Sizeof(*p)))
}

func flag(name string, group record.Fields, p *bool) *Field { return at(name, group, p, 1) }

func counter(name string, p *uint8) *Field { return number(name, record.FieldMemoryCounters, p) }

func pipeSet(name string, p *record.PipeSet) *Field {
	return at(name, record.FieldArbiter, p, 1<<record.NumPipes-1)
}

func enum[E interface {
	~uint8
	String() string
}](name string, p *E, count E) *Field {
	f := at(name, record.FieldStall, p, uint64(count-1))
	for value := range count {
		f.Names = append(f.Names, value.String())
	}
	return f
}

// Needs returns what a source must have for the field to mean something in every sample.
func (f *Field) Needs() record.Fields {
	if f == CodeObjectOffset {
		return record.FieldPC
	}
	return f.Group
}

// Bytes returns the width of the field in a Sample.
func (f *Field) Bytes() int { return int(f.size) }

// Get returns the field's value in s.
func (f *Field) Get(s *record.Sample) uint64 {
	p := unsafe.Add(unsafe.Pointer(s), f.offset)
	switch f.size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

// Set stores a value of at most f.Max in s.
func (f *Field) Set(s *record.Sample, value uint64) {
	p := unsafe.Add(unsafe.Pointer(s), f.offset)
	switch f.size {
	case 1:
		*(*uint8)(p) = uint8(value)
	case 2:
		*(*uint16)(p) = uint16(value)
	case 4:
		*(*uint32)(p) = uint32(value)
	default:
		*(*uint64)(p) = value
	}
}

// Gather copies the field of each sample into column.
func Gather[C Integer](f *Field, column []C, samples []record.Sample) {
	switch f.size {
	case 1:
		gather[uint8](f.offset, column, samples)
	case 2:
		gather[uint16](f.offset, column, samples)
	case 4:
		gather[uint32](f.offset, column, samples)
	default:
		gather[uint64](f.offset, column, samples)
	}
}

func gather[T unsigned, C Integer](offset uintptr, column []C, samples []record.Sample) {
	column = column[:len(samples)]
	for i := range samples {
		column[i] = C(*(*T)(unsafe.Add(unsafe.Pointer(&samples[i]), offset)))
	}
}

// Scatter is the inverse of Gather. Each value must be at most f.Max.
func Scatter[C Integer](f *Field, samples []record.Sample, column []C) {
	switch f.size {
	case 1:
		scatter[uint8](f.offset, samples, column)
	case 2:
		scatter[uint16](f.offset, samples, column)
	case 4:
		scatter[uint32](f.offset, samples, column)
	default:
		scatter[uint64](f.offset, samples, column)
	}
}

func scatter[T unsigned, C Integer](offset uintptr, samples []record.Sample, column []C) {
	column = column[:len(samples)]
	for i := range samples {
		*(*T)(unsafe.Add(unsafe.Pointer(&samples[i]), offset)) = T(column[i])
	}
}
