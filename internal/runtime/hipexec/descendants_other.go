//go:build !linux

package hipexec

import (
	"errors"
	"time"
)

// Programs run only on Linux.

func adoptOrphans() error { return errors.ErrUnsupported }

func stopDescendants(time.Time) {}
