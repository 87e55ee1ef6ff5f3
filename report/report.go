// Package report turns PC samples, real or simulated, into a profile that says
// where waves stall and why, and writes it as text, JSON, plots, a page or pprof.
package report

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/report/listing"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/ranking"
	"github.com/wavesim/wavesim/internal/report/source"
	"github.com/wavesim/wavesim/internal/report/text"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// DefaultRows is how many rows a ranking has in text.
const DefaultRows = 10

// Options choose what a profile covers and where it finds the kernels' files.
// The zero value is ready to use.
type Options struct {
	// Kernel keeps the kernels of this name, or else those whose name holds it.
	Kernel string
	// Sources are searched for source files and code objects before the recorded paths are.
	Sources []fs.FS
	// Rows limits each ranking in text. 0 means DefaultRows.
	Rows int
	// SamplesOnly makes Files ignore truth files, and so shows what hardware would.
	SamplesOnly bool
}

// Profile says where the waves of one or more captures spent their time. It
// is not safe for concurrent use.
type Profile struct {
	data     *profile.Profile
	sources  *source.Finder
	rows     int
	rankings []*ranking.Ranking
}

// Builder makes the profile of one capture as its samples arrive. It is a
// record.Writer, and its memory does not grow with the number of samples.
type Builder struct {
	collector profile.Collector
	stream    *profile.Stream
}

// NewBuilder starts a profile. The capture's tables may grow until Finish.
func NewBuilder(capture *record.Capture) *Builder {
	b := new(Builder)
	b.stream = b.collector.Open(capture, "")
	return b
}

// Write counts a batch of samples.
func (b *Builder) Write(batch []record.Sample) error { return b.stream.Write(batch) }

// Finish returns the profile, after which the Builder must not be used. With
// the run's truth, which may be nil, shares are exact.
func (b *Builder) Finish(exact *truth.File, options Options) (*Profile, error) {
	if exact != nil {
		if err := b.stream.SetTruth(exact); err != nil {
			return nil, fmt.Errorf("the truth describes another run: %w", err)
		}
	}
	return finish(&b.collector, options, nil, new(listing.Finder))
}

// finish looks for source files in the working directory and in folders, if
// they are not where they were compiled.
func finish(collector *profile.Collector, options Options, folders []fs.FS, code *listing.Finder) (*Profile, error) {
	data := collector.Finish()
	if options.Kernel != "" {
		if err := data.Keep(options.Kernel); err != nil {
			return nil, err
		}
	}
	if !data.Exact {
		code.Folders = slices.Concat(options.Sources, folders)
		addCode(data, code)
	}
	return &Profile{
		data:    data,
		sources: source.NewFinder(slices.Concat(options.Sources, demoSources(data)), append(folders, os.DirFS("."))),
		rows:    cmp.Or(max(options.Rows, 0), DefaultRows),
	}, nil
}

// demoSources returns the built-in kernels' source if the profile is of one of them, and not of a namesake.
func demoSources(data *profile.Profile) []fs.FS {
	for _, k := range data.Kernels {
		if fixture, err := fixtures.Lookup(k.Name); err == nil {
			if object, err := fixture.Object(k.Agent.Target); err == nil && strings.HasSuffix(k.CodeObject, fmt.Sprint("&size=", len(object))) {
				return []fs.FS{fixtures.Sources()}
			}
		}
	}
	return nil
}

// addCode does for real samples what the truth does for simulated ones: it
// fills in the instructions between the sampled ones, and blames the waits.
func addCode(data *profile.Profile, code *listing.Finder) {
	const listed = 3
	var problems []string
	for _, k := range data.Kernels {
		if err := code.Complete(k); err != nil && len(problems) < listed {
			problems = append(problems, fmt.Sprintf("The waits of %s are not traced to their loads: %v.", k.ShortName(), err))
		}
	}
	data.Notes = append(data.Notes, problems...)
}

// AddWhatIf ranks the findings by the results of what-if runs, given as the file PREFIX_what_if.json.
// It refuses those of another run, and needs a profile whose shares are exact.
func (p *Profile) AddWhatIf(file io.Reader) error {
	r, err := ranking.Read(file)
	if err != nil {
		return err
	}
	if r, err = r.AddTo(p.data); err == nil {
		p.rankings = append(p.rankings, r)
	}
	return err
}

// WriteText writes the profile for a terminal 100 columns wide, and after it the results of any what-if runs.
func (p *Profile) WriteText(w io.Writer) error {
	err := text.WriteProfile(w, p.data, p.sources, p.rows)
	for _, r := range p.rankings {
		if err == nil {
			err = r.WriteText(w)
		}
	}
	return err
}
