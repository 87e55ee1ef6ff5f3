package rocprof

import (
	"fmt"
	"io"

	"github.com/wavesim/wavesim/sampler/record"
)

// occasionalFields are those that only some samples of a file may have, as when it has two kinds of GPU.
const occasionalFields = record.FieldLockError | record.FieldMemoryCounters

type jsonReader struct {
	file    *textFile
	doc     *document
	capture *record.Capture
	layout  *layout
	next    record.Sample // read ahead, because the first one tells which fields there are
	hasNext bool
}

func newJSONReader(file *textFile) (record.Reader, error) {
	r := &jsonReader{file: file}
	if err := r.start(); err != nil {
		return nil, err
	}
	tables := r.doc
	if r.hasNext && !tables.hasTables() {
		if err := r.readTablesAndRestart(); err != nil {
			return nil, err
		}
	}
	var err error
	if r.capture, err = tables.capture(); err != nil {
		r.Close()
		return nil, err
	}
	r.capture.Fields = r.capture.Method.Fields()
	if r.hasNext {
		r.capture.Fields = r.layout.fields
	}
	return r, nil
}

func (r *jsonReader) start() (err error) {
	if r.doc, err = newDocument(r.file); err != nil {
		return err
	}
	return r.readAhead()
}

// readTablesAndRestart serves a file whose keys were reordered, so that the
// samples stand before their tables.
func (r *jsonReader) readTablesAndRestart() error {
	for r.hasNext {
		if err := r.readAhead(); err != nil {
			return err
		}
	}
	file, err := openText(r.file.path)
	if err != nil {
		return fmt.Errorf("the samples stand before their tables, so the file must be read twice: %w", err)
	}
	r.file.Close()
	r.file = file
	if err := r.start(); err != nil {
		file.Close()
		return err
	}
	return nil
}

func (r *jsonReader) readAhead() (err error) {
	if r.hasNext, err = r.doc.nextSample(); err != nil || !r.hasNext {
		return err
	}
	previous := r.layout
	if r.layout, err = r.doc.readSample(previous, &r.next); err != nil {
		return err
	}
	if previous != nil && (previous.fields^r.layout.fields)&^occasionalFields != 0 {
		return fmt.Errorf("sample %d, before byte %d, does not have the keys of the samples before it", r.doc.samples, r.doc.offset())
	}
	return nil
}

func (r *jsonReader) Capture() *record.Capture { return r.capture }

func (r *jsonReader) Close() error { return r.file.Close() }

func (r *jsonReader) Read(batch []record.Sample) (int, error) {
	if !r.hasNext {
		return 0, io.EOF
	}
	n := 0
	for ; n < len(batch) && r.hasNext; n++ {
		if known := len(r.capture.Instructions); int(r.next.Instruction) >= known {
			return 0, fmt.Errorf("%s: sample %d: inst_index is %d, but pc_sample_instructions has %d entries",
				r.file.path, r.doc.samples, r.next.Instruction, known)
		}
		batch[n] = r.next
		r.capture.Fields |= r.layout.fields
		if err := r.readAhead(); err != nil {
			return 0, fmt.Errorf("%s: %w", r.file.path, err)
		}
	}
	return n, nil
}
