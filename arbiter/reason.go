package arbiter

import "github.com/wavesim/wavesim/sampler/record"

// Class groups instructions that arbitrate and report alike.
type Class uint8

// The classes. Those from Internal on need no pipe and never issue.
const (
	Vector Class = iota
	DualVector
	Matrix
	Scalar
	LDS
	Flat
	Global // scratch too
	Buffer
	Branch // conditional or not
	Jump
	Message
	Barrier
	Wakeup
	Internal
	Sleep
	Clause
	Wait
	BarrierWait // the second half of a split barrier, whose first is a Barrier
	numClasses  = iota
)

// Issues reports whether instructions of the class compete for a pipe.
func (c Class) Issues() bool { return c < Internal }

// Cause is why a wave did not issue in a slot.
type Cause uint8

// The causes.
const (
	Fetching    Cause = iota // its instruction has not arrived
	Operand                  // an operand is not ready, or a wait counter is full
	Executing                // it runs an instruction that needs no pipe
	AtBarrier                // the rest of its workgroup has not arrived
	Lost                     // it competed and was not chosen
	PipeRefused              // it was chosen and the pipe could not take it
	NumCauses   = iota
)

// Profile says how one class of instruction shows in samples.
type Profile struct {
	Type    record.InstructionType // a taken branch's type replaces this one
	Pipe    record.Pipe
	Reasons [NumCauses]record.StallReason
}

// CompetesWithoutOperands reports whether a wave whose operand is late still
// competes for the pipe, and is held. The hardware has no reason for that wait.
func (p *Profile) CompetesWithoutOperands() bool {
	return p.Reasons[Operand] == record.ReasonArbiterNotWin
}

// Profile returns how the generation reports a class.
func (g Generation) Profile(c Class) *Profile { return &profiles[g][c] }

const (
	ni  = record.ReasonNoInstruction
	dep = record.ReasonALUDependency
	wc  = record.ReasonWaitcnt
	in  = record.ReasonInternalInstruction
	bar = record.ReasonBarrierWait
	nw  = record.ReasonArbiterNotWin
	ex  = record.ReasonArbiterWinExStall
	ow  = record.ReasonOtherWait
	sl  = record.ReasonSleepWait
)

type reasons = [NumCauses]record.StallReason

var (
	interlocked = reasons{Fetching: ni, Operand: dep, Lost: nw, PipeRefused: ex}
	unlocked    = reasons{Fetching: ni, Operand: nw, Lost: nw, PipeRefused: ex}
	jump        = reasons{Fetching: ni, Operand: ni, Lost: ni}
	message     = reasons{Fetching: ni, Operand: dep, Lost: dep}
	barrier     = reasons{Fetching: ni, AtBarrier: bar, Lost: nw}
)

// profiles is the one place where a delay gets its name.
var profiles = [...][numClasses]Profile{
	GFX9: {
		Vector:   {record.TypeVALU, record.PipeVALU, unlocked},
		Matrix:   {record.TypeMatrix, record.PipeMatrix, unlocked},
		Scalar:   {record.TypeScalar, record.PipeScalar, interlocked},
		LDS:      {record.TypeLDS, record.PipeLDS, interlocked},
		Flat:     {record.TypeFlat, record.PipeFlat, interlocked},
		Global:   {record.TypeFlat, record.PipeFlat, interlocked},
		Buffer:   {record.TypeTex, record.PipeTex, interlocked},
		Branch:   {record.TypeBranchNotTaken, record.PipeMisc, interlocked},
		Jump:     {record.TypeJump, record.PipeMisc, jump},
		Message:  {record.TypeMessage, record.PipeMisc, message},
		Barrier:  {record.TypeBarrier, record.PipeMisc, barrier},
		Wakeup:   {record.TypeOther, record.PipeMisc, interlocked},
		Internal: {Reasons: reasons{Fetching: ni, Executing: in}},
		Sleep:    {Reasons: reasons{Fetching: ni, Executing: in}},
		Wait:     {Reasons: reasons{Fetching: ni, Executing: wc}},
	},
	GFX11: {
		Vector:      {record.TypeVALU, record.PipeVALU, interlocked},
		DualVector:  {record.TypeDualVALU, record.PipeVALU, interlocked},
		Matrix:      {record.TypeMatrix, record.PipeVALU, unlocked},
		Scalar:      {record.TypeScalar, record.PipeScalar, interlocked},
		LDS:         {record.TypeLDS, record.PipeLDS, interlocked},
		Flat:        {record.TypeFlat, record.PipeFlat, interlocked},
		Global:      {record.TypeTex, record.PipeTex, interlocked},
		Buffer:      {record.TypeTex, record.PipeTex, interlocked},
		Branch:      {record.TypeBranchNotTaken, record.PipeBranchMessage, interlocked},
		Jump:        {record.TypeJump, record.PipeBranchMessage, jump},
		Message:     {record.TypeMessage, record.PipeBranchMessage, message},
		Barrier:     {record.TypeBarrier, record.PipeBranchMessage, barrier},
		Wakeup:      {record.TypeNoInst, record.PipeBranchMessage, interlocked},
		Internal:    {Reasons: reasons{Fetching: ni, Executing: in}},
		Sleep:       {Reasons: reasons{Fetching: ni, Executing: sl}},
		Clause:      {Reasons: reasons{Fetching: ow, Executing: in}},
		Wait:        {Reasons: reasons{Fetching: ni, Executing: wc}},
		BarrierWait: {Reasons: reasons{Fetching: ni, Executing: in, AtBarrier: bar}},
	},
}
