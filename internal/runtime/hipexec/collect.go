package hipexec

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/snapshot"
	"github.com/wavesim/wavesim/internal/launch/timeline"
	"github.com/wavesim/wavesim/sampler/record"
)

// A Process is the record of one process of the program.
type Process struct {
	// Launches counts all of them, and Total those that were timed.
	Launches, Samples uint64
	// ThriftyFrom, unless 0, is the launch from which the program counted as long, and Untimed counts those left untimed for that.
	ThriftyFrom, Untimed uint64
	Total
	Paths []string
}

func (o Output) create(on *chip.Chip, s Settings) (*launch.Files, *record.Capture, error) {
	c := &record.Capture{Method: s.Sampling.Method, Fields: s.Sampling.Method.Fields(), Simulated: true}
	sampled := c
	if s.Mode == gpu.Functional {
		sampled = nil
	}
	files, err := launch.CreateFiles(o.Dir, o.Prefix, on.Name, o.Formats, sampled)
	if err != nil || sampled == nil {
		return files, c, err
	}
	if err := files.Count(s.Counters, on.Target); err != nil {
		files.Abort()
		return nil, nil, err
	}
	return files, c, nil
}

// check finds a folder that cannot be written before the program has run.
func (o Output) check(program string, on *chip.Chip, s Settings) error {
	named, err := o.expanded(program, 0)
	if other, _ := o.expanded(program, 1); err != nil || filepath.Dir(filepath.Join(named.Dir, named.Prefix)) != filepath.Dir(filepath.Join(other.Dir, other.Prefix)) {
		return err // the folder is not known before the process is
	}
	files, _, err := named.create(on, s)
	if err != nil {
		return err
	}
	defer files.Abort()
	if s.Timeline != "" {
		_, err = files.Reserve(s.Timeline)
	}
	return err
}

// collect writes a capture for each journal in folder, and adds its launches to all. Those after the first get a number.
func (o Output) collect(folder string, on *chip.Chip, s Settings, all *Totals) (processes []Process, err error) {
	paths, err := journals(folder)
	for i, journal := range paths {
		own, settings, p := o, s, Process{}
		if number, extension := "_"+strconv.Itoa(i+1), filepath.Ext(s.Timeline); i > 0 {
			if own.Prefix += number; s.Timeline != "" {
				settings.Timeline = strings.TrimSuffix(s.Timeline, extension) + number + extension
			}
		}
		if err := own.write(&p, journal, on, settings, all); err != nil {
			return processes, err
		}
		processes = append(processes, p)
	}
	return processes, err
}

func (o Output) write(p *Process, journal string, on *chip.Chip, s Settings, all *Totals) error {
	files, c, err := o.create(on, s)
	if err != nil {
		return err
	}
	defer files.Abort()
	trace := io.Discard // errors of a file stay in it until Close
	if s.Timeline != "" {
		if trace, err = files.Reserve(s.Timeline); err != nil {
			return err
		}
	}
	fmt.Fprint(trace, timeline.Head)
	prefix, markers := filepath.Join(o.Dir, o.Prefix), markerTrace{files: files}
	err = replay(journal, c, func(e *entry) error {
		p.Launches, p.Samples = max(p.Launches, e.Launches), p.Samples+uint64(len(e.Samples))
		if e.Thrifty {
			p.ThriftyFrom = cmp.Or(p.ThriftyFrom, e.Launches)
		}
		if e.Untimed {
			p.Untimed++
		}
		if e.Summary != nil {
			p.add(e.Summary)
			all.add(e)
			fmt.Fprintf(trace, "%s", e.Timeline)
			if err := files.AddDispatch(e.Summary, e.Truth); err != nil {
				return err
			}
		}
		switch {
		case e.Marker != nil:
			return markers.add(e.Marker)
		case e.Saved != "":
			return copyInto(files, fmt.Sprintf("%s_%d%s", prefix, e.Launches, snapshot.Extension), e.Saved)
		case len(e.Samples) > 0:
			return files.Write(e.Samples)
		}
		return nil
	})
	if fmt.Fprint(trace, timeline.Tail); err == nil {
		p.Paths, err = files.Close()
	}
	return err
}

func copyInto(files *launch.Files, path, source string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := files.Reserve(path)
	if err == nil {
		_, err = io.Copy(to, from)
	}
	return err
}
