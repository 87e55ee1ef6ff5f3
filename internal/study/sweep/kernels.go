package sweep

import (
	"context"
	"slices"

	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
	"github.com/wavesim/wavesim/internal/study/table"
)

// maxDescribedKernels bounds those of a program that the text and the page speak of.
const maxDescribedKernels = 12

// A KernelTotal sums one kernel's launches at a point.
type KernelTotal struct {
	Kernel   string `json:"kernel"`
	Launches uint64 `json:"launches"`
	Measures
}

func (s *Study) program(settings []spec.Setting) (hipexec.Program, error) {
	at, err := s.base.With(settings...)
	p := hipexec.ProgramOf(at, s.options)
	p.Threads = 1
	return p, err
}

func (s *Study) measureProgram(ctx context.Context, p *Point) error {
	program, err := s.program(p.Settings)
	if err != nil {
		return err
	}
	totals, err := program.Measure(ctx)
	if err != nil {
		return err
	}
	measures := func(t *hipexec.Total) Measures {
		return Measures{t.Cycles, t.TimeNS, t.WaveInstructions, t.Extrapolated > 0, t.WavesPerCU(), t.WaveCycles, t.Counted.Values(s.options.Counters.Names)}
	}
	p.Measures = measures(&totals.Total)
	for _, k := range totals.Kernels() {
		p.Kernels = append(p.Kernels, KernelTotal{k.Kernel, k.Timed, measures(k)})
	}
	return nil
}

// byKernel returns a result for each kernel at each point, as if the point had only that kernel.
func byKernel(results []result) (rows []result) {
	for _, r := range results {
		for _, k := range r.Result.Kernels {
			rows = append(rows, result{Index: r.Index, Result: Point{Measures: k.Measures, Kernels: []KernelTotal{k}}})
		}
	}
	return rows
}

func (s *Study) kernelColumns() []table.Column[result] {
	return slices.Insert(s.columns(), 1,
		table.Text("kernel", func(r *result) string { return r.Result.Kernels[0].Kernel }),
		table.Count("launches", func(r *result) uint64 { return r.Result.Kernels[0].Launches }))
}

// kernelSentences says which axis matters most to each of the kernels that take longest.
func (s *Study) kernelSentences(results []result) (sentences []string) {
	var names []string
	rows := map[string][]result{}
	for _, r := range byKernel(results) {
		name := r.Result.Kernels[0].Kernel
		if rows[name] = append(rows[name], r); len(rows[name]) == 1 {
			names = append(names, name)
		}
	}
	for _, name := range names[:min(len(names), maxDescribedKernels)] {
		if effects := s.effects(rows[name]); effects != nil {
			sentences = append(sentences, name+": "+effects[0].sentence())
		}
	}
	return sentences
}
