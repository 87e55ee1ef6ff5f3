package rocprof

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// A layout is the text of a JSON sample with slots for its values. All samples
// of a GPU have one layout, so the writer fills one in, and the reader learns
// one from the first sample through encoding/json and then only compares text.
type layout struct {
	slots  []slot
	end    string
	fields record.Fields
}

type slot struct {
	before  string
	key     *sampleKey // nil for a number that no field holds
	largest uint64
}

func newSlot(before string, key *sampleKey) slot {
	largest := uint64(math.MaxUint64)
	if key != nil && key.field != nil {
		largest = min(key.field.Max, key.mask)
	} else if key != nil {
		largest = math.MaxInt32
	}
	return slot{before, key, largest}
}

// standardLayout is the one that rocprofv3 writes, less the missing fields.
func standardLayout(fields record.Fields) *layout {
	var keys []*sampleKey
	var paths []string
	for _, key := range sampleKeys() {
		if fields.Has(key.group()) {
			keys, paths = append(keys, key), append(paths, key.path)
		}
	}
	before, end := nest(paths)
	l := &layout{end: end, fields: fields}
	for i, key := range keys {
		l.slots = append(l.slots, newSlot(before[i], key))
	}
	return l
}

func (l *layout) appendSample(text []byte, s *record.Sample) []byte {
	for i := range l.slots {
		key := l.slots[i].key
		text = append(text, l.slots[i].before...)
		if key.field == nil {
			text = strconv.AppendInt(text, int64(s.Instruction), 10)
			continue
		}
		switch value := key.field.Get(s) >> key.shift & key.mask; {
		case key.names != nil:
			text = append(text, key.names[value]...)
		case value < 10:
			text = append(text, '0'+byte(value))
		default:
			text = strconv.AppendUint(text, value, 10)
		}
	}
	return append(text, l.end...)
}

// learnLayout decodes a sample of any shape into s, and returns its layout.
func learnLayout(text []byte, s *record.Sample) (*layout, error) {
	leaves, err := flatten(text)
	if err != nil {
		return nil, err
	}
	unseen := map[string]*sampleKey{}
	for _, key := range sampleKeys() {
		unseen[strings.TrimSpace(key.path)] = key
	}
	*s = record.Sample{}
	l, done := &layout{}, 0
	for _, leaf := range leaves {
		key, value := unseen[leaf.path], text[leaf.start:leaf.end]
		if key != nil {
			delete(unseen, leaf.path)
			l.fields |= key.group()
			if err := key.decode(value, s); err != nil {
				return nil, fmt.Errorf("%s: %w", leaf.path, err)
			}
		} else if _, n := leadingNumber(value); n != len(value) {
			continue
		}
		l.slots = append(l.slots, newSlot(string(text[done:leaf.start]), key))
		done = leaf.end
	}
	l.end = string(text[done:])
	for _, key := range sampleKeys() {
		path := strings.TrimSpace(key.path)
		if unseen[path] != nil && l.fields.Has(key.group()) && !key.optional() {
			return nil, fmt.Errorf("the key %s is missing", path)
		}
	}
	return l, nil
}

func (k *sampleKey) decode(value []byte, s *record.Sample) error {
	text := string(value)
	if value[0] == '"' {
		if err := json.Unmarshal(value, &text); err != nil {
			return err
		}
	}
	var number uint64
	var err error
	switch {
	case k.field == nil && text == "-1":
		s.Instruction = record.NoInstruction
		return nil
	case k.names != nil:
		number, err = parseField(k.field, text)
	default:
		number, err = parseWhole(text, newSlot("", k).largest)
	}
	k.store(number, s)
	return err
}

// store puts a leaf's value in a sample that started as zero.
func (k *sampleKey) store(value uint64, s *record.Sample) {
	if k.field == nil {
		s.Instruction = int32(value)
	} else if value != 0 {
		k.field.Set(s, k.field.Get(s)|value<<k.shift)
	}
}

// match reads a sample from the start of text and returns its length, or 0 if
// the text is cut short or is anything but this layout with plain values.
func (l *layout) match(text []byte, s *record.Sample) int {
	*s = record.Sample{}
	rest := text
	for i := range l.slots {
		slot := &l.slots[i]
		if !startsWith(rest, slot.before) {
			return 0
		}
		rest = rest[len(slot.before):]
		value, n := leadingNumber(rest)
		switch key := slot.key; {
		case key == nil:
		case key.names != nil:
			value, n = leadingName(rest, key.names)
			key.store(value, s)
		case key.field == nil && startsWith(rest, "-1"):
			s.Instruction, n = record.NoInstruction, len("-1")
		case value > slot.largest:
			return 0
		case value != 0:
			key.store(value, s)
		}
		if n == 0 {
			return 0
		}
		rest = rest[n:]
	}
	if !startsWith(rest, l.end) {
		return 0
	}
	return len(text) - len(rest) + len(l.end)
}

func startsWith(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// leadingNumber returns the JSON integer that text starts with and its
// length, which is 0 if there is none that fits 64 bits.
func leadingNumber(text []byte) (value uint64, n int) {
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		digit := uint64(text[n] - '0')
		if digit == 0 && n == 0 {
			return 0, 1
		}
		if value >= math.MaxUint64/10 && (value > math.MaxUint64/10 || digit > math.MaxUint64%10) {
			return 0, 0
		}
		value = value*10 + digit
	}
	return value, n
}

func leadingName(text []byte, names []string) (index uint64, n int) {
	for i, name := range names {
		// The closing quote rules out most names before their long common prefix is compared.
		if len(name) <= len(text) && text[len(name)-1] == '"' && startsWith(text, name) {
			return uint64(i), len(name)
		}
	}
	return 0, 0
}
