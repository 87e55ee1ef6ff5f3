// Package explain puts a profile into words: what each stall reason means, and
// which findings matter most.
package explain

import (
	"image/color"

	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/sampler/record"
)

// Meaning is how every report presents one state.
type Meaning struct {
	Short  string // for narrow columns
	Gist   string // completes "the wave is"
	Help   string // what usually helps
	Colour color.NRGBA
}

// The colours are Okabe and Ito's eight for colour-blind readers, with two of
// Paul Tol's and a grey for the states that hardly ever occur. Their black is lightened for the dark theme.
var meanings = [profile.NumStates]Meaning{
	profile.Issued: {"ISSUED", "issuing an instruction",
		"This is useful work. Only running fewer instructions shortens it.", rgb(0x009e73)},
	profile.Waitcnt: {"WAITCNT", "waiting for memory or LDS",
		"Start loads well before their first use, and keep more waves resident to fill the wait.", rgb(0x0072b2)},
	profile.NotChosen: {"NOT_WIN", "ready, but its pipe is taken",
		"The pipe is the limit, so more waves will not help: give it fewer or cheaper instructions.", rgb(0xe69f00)},
	profile.Refused: {"EX_STALL", "chosen, but its pipe is full",
		"Send the pipe fewer, wider requests, and avoid scattered addresses and LDS bank conflicts.", rgb(0xd55e00)},
	profile.BarrierWait: {"BARRIER", "waiting for its workgroup",
		"Give the waves of a workgroup equal work, do more between barriers, or use smaller workgroups.", rgb(0xcc79a7)},
	profile.Dependency: {"ALU_DEP", "waiting for an earlier result",
		"Unroll, so that independent work lies between a result and its use, or keep more waves resident.", rgb(0x56b4e9)},
	profile.NoInstruction: {"NO_INSTR", "fetching its next instruction",
		"Unroll short loops to take fewer branches, shrink code that overflows the instruction cache, " +
			"and give short-lived waves more to do.", rgb(0xf0e442)},
	profile.Internal: {"INTERNAL", "in s_nop or a like filler",
		"The compiler pads hazards with these. Independent instructions nearby let it drop them.", rgb(0x6e6259)},
	profile.Sleep: {"SLEEP", "asleep in s_sleep",
		"The kernel asked for this, usually while polling. Shorten what it polls for.", rgb(0x882255)},
	profile.OtherWait: {"OTHER", "held by something else",
		"A common cause is a page fault being retried (XNACK). Put the data on the GPU first.", rgb(0x332288)},
	profile.Unknown: {"UNKNOWN", "in a state that was not recorded",
		"Sample with the stochastic method to get reasons.", rgb(0x999999)},
}

// State returns what a state means.
func State(s profile.State) Meaning { return meanings[s] }

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

var pipeNames = [record.NumPipes]string{
	record.PipeVALU:          "vector ALU",
	record.PipeMatrix:        "matrix",
	record.PipeLDS:           "LDS",
	record.PipeLDSDirect:     "LDS direct",
	record.PipeScalar:        "scalar",
	record.PipeTex:           "buffer/texture",
	record.PipeFlat:          "flat/global",
	record.PipeExport:        "export",
	record.PipeMisc:          "branch/barrier",
	record.PipeBranchMessage: "branch/message",
}
