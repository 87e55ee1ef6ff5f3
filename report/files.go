package report

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wavesim/wavesim/internal/gpu/peaks"
	"github.com/wavesim/wavesim/internal/report/listing"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/ranking"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Files makes one profile of capture files of any format, or of folders of them. Of a run that is
// given in several formats it reads one. A simulated run's truth file, if it
// lies beside the samples, makes the shares exact, and its what-if file ranks the findings.
// Tables of counters, among the files or beside them, give a real capture its roofline.
func Files(ctx context.Context, paths []string, options Options) (*Profile, error) {
	captures, tables, err := findFiles(paths)
	if err != nil {
		return nil, err
	}
	collector := profile.Collector{Peaks: peaks.OfAgent}
	var exactPrefixes []string
	var code listing.Finder
	var folders []fs.FS
	for _, run := range capture.Runs(captures) {
		path := run[0]
		var stream *profile.Stream
		var simulated bool
		err := capture.Stream(ctx, path, func(c *record.Capture) []record.Writer {
			stream, simulated = collector.Open(c, path), c.Simulated
			collector.AddCounters(c, path)
			return []record.Writer{stream}
		})
		if err != nil {
			return nil, err
		}
		if simulated && !options.SamplesOnly {
			if err := addTruth(stream, capture.Prefix(path)+truth.Suffix); err != nil {
				collector.Note("Shares come from the samples alone: " + err.Error() + ".")
			}
		}
		if stream.HasTruth() {
			exactPrefixes = append(exactPrefixes, filepath.Clean(capture.Prefix(path)))
		}
		if err := code.AddDump(capture.Prefix(path)); err != nil {
			collector.Note("Waits may not be traced to their loads: " + err.Error() + ".")
		}
		folders = append(folders, os.DirFS(filepath.Dir(path)))
	}
	if err := addCounters(&collector, tables, exactPrefixes); err != nil {
		return nil, err
	}
	p, err := finish(&collector, options, folders, &code)
	if err == nil && len(p.data.Kernels) == 0 {
		if len(captures) == 0 {
			return nil, fmt.Errorf("%s holds no value of a counter", paths[0])
		}
		return nil, fmt.Errorf("%s holds no samples; sample at a shorter interval", paths[0])
	}
	if err == nil {
		p.noteMissingSource()
		p.addWhatIfFiles(captures)
	}
	return p, err
}

func (p *Profile) addWhatIfFiles(paths []string) {
	for _, run := range capture.Runs(paths) {
		path := capture.Prefix(run[0]) + ranking.Suffix
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) || !p.data.Exact {
			continue
		}
		if err = cmp.Or(err, p.AddWhatIf(bytes.NewReader(data))); err != nil {
			p.data.Notes = append(p.data.Notes, fmt.Sprintf("The findings do not use %s: %v.", path, err))
		}
	}
}

func (p *Profile) noteMissingSource() {
	if lines := p.data.Kernels[0].Lines; len(lines) > 0 && p.sources.Lines(lines[0].File) == nil {
		p.data.Notes = append(p.data.Notes, lines[0].File+" was not found; wavesim report --source FOLDER says where to look.")
	}
}

func addTruth(stream *profile.Stream, path string) error {
	exact, err := truth.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := stream.SetTruth(exact); err != nil {
		return fmt.Errorf("%s describes another run (%w)", path, err)
	}
	return nil
}
