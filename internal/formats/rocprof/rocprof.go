// Package rocprof reads and writes the PC-sampling files of rocprofv3: the
// results JSON, and the sample CSV with its kernel trace and agent list.
// Samples are streamed, so memory does not grow with their number.
package rocprof

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wavesim/wavesim/sampler/record"
)

// otherFormats are files that people take for captures, by their first bytes.
var otherFormats = map[string]string{
	"SQLite format 3":  "a rocpd database, rocprofv3's default output; record again with --output-format json",
	"\xff\xff\xff\xff": "an Arrow stream; save it as an Arrow file, as pyarrow.feather does",
}

// Open streams the samples of a results JSON or a sample CSV, gzipped or not.
// A CSV takes its dispatches and agents from the files beside it, if any.
func Open(path string) (record.Reader, error) {
	file, err := openText(path)
	if err != nil {
		return nil, err
	}
	for magic, advice := range otherFormats {
		if bytes.HasPrefix(file.head(), []byte(magic)) {
			file.Close()
			return nil, fmt.Errorf("%s is %s", path, advice)
		}
	}
	read := newCSVReader
	if bytes.HasPrefix(bytes.TrimSpace(file.head()), []byte("{")) {
		read = newJSONReader
	}
	reader, err := read(file)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return reader, nil
}

// headBytes is how far into a file its kind and its header are looked for.
const headBytes = 64 << 10

// textFile is a file's content as UTF-8.
type textFile struct {
	*bufio.Reader
	io.Closer
	path string
}

func openText(path string) (*textFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	text, err := decode(file)
	if err != nil {
		file.Close()
		return nil, cannotRead(path, err)
	}
	return &textFile{Reader: text, Closer: file, path: path}, nil
}

func decode(file io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReaderSize(file, headBytes)
	var content io.Reader = raw
	magic, err := raw.Peek(2)
	if len(magic) == 0 && errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if len(magic) == 0 {
		return nil, err
	}
	if string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, fmt.Errorf("bad gzip header: %w", err)
		}
		content = unzipped
	}
	return bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), headBytes), nil
}

// head returns the start of the file without consuming it. A read error comes
// back at the next read.
func (f *textFile) head() []byte {
	head, _ := f.Peek(headBytes)
	return head
}

func cannotRead(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
