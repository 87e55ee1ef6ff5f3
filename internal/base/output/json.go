package output

import (
	"encoding/json"
	"io"
)

// JSON writes a value indented, with names such as f<int> as they are.
func JSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
