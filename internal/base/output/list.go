package output

import (
	"bytes"
	"encoding/json"
	"io"
)

// A List is a JSON object whose last key holds an array that is written item by item.
type List struct {
	w        io.Writer
	indented bool
	tail     []byte
	items    int
	err      error
}

// NewList starts to write frame, whose last field must be an empty array. An indented list reads as JSON writes it.
func NewList[T any](w io.Writer, frame T, indented bool) *List {
	l := &List{w: w, indented: indented}
	text, err := Compact(frame)
	if l.err = err; err != nil {
		return l
	}
	text = append(l.format(text, ""), '\n')
	end := bytes.LastIndexByte(text, ']')
	l.write(text[:end])
	l.tail = text[end:]
	return l
}

// Compact returns a value as JSON on one line, with names such as f<int> as they are.
func Compact[T any](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// Add appends an item, which is compact JSON.
func (l *List) Add(item []byte) error { return l.AddAsIs(l.format(item, itemIndent)) }

const itemIndent = "    "

// AddAsIs is Add without indenting the inside of the item.
func (l *List) AddAsIs(item []byte) error {
	if l.items++; l.items > 1 {
		l.write([]byte(","))
	}
	if l.indented {
		l.write([]byte("\n" + itemIndent))
	}
	l.write(item)
	return l.err
}

// Close ends the array and the object.
func (l *List) Close() error {
	if l.indented && l.items > 0 {
		l.write([]byte("\n  "))
	}
	l.write(l.tail)
	return l.err
}

func (l *List) format(text []byte, prefix string) []byte {
	if !l.indented || l.err != nil {
		return text
	}
	var indented bytes.Buffer
	l.err = json.Indent(&indented, text, prefix, "  ")
	return indented.Bytes()
}

func (l *List) write(text []byte) {
	if l.err == nil {
		_, l.err = l.w.Write(text)
	}
}
