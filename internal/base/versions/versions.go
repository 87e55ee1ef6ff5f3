// Package versions numbers wavesim's own file formats. A number rises when a
// change would mislead an older reader; a new key or column does not raise it.
// Readers go on reading every earlier version.
package versions

import (
	"encoding/json"
	"fmt"
)

// The versions that this release writes. docs/formats.md lists them.
const (
	Samples  = 1 // the Parquet and Arrow schema
	Summary  = 1
	Truth    = 1
	WhatIf   = 1
	Timeline = 1
	Dispatch = 1
	Chip     = 1
	Rules    = 1
	Spec     = 1 // of a study or a dataset
	Manifest = 1 // and the layout of its folder
	Table    = 1 // of a study or a dataset
	Report   = 1 // the JSON of report and diff
	Check    = 1 // the JSON of validate and rules test
)

// Readable returns an error unless a reader of versions up to newest can read the one found.
func Readable(found, newest int) error {
	switch {
	case found < 1:
		return fmt.Errorf("it has no valid format version; this wavesim reads version %d", newest)
	case found > newest:
		return fmt.Errorf("it has format version %d, and this wavesim reads up to version %d; use a later wavesim", found, newest)
	}
	return nil
}

// Unmarshal decodes a JSON object whose "version" is Readable. It looks at that
// first, since a later version may have changed any other key.
func Unmarshal[T any](data []byte, newest int, into *T) error {
	var head struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	if err := Readable(head.Version, newest); err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
