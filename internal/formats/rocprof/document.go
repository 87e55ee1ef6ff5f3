package rocprof

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// Places in a results file.
const (
	toolKey      = "rocprofiler-sdk-tool"
	processPath  = "/" + toolKey + "/*"
	dispatchPath = processPath + "/buffer_records/kernel_dispatch"
	samplesPath  = processPath + "/buffer_records/pc_sample_"
)

// keptKeys are the parts of a process that are read whole.
var keptKeys = []string{"metadata", "agents", "strings", "code_objects", "kernel_symbols", "host_functions"}

// A document walks a results file. It collects the tables, passes over other
// traces item by item, and stops at each sample.
type document struct {
	*scanner
	open       []container
	kept       map[string]json.RawMessage
	dispatches []record.Dispatch
	counters   collected

	processes     int
	sawDispatches bool
	method        record.Method
	samples       int64 // so far
}

type container struct {
	path    string // keys joined by slashes, with * for an array's item
	closer  byte
	started bool
	samples bool // the items are samples
}

func newDocument(source io.Reader) (*document, error) {
	d := &document{scanner: newScanner(source), kept: map[string]json.RawMessage{}}
	return d, d.enter("", '{')
}

// hasTables reports whether all that describes the samples has been read.
func (d *document) hasTables() bool { return len(d.kept) == len(keptKeys) && d.sawDispatches }

// nextSample moves to the start of the next sample, or to the end of the file.
func (d *document) nextSample() (bool, error) {
	for len(d.open) > 0 {
		inside := &d.open[len(d.open)-1]
		more, err := d.more(inside.closer, !inside.started)
		inside.started = true
		switch {
		case err != nil:
		case !more:
			d.open = d.open[:len(d.open)-1]
		case inside.samples:
			d.samples++
			return true, nil
		default:
			err = d.readItem(*inside)
		}
		if err != nil {
			return false, d.explain(err)
		}
	}
	if d.processes == 0 {
		return false, fmt.Errorf("not a rocprofv3 results file: it has no process under %q", toolKey)
	}
	return false, d.finish()
}

// explain adds how far the samples got to the error of a truncated file.
func (d *document) explain(err error) error {
	if errors.Is(err, errTruncated) && d.samples > 0 {
		return fmt.Errorf("%w, having reached sample %d", err, d.samples)
	}
	return err
}

func (d *document) readItem(inside container) error {
	key := "*"
	if inside.closer == '}' {
		if err := decodeNext(d.scanner, &key); err != nil {
			return err
		}
		if err := d.expect(':'); err != nil {
			return err
		}
	}
	first, err := d.peek()
	if err != nil {
		return err
	}
	switch path := inside.path + "/" + key; {
	case path == processPath:
		if d.processes++; d.processes > 1 {
			return errors.New("the file holds several processes, whose ids overlap; give one file for each, as rocprofv3 writes them")
		}
		return d.enter(path, '{')
	case inside.path == processPath && slices.Contains(keptKeys, key):
		var value json.RawMessage
		err := decodeNext(d.scanner, &value)
		d.kept[key] = value
		return err
	case inside.path == dispatchPath:
		var dispatch dispatchJSON
		err := decodeNext(d.scanner, &dispatch)
		d.dispatches = append(d.dispatches, dispatch.toRecord())
		return err
	case inside.path == countersPath:
		return d.counters.readCounter(d.scanner)
	case inside.path == collectionPath:
		return d.counters.readCollection(d.scanner)
	case path == dispatchPath:
		d.sawDispatches = true
		return d.enter(path, '[')
	case path == samplesPath+record.Stochastic.String():
		return d.enterSamples(path, record.Stochastic)
	case path == samplesPath+record.HostTrap.String():
		return d.enterSamples(path, record.HostTrap)
	case (first == '{' || first == '[') && strings.Count(path, "/") <= strings.Count(dispatchPath, "/"):
		return d.enter(path, first)
	}
	return decodeNext(d.scanner, new(json.RawMessage))
}

func (d *document) enter(path string, opener byte) error {
	closer := byte('}')
	if opener == '[' {
		closer = ']'
	}
	d.open = append(d.open, container{path: path, closer: closer})
	return d.expect(opener)
}

func (d *document) enterSamples(path string, method record.Method) error {
	if err := d.enter(path, '['); err != nil {
		return err
	}
	if first, err := d.peek(); err != nil || first == ']' {
		return err
	}
	if d.samples > 0 {
		return errors.New("the file holds samples of two methods; a run of rocprofv3 has one")
	}
	d.method, d.open[len(d.open)-1].samples = method, true
	return nil
}

// readSample reads the sample at hand. If it lacks the expected layout, which
// may be nil, its own takes that one's place in the result.
func (d *document) readSample(expected *layout, s *record.Sample) (*layout, error) {
	if _, err := d.peek(); err == nil && expected != nil {
		n := expected.match(d.rest, s)
		if n == 0 && len(d.rest) < scanBufferBytes/2 && d.fill() {
			n = expected.match(d.rest, s)
		}
		if n > 0 {
			d.rest = d.rest[n:]
			return expected, nil
		}
	}
	text, err := d.peekValue()
	if err != nil {
		return nil, d.explain(err)
	}
	learned, err := learnLayout(text, s)
	if err != nil {
		return nil, fmt.Errorf("sample %d, %w", d.samples, d.locate(err))
	}
	d.rest = d.rest[len(text):]
	return learned, nil
}
