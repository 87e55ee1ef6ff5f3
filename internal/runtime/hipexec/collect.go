package hipexec

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/snapshot"
	"github.com/wavesim/wavesim/sampler/record"
)

// A Process is the record of one process of the program.
type Process struct {
	// Launches counts all of them, and Total those that were timed.
	Launches, Samples uint64
	Total
	Paths []string
}

func (o Output) create(chipName string, s Settings) (*launch.Files, *record.Capture, error) {
	c := &record.Capture{Method: s.Sampling.Method, Fields: s.Sampling.Method.Fields(), Simulated: true}
	sampled := c
	if s.Mode == gpu.Functional {
		sampled = nil
	}
	files, err := launch.CreateFiles(o.Dir, o.Prefix, chipName, o.Formats, sampled)
	return files, c, err
}

// check finds a folder that cannot be written before the program has run.
func (o Output) check(program string, s Settings) error {
	named, err := o.expanded(program, 0)
	if other, _ := o.expanded(program, 1); err != nil || filepath.Dir(filepath.Join(named.Dir, named.Prefix)) != filepath.Dir(filepath.Join(other.Dir, other.Prefix)) {
		return err // the folder is not known before the process is
	}
	files, _, err := named.create("", s)
	if err == nil {
		files.Abort()
	}
	return err
}

// collect writes a capture for each journal in folder. Those after the first get a number.
func (o Output) collect(folder, chipName string, s Settings) (processes []Process, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if filepath.Ext(e.Name()) != journalExtension {
			continue
		}
		own, p := o, Process{}
		if len(processes) > 0 {
			own.Prefix += "_" + strconv.Itoa(len(processes)+1)
		}
		if err := own.write(&p, filepath.Join(folder, e.Name()), chipName, s); err != nil {
			return processes, err
		}
		processes = append(processes, p)
	}
	return processes, nil
}

func (o Output) write(p *Process, journal, chipName string, s Settings) error {
	files, c, err := o.create(chipName, s)
	if err != nil {
		return err
	}
	defer files.Abort()
	prefix, markers := filepath.Join(o.Dir, o.Prefix), markerTrace{files: files}
	err = replay(journal, c, func(e *entry) error {
		p.Launches, p.Samples = max(p.Launches, e.Launches), p.Samples+uint64(len(e.Samples))
		if e.Summary != nil {
			p.add(e.Summary)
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
	if err == nil {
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
