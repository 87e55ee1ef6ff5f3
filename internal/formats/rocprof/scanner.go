package rocprof

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wavesim/wavesim/internal/base/limit"
)

const (
	scanBufferBytes = 256 << 10
	// maxValueBytes bounds one value that is held whole, such as a string table.
	maxValueBytes = 1 << 30
)

// scanner cuts a JSON stream into values for encoding/json to decode. Unlike
// json.Decoder it shows its buffer, in which samples are matched in place.
type scanner struct {
	source io.Reader
	buffer []byte
	rest   []byte // the unread end of buffer
	total  int64  // bytes taken from source
	err    error  // what ended source
}

func newScanner(source io.Reader) *scanner {
	return &scanner{source: source, buffer: make([]byte, scanBufferBytes)}
}

// offset is the position of the next unread byte.
func (s *scanner) offset() int64 { return s.total - int64(len(s.rest)) }

// fill reads on, and reports whether rest grew.
func (s *scanner) fill() bool {
	if s.err != nil {
		return false
	}
	kept := copy(s.buffer, s.rest)
	if kept >= maxValueBytes {
		s.err = limit.Errorf("one value is longer than the limit of %d bytes", maxValueBytes)
		return false
	}
	if kept == len(s.buffer) {
		s.buffer = slices.Grow(s.buffer, kept)[:2*kept]
	}
	n := 0
	for kept+n < len(s.buffer) && s.err == nil {
		var got int
		got, s.err = s.source.Read(s.buffer[kept+n:])
		n += got
	}
	s.rest = s.buffer[:kept+n]
	s.total += int64(n)
	return n > 0
}

// errTruncated marks the error for a file that stops in the middle.
var errTruncated = errors.New("the file is truncated")

// ended explains why there is no more input.
func (s *scanner) ended() error {
	if errors.Is(s.err, io.EOF) || errors.Is(s.err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it ends at byte %d", errTruncated, s.total)
	}
	return fmt.Errorf("byte %d: %w", s.total, s.err)
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// peek skips white space and returns the next byte.
func (s *scanner) peek() (byte, error) {
	for {
		for len(s.rest) > 0 {
			if c := s.rest[0]; !isSpace(c) {
				return c, nil
			}
			s.rest = s.rest[1:]
		}
		if !s.fill() {
			return 0, s.ended()
		}
	}
}

func (s *scanner) expect(want byte) error {
	got, err := s.peek()
	if err != nil {
		return err
	}
	if got != want {
		return fmt.Errorf("byte %d: found %q where %q should be", s.offset(), got, want)
	}
	s.rest = s.rest[1:]
	return nil
}

// more steps to the next item of an array or object, or past its closer.
func (s *scanner) more(closer byte, first bool) (bool, error) {
	c, err := s.peek()
	switch {
	case err != nil:
		return false, err
	case c == closer:
		s.rest = s.rest[1:]
		return false, nil
	case first:
		return true, nil
	}
	return true, s.expect(',')
}

// finish checks that nothing follows the document.
func (s *scanner) finish() error {
	c, err := s.peek()
	switch {
	case err == nil:
		return fmt.Errorf("byte %d: found %q after the end of the JSON", s.offset(), c)
	case s.err == io.EOF: //nolint:errorlint // only a bare io.EOF is a clean end
		return nil
	}
	return err
}

// peekValue returns the bytes of the next value, which last until the next
// fill. It only finds the value's end; decoding checks the syntax.
func (s *scanner) peekValue() ([]byte, error) {
	if _, err := s.peek(); err != nil {
		return nil, err
	}
	depth, inString := 0, false
	for i := 0; ; i++ {
		for i >= len(s.rest) {
			if !s.fill() {
				return nil, s.ended()
			}
		}
		switch c := s.rest[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			if inString = !inString; !inString && depth == 0 {
				return s.rest[:i+1], nil
			}
		case inString:
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}' || c == ']'):
			return s.rest[:max(i, 1)], nil
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return s.rest[:i+1], nil
			}
		}
	}
}

// decodeNext decodes the next value into target.
func decodeNext[T any](s *scanner, target *T) error {
	value, err := s.peekValue()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(value, target); err != nil {
		return s.locate(err)
	}
	s.rest = s.rest[len(value):]
	return nil
}

// locate puts the position in the file on an error from the value just peeked.
func (s *scanner) locate(err error) error {
	offset := s.offset()
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset += max(syntax.Offset-1, 0)
	}
	return fmt.Errorf("byte %d: %w", offset, plainJSONError(err))
}

// plainJSONError rewords a type error without Go's type names.
func plainJSONError(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case mismatch.Field == "":
		return fmt.Errorf("a JSON %s cannot stand here", mismatch.Value)
	}
	return fmt.Errorf("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)
}
