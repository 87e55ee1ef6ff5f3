package codeobj

import "github.com/wavesim/wavesim/internal/code/isa"

// SGPRKind says what a wave finds in some of its first SGPRs.
type SGPRKind uint8

// The user SGPRs and then the system SGPRs, in the order they are assigned.
const (
	SGPRPrivateSegmentBuffer SGPRKind = iota // a buffer descriptor for scratch
	SGPRDispatchPtr
	SGPRQueuePtr
	SGPRKernargPtr
	SGPRDispatchID
	SGPRFlatScratchInit // the 64-bit address of the dispatch's scratch
	SGPRPrivateSegmentSize
	SGPRPreloadedKernarg
	SGPRWorkgroupIDX
	SGPRWorkgroupIDY
	SGPRWorkgroupIDZ
	SGPRWorkgroupInfo
	SGPRScratchWaveOffset // the wave's byte offset into the dispatch's scratch
	// gfx12 has these two, and SGPRWorkgroupIDX, in trap registers.
	SGPRWorkgroupIDYZ
	SGPRWaveID
)

// InitialSGPR is a run of SGPRs that hold one value when a wave starts.
type InitialSGPR struct {
	Kind         SGPRKind
	First, Count int
	// KernargOffset is the byte that SGPRPreloadedKernarg starts at.
	KernargOffset int
}

// sgprSource gives a kind as many registers as its field's value times scale.
type sgprSource struct {
	kind  SGPRKind
	field Field
	scale int
}

var userSGPRs = []sgprSource{
	{SGPRPrivateSegmentBuffer, EnablePrivateSegmentBuffer, 4},
	{SGPRDispatchPtr, EnableDispatchPtr, 2},
	{SGPRQueuePtr, EnableQueuePtr, 2},
	{SGPRKernargPtr, EnableKernargPtr, 2},
	{SGPRDispatchID, EnableDispatchID, 2},
	{SGPRFlatScratchInit, EnableFlatScratchInit, 2},
	{SGPRPrivateSegmentSize, EnablePrivateSegmentSize, 1},
	{SGPRPreloadedKernarg, PreloadLength, 1},
}

var systemSGPRs = []sgprSource{
	{SGPRWorkgroupIDX, EnableWorkgroupIDX, 1},
	{SGPRWorkgroupIDY, EnableWorkgroupIDY, 1},
	{SGPRWorkgroupIDZ, EnableWorkgroupIDZ, 1},
	{SGPRWorkgroupInfo, EnableWorkgroupInfo, 1},
	{SGPRScratchWaveOffset, EnableWaveOffset, 1},
}

// TrapRegisterIDs take the place of the system SGPRs on gfx12.
var TrapRegisterIDs = []InitialSGPR{
	{Kind: SGPRWorkgroupIDYZ, First: isa.TTMP0 + 7, Count: 1},
	{Kind: SGPRWaveID, First: isa.TTMP0 + 8, Count: 1},
	{Kind: SGPRWorkgroupIDX, First: isa.TTMP0 + 9, Count: 1},
}

// InitialSGPRs lists what a new wave's SGPRs hold, from s0 up.
func (d *Descriptor) InitialSGPRs() []InitialSGPR {
	if d.Processor.Has(isa.IDsInTrapRegisters) {
		return append(d.assignSGPRs(userSGPRs, 0), TrapRegisterIDs...)
	}
	return append(d.assignSGPRs(userSGPRs, 0), d.assignSGPRs(systemSGPRs, d.UserSGPRs())...)
}

func (d *Descriptor) assignSGPRs(sources []sgprSource, next int) []InitialSGPR {
	var runs []InitialSGPR
	for _, source := range sources {
		run := InitialSGPR{Kind: source.kind, First: next, Count: int(d.Get(source.field)) * source.scale}
		if run.Count == 0 {
			continue
		}
		if run.Kind == SGPRPreloadedKernarg {
			run.KernargOffset = 4 * int(d.Get(PreloadOffset))
		}
		runs = append(runs, run)
		next += run.Count
	}
	return runs
}

// UserSGPRs is the number of the first system SGPR. Padding can put it past
// the last user SGPR.
func (d *Descriptor) UserSGPRs() int { return int(d.Get(d.userSGPRCount())) }

func (d *Descriptor) userSGPRCount() Field {
	if d.Has(WideUserSGPRCount) {
		return WideUserSGPRCount
	}
	return UserSGPRCount
}

// ImpliedUserSGPRs counts the user SGPRs that are enabled.
func (d *Descriptor) ImpliedUserSGPRs() int {
	count := 0
	for _, run := range d.assignSGPRs(userSGPRs, 0) {
		count += run.Count
	}
	return count
}

// InitialVGPR is where a new wave finds its work-item id in one dimension.
type InitialVGPR struct {
	Dimension, Register, Shift int
}

// InitialVGPRs lists the work-item ids that a new wave is given.
func (d *Descriptor) InitialVGPRs() []InitialVGPR {
	const packedIDBits = 10
	ids := make([]InitialVGPR, min(d.Get(WorkItemID)+1, 3))
	for dim := range ids {
		ids[dim] = InitialVGPR{Dimension: dim, Register: dim}
		if d.Processor.Has(isa.PackedWorkItemIDs) {
			ids[dim] = InitialVGPR{Dimension: dim, Shift: dim * packedIDBits}
		}
	}
	return ids
}
