package rocprof

import (
	"bytes"
	"encoding/json"
	"strings"
)

// leaf is a value in nested JSON objects that is not an object itself.
type leaf struct {
	path       string // keys joined by dots, without padding
	start, end int    // in the flattened text
}

// flatten lists the leaves of a JSON value in order.
func flatten(text []byte) ([]leaf, error) {
	var checked json.RawMessage
	if err := json.Unmarshal(text, &checked); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	var leaves []leaf
	var visit func(path string) error
	visit = func(path string) error {
		if next := bytes.TrimLeft(text[decoder.InputOffset():], ": \t\r\n"); next[0] != '{' {
			var value json.RawMessage
			err := decoder.Decode(&value)
			end := int(decoder.InputOffset())
			leaves = append(leaves, leaf{strings.TrimPrefix(path, "."), end - len(value), end})
			return err
		}
		for { // the opening brace, then each key, then the closing brace
			token, err := decoder.Token()
			if err != nil || token == json.Delim('}') {
				return err
			}
			if key, ok := token.(string); ok {
				if err := visit(path + "." + strings.TrimSpace(key)); err != nil {
					return err
				}
			}
		}
	}
	return leaves, visit("")
}

// nest is the inverse of flatten. It returns the compact JSON that stands
// before the value of each path, and after the last.
func nest(paths []string) (before []string, after string) {
	var open []string
	separator := "{"
	for _, path := range paths {
		keys := strings.Split(path, ".")
		shared := 0
		for shared < len(open) && shared < len(keys)-1 && open[shared] == keys[shared] {
			shared++
		}
		closers := strings.Repeat("}", len(open)-shared)
		before = append(before, closers+separator+`"`+strings.Join(keys[shared:], `":{"`)+`":`)
		open, separator = keys[:len(keys)-1], ","
	}
	return before, strings.Repeat("}", len(open)+1)
}

// compact encodes a value as rocprofv3 does, with "->" and "<" unescaped.
// The types given to it always encode.
func compact[T any](value T) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}
