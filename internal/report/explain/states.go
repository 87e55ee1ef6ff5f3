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
	Colour color.NRGBA
}

// The colours are Okabe and Ito's eight for colour-blind readers, with two of
// Paul Tol's and a grey for the states that hardly ever occur. Their black is lightened for the dark theme.
var meanings = [profile.NumStates]Meaning{
	profile.Issued:        {"ISSUED", "issuing an instruction", rgb(0x009e73)},
	profile.Waitcnt:       {"WAITCNT", "waiting for memory or LDS", rgb(0x0072b2)},
	profile.NotChosen:     {"NOT_WIN", "ready, but its pipe is taken", rgb(0xe69f00)},
	profile.Refused:       {"EX_STALL", "chosen, but its pipe is full", rgb(0xd55e00)},
	profile.BarrierWait:   {"BARRIER", "waiting for its workgroup", rgb(0xcc79a7)},
	profile.Dependency:    {"ALU_DEP", "waiting for an earlier result", rgb(0x56b4e9)},
	profile.NoInstruction: {"NO_INSTR", "fetching its next instruction", rgb(0xf0e442)},
	profile.Internal:      {"INTERNAL", "in s_nop or a like filler", rgb(0x6e6259)},
	profile.Sleep:         {"SLEEP", "asleep in s_sleep", rgb(0x882255)},
	profile.OtherWait:     {"OTHER", "held by something else", rgb(0x332288)},
	profile.Unknown:       {"UNKNOWN", "in a state that was not recorded", rgb(0x999999)},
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
