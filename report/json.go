package report

import (
	"cmp"
	"io"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/roofline"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

type profileJSON struct {
	Version   int      `json:"version"`
	Files     []string `json:"files"`
	Methods   []string `json:"methods"`
	Simulated bool     `json:"simulated"`
	Exact     bool     `json:"exact"`
	tallyJSON
	Findings []findingJSON `json:"findings"`
	Basis    string        `json:"findings_basis"`
	Kernels  []kernelJSON  `json:"kernels"`
	Notes    []string      `json:"notes"`
}

type shareJSON struct {
	Share    float64    `json:"share"`
	Interval [2]float64 `json:"interval"`
}

type tallyJSON struct {
	Samples    uint64 `json:"samples"`
	Issued     uint64 `json:"issued"`
	Stalled    uint64 `json:"stalled"`
	WaveCycles uint64 `json:"wave_cycles,omitempty"`
	shareJSON
	ActiveLanes float64              `json:"active_lanes"`
	States      map[string]stateJSON `json:"states"`
}

type stateJSON struct {
	Samples    uint64 `json:"samples"`
	WaveCycles uint64 `json:"wave_cycles,omitempty"`
	shareJSON
}

type findingJSON struct {
	ID         string           `json:"id"`
	Kernel     string           `json:"kernel"`
	Weight     float64          `json:"weight"`
	Place      string           `json:"place,omitempty"`
	Offset     *uint64          `json:"offset,omitempty"`
	LoadOffset *uint64          `json:"load_offset,omitempty"`
	SpeedUp    float64          `json:"speed_up,omitempty"`
	Evidence   explain.Evidence `json:"evidence"`
	Trial      string           `json:"what_if,omitempty"`
	Headline   string           `json:"headline"`
	Detail     string           `json:"detail"`
	Help       string           `json:"help"`
	Verdict    string           `json:"verdict,omitempty"`
}

type kernelJSON struct {
	Name       string `json:"name"`
	Target     string `json:"target,omitempty"`
	Dispatches int    `json:"dispatches"`
	TimeNS     uint64 `json:"time_ns"`
	tallyJSON
	MeanWaveCount float64             `json:"mean_wave_count"`
	Pipes         map[string]pipeJSON `json:"pipes,omitempty"`
	// Simulation is of the longest dispatch, and Usage of all of them.
	Simulation   *truth.Summary     `json:"simulation,omitempty"`
	Usage        *truth.Counters    `json:"all_dispatches,omitempty"`
	SpeedUps     map[string]float64 `json:"what_if,omitempty"`
	Roofline     *roofline.Roofline `json:"roofline,omitempty"`
	Causes       []causeJSON        `json:"causes"`
	Lines        []lineJSON         `json:"lines"`
	Instructions []instructionJSON  `json:"instructions"`
}

type causeJSON struct {
	Cause explain.Cause `json:"cause"`
	shareJSON
}

type pipeJSON struct {
	Issued  shareJSON `json:"issued"`
	Refused shareJSON `json:"refused"`
}

type lineJSON struct {
	File      string  `json:"file"`
	Line      int     `json:"line"`
	SelfShare float64 `json:"self_share"`
	tallyJSON
}

type placeJSON struct {
	Offset      *uint64 `json:"offset,omitempty"`
	Instruction string  `json:"instruction"`
	Source      string  `json:"source,omitempty"`
}

type instructionJSON struct {
	placeJSON
	Executed uint64 `json:"executed,omitempty"`
	truth.Waste
	tallyJSON
	WaitsFor []blameJSON `json:"waits_for,omitempty"`
}

type blameJSON struct {
	placeJSON
	WaveCycles uint64 `json:"wave_cycles,omitempty"`
}

// WriteJSON writes the whole profile for scripts. Kernels, lines and
// instructions come hottest first.
func (p *Profile) WriteJSON(w io.Writer) error {
	data := p.data
	out := profileJSON{
		Version: versions.Report, Files: append([]string{}, data.Files...), Simulated: data.Simulated, Exact: data.Exact,
		tallyJSON: p.tallyJSON(&data.Tally, &data.Tally),
		Findings:  []findingJSON{}, Basis: explain.Basis(data), Kernels: []kernelJSON{}, Notes: append([]string{}, data.Notes...),
	}
	for _, method := range data.Methods {
		out.Methods = append(out.Methods, method.String())
	}
	for _, f := range explain.Findings(data) {
		finding := findingJSON{
			ID: f.ID, Kernel: f.Kernel.Name, Weight: f.Weight, Place: f.Line.Short(), SpeedUp: f.SpeedUp, Evidence: f.Evidence,
			Trial: f.Trial, Headline: f.Headline, Detail: f.Detail, Help: f.Help, Verdict: f.Verdict,
		}
		if f.At != nil {
			finding.Place, finding.Offset = cmp.Or(finding.Place, explain.Place(f.At)), placeOf(f.At).Offset
		}
		if f.Load != nil {
			finding.LoadOffset = placeOf(f.Load).Offset
		}
		out.Findings = append(out.Findings, finding)
	}
	for _, k := range data.Kernels {
		out.Kernels = append(out.Kernels, p.kernelJSON(k))
	}
	return output.JSON(w, out)
}

func (p *Profile) kernelJSON(k *profile.Kernel) kernelJSON {
	out := kernelJSON{
		Name: k.Name, Target: k.Agent.Target, Dispatches: k.Dispatches, TimeNS: k.Nanoseconds,
		tallyJSON: p.tallyJSON(&k.Tally, &p.data.Tally), MeanWaveCount: k.Occupancy.Mean(),
		Pipes: map[string]pipeJSON{}, Simulation: k.Simulation, SpeedUps: k.SpeedUps, Lines: []lineJSON{},
	}
	if k.Simulation != nil {
		out.Usage = &k.Usage
	}
	for _, portion := range explain.Causes(k) {
		out.Causes = append(out.Causes, causeJSON{portion.Cause, shareOf(p.data.Estimate(portion.Time, k.Time.Total()))})
	}
	out.Roofline = roofline.Of(k)
	for pipe := range record.Pipe(record.NumPipes) {
		if issued, refused := k.Pipes.Issued[pipe], k.Pipes.Refused[pipe]; issued+refused > 0 {
			out.Pipes[pipe.String()] = pipeJSON{
				shareOf(profile.Wilson(issued, k.Pipes.Samples)), shareOf(profile.Wilson(refused, k.Pipes.Samples)),
			}
		}
	}
	for _, line := range k.Lines {
		self := profile.Ratio(line.Self.Total(), k.Time.Total())
		out.Lines = append(out.Lines, lineJSON{line.File, line.Line, self, p.tallyJSON(&line.Tally, &k.Tally)})
	}
	for _, inst := range k.Hottest() {
		row := instructionJSON{placeJSON: placeOf(inst), Executed: inst.Executed, Waste: inst.Waste, tallyJSON: p.tallyJSON(&inst.Tally, &k.Tally)}
		for _, blame := range inst.WaitsFor {
			row.WaitsFor = append(row.WaitsFor, blameJSON{placeOf(blame.On), blame.Cycles})
		}
		out.Instructions = append(out.Instructions, row)
	}
	return out
}

func placeOf(inst *profile.Instruction) placeJSON {
	place := placeJSON{Instruction: inst.Text, Source: inst.Stack.String()}
	if inst.HasOffset {
		place.Offset = &inst.Offset
	}
	return place
}

func shareOf(e profile.Estimate) shareJSON { return shareJSON{e.Share, [2]float64{e.Low, e.High}} }

// tallyJSON gives t's share of whole, and each state's share of t.
func (p *Profile) tallyJSON(t, whole *profile.Tally) tallyJSON {
	cycles := func(time uint64) uint64 {
		if p.data.Exact {
			return time
		}
		return 0
	}
	samples, issued := t.Samples.Total(), t.Samples[profile.Issued]
	out := tallyJSON{
		Samples: samples, Issued: issued, Stalled: samples - issued - t.Samples[profile.Unknown],
		WaveCycles: cycles(t.Time.Total()), shareJSON: shareOf(p.data.Estimate(t.Time.Total(), whole.Time.Total())),
		ActiveLanes: t.MeanLanes(), States: map[string]stateJSON{},
	}
	for _, s := range profile.States {
		if t.Time[s]+t.Samples[s] > 0 {
			out.States[s.String()] = stateJSON{t.Samples[s], cycles(t.Time[s]), shareOf(p.data.Estimate(t.Time[s], t.Time.Total()))}
		}
	}
	return out
}
