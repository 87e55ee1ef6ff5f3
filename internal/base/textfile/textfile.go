// Package textfile reads the small files that people write by hand.
package textfile

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wavesim/wavesim/internal/base/limit"
)

// Read returns a file as UTF-8, also if it has a byte-order mark or is UTF-16.
func Read(path string, maxBytes int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(maxBytes)+1))
	if err == nil && len(text) > maxBytes {
		return nil, limit.Errorf("%s is past the limit of %d bytes", path, maxBytes)
	}
	return text, err
}
