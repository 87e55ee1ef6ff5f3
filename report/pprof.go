package report

import (
	"io"
	"path"

	pprof "github.com/google/pprof/profile"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// WritePprof writes the profile for `go tool pprof`. A stack runs from the
// kernel through the inlined calls to the instruction. The state is a tag, and
// each state is also a sample type.
func (p *Profile) WritePprof(w io.Writer) error {
	total := "samples"
	if p.data.Exact {
		total = "wave_cycles"
	}
	states := p.data.Time.Ranked()
	out := pprofBuilder{functions: map[pprof.Function]*pprof.Function{}, Profile: &pprof.Profile{
		SampleType: []*pprof.ValueType{{Type: total, Unit: "count"}}, DefaultSampleType: total, Comments: p.data.Notes,
	}}
	for _, state := range states {
		out.SampleType = append(out.SampleType, &pprof.ValueType{Type: state.String(), Unit: "count"})
	}
	out.Mapping = []*pprof.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}}
	for _, k := range p.data.Kernels {
		out.DurationNanos += int64(k.Nanoseconds)
		for _, inst := range k.Hottest() {
			location := out.location(k, inst)
			for i, state := range states {
				if time := int64(inst.Time[state]); time > 0 {
					values := make([]int64, len(out.SampleType))
					values[0], values[1+i] = time, time
					out.Sample = append(out.Sample, &pprof.Sample{
						Location: []*pprof.Location{location}, Value: values, Label: map[string][]string{"state": {state.String()}},
					})
				}
			}
		}
	}
	return out.Write(w)
}

type pprofBuilder struct {
	*pprof.Profile
	functions map[pprof.Function]*pprof.Function
}

func (b *pprofBuilder) location(k *profile.Kernel, inst *profile.Instruction) *pprof.Location {
	l := &pprof.Location{ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Address: inst.Offset}
	b.Location = append(b.Location, l)
	l.Line = append(l.Line, b.line(inst.Label(), inst.Stack.Home()))
	var outermost profile.Frame
	for depth, frame := range inst.Stack {
		if outermost = frame; depth < len(inst.Stack)-1 {
			l.Line = append(l.Line, b.line(path.Base(frame.File), frame)) // samples name no inlined function
		}
	}
	l.Line = append(l.Line, b.line(k.ShortName(), outermost))
	return l
}

func (b *pprofBuilder) line(name string, frame profile.Frame) pprof.Line {
	key := pprof.Function{Name: name, Filename: frame.File}
	if b.functions[key] == nil {
		b.functions[key] = &pprof.Function{ID: uint64(len(b.Function) + 1), Name: name, Filename: frame.File}
		b.Function = append(b.Function, b.functions[key])
	}
	return pprof.Line{Function: b.functions[key], Line: int64(frame.Line)}
}
