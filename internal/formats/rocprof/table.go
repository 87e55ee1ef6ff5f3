package rocprof

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/wavesim/wavesim/internal/base/limit"
)

// A table reads a CSV file as rocprofv3 wrote it or as a spreadsheet saved it
// again. The first error sticks in err and ends the rows.
type table struct {
	rows    *csv.Reader
	source  rowLimiter
	header  []string // as foldName gives them
	spelt   []string // the same as they stand
	skipped int      // lines above the header
	row     []string
	read    int // the last line that was read whole
	err     error
}

// maxRowBytes keeps a file without line ends from being read into memory whole.
const maxRowBytes = 16 << 20

// A rowLimiter fails once too much has been read for one row.
type rowLimiter struct {
	io.Reader
	taken int
}

func (r *rowLimiter) Read(p []byte) (int, error) {
	if r.taken > maxRowBytes {
		return 0, limit.Errorf("a row is longer than the limit of %d MiB", maxRowBytes>>20)
	}
	n, err := r.Reader.Read(p)
	r.taken += n
	return n, err
}

type column struct {
	name  string
	index int // -1 if the file lacks the column
}

// newTable finds the header: the line with most of the required columns, under
// whichever separator gives most.
func newTable(file *textFile, kind string, required ...string) (*table, error) {
	head := file.head()
	var source io.Reader = file
	if !bytes.Contains(head, []byte("\n")) { // "CSV (Macintosh)" ends lines in CR
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
		source = transform.NewReader(file, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
	t, separator, missing := &table{}, ',', required
	lineNumber, offset, headerEnd := 0, 0, 0
	for line := range bytes.Lines(head) {
		lineNumber, offset = lineNumber+1, offset+len(line)
		for _, candidate := range ",;\t" {
			spelt, names := headerNames(line, candidate)
			absent := slices.DeleteFunc(slices.Clone(required), func(name string) bool {
				return slices.Contains(names, foldName(name))
			})
			if len(absent) < len(missing) {
				t.spelt, t.header, t.skipped, separator, missing, headerEnd = spelt, names, lineNumber, candidate, absent, offset
			}
		}
		if len(missing) == 0 {
			break
		}
	}
	if len(missing) > 0 {
		return nil, notATable(kind, t.header != nil, missing)
	}
	if _, err := io.CopyN(io.Discard, source, int64(headerEnd)); err != nil {
		return nil, err
	}
	t.source.Reader = source
	t.rows, t.read = newRowReader(&t.source, separator), t.skipped
	return t, nil
}

func notATable(kind string, hasHeader bool, missing []string) error {
	if hasHeader {
		return fmt.Errorf("not %s: the header lacks %s", kind, strings.Join(missing, ", "))
	}
	return fmt.Errorf("not %s: found no header with the columns %s", kind, strings.Join(missing, ", "))
}

func newRowReader(source io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(source)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = separator, -1, true
	rows.LazyQuotes = true // rocprofv3 does not escape quotes
	rows.TrimLeadingSpace = separator != '\t'
	return rows
}

func headerNames(line []byte, separator rune) (spelt, folded []string) {
	spelt, _ = newRowReader(bytes.NewReader(line), separator).Read()
	for i := range spelt {
		spelt[i] = strings.TrimSpace(spelt[i])
		folded = append(folded, foldName(spelt[i]))
	}
	return spelt, folded
}

// foldName makes "Exec_Mask" and "exec mask" equal.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func (t *table) column(name string) column {
	return column{name, slices.Index(t.header, foldName(name))}
}

// next moves to the next row that is not blank.
func (t *table) next() bool {
	for t.err == nil {
		row, err := t.rows.Read()
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			t.err = fmt.Errorf("%w: it ends after line %d", errTruncated, t.read)
		case errors.Is(err, io.EOF):
			return false
		case err != nil:
			t.err = fmt.Errorf("after line %d: %w", t.read, err)
		default:
			t.row, t.read, t.source.taken = row, t.line(), 0
			if slices.ContainsFunc(row, func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
				return true
			}
		}
	}
	return false
}

func (t *table) line() int {
	line, _ := t.rows.FieldPos(0)
	return t.skipped + line
}

// text returns a cell of the current row, or "" if the file lacks the column.
func (t *table) text(c column) string {
	if c.index >= len(t.row) {
		t.fail(c, errors.New("the row ends before this column"))
	}
	if c.index < 0 || t.err != nil {
		return ""
	}
	return strings.TrimSpace(t.row[c.index])
}

// plainSpaces undoes an editor's no-break spaces in an instruction or a name.
func plainSpaces(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, text)
}

// number returns a cell of the current row, or 0 if the file lacks the column.
func (t *table) number(c column, largest uint64) uint64 {
	if c.index < 0 {
		return 0
	}
	value, err := parseWhole(t.text(c), largest)
	t.fail(c, err)
	return value
}

// fail records a cell's error, if there is one. A short last row is reported
// as the cut that it is, whichever cell shows it.
func (t *table) fail(c column, err error) {
	if err == nil || t.err != nil {
		return
	}
	line, cells := t.read, len(t.row)
	cut := cells < len(t.header) || cells == c.index+1 && t.row[c.index] == ""
	t.err = fmt.Errorf("line %d, column %s: %w", line, c.name, err)
	if _, err := t.rows.Read(); cut && err != nil {
		t.err = fmt.Errorf("%w: it ends in line %d, in column %d of %d", errTruncated, line, cells, len(t.header))
	}
}
