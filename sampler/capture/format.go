// Package capture opens and creates captures in every format: rocprofv3's CSV
// and JSON, Parquet and Arrow IPC.
package capture

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Format is a kind of capture file. Its value is also the file's extension.
type Format string

// The formats.
const (
	CSV     Format = "csv"
	JSON    Format = "json"
	Parquet Format = "parquet"
	Arrow   Format = "arrow"
)

var allFormats = []Format{CSV, JSON, Parquet, Arrow}

const formatChoices = "csv, json, parquet and arrow"

// ParseFormats reads a list of format names, and drops repeats.
func ParseFormats(names []string) ([]Format, error) {
	var formats []Format
	for _, name := range names {
		format := Format(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(allFormats, format) {
			return nil, fmt.Errorf("unknown output format %q; the choices are %s", name, formatChoices)
		}
		if !slices.Contains(formats, format) {
			formats = append(formats, format)
		}
	}
	return formats, nil
}

func isGzipName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

// formatOfName tells a file's format from its extension.
func formatOfName(path string) (Format, error) {
	name := strings.TrimSuffix(strings.ToLower(path), ".gz")
	format := Format(strings.TrimPrefix(filepath.Ext(name), "."))
	switch {
	case !slices.Contains(allFormats, format):
		return "", fmt.Errorf("cannot tell the format of %s from its extension; the choices are %s", path, formatChoices)
	case isGzipName(path) && format != CSV && format != JSON:
		return "", fmt.Errorf("%s: a %s file is compressed already; leave out .gz", path, format)
	}
	return format, nil
}
