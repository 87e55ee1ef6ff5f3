package launch

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/gpu"
)

// Settings are what a user says of how launches are simulated, wherever they come from.
type Settings struct {
	Mode gpu.Mode
	// Budget and WaveLimit count wave-instructions. 0 is the default.
	Budget, WaveLimit int64
	// Check turns on every check that is not always made.
	Check, PassStrays bool
	// Counters changes only what is written.
	Counters counters.Request
}

// ApplyTo puts the settings into a launch's options.
func (s Settings) ApplyTo(o *gpu.Options) {
	o.Mode, o.Budget, o.WaveLimit, o.PassStrays = s.Mode, s.Budget, s.WaveLimit, s.PassStrays
	o.CheckWaits, o.CheckLDS, o.CheckHazards = s.Check, s.Check, s.Check
}

type failedCheck struct{ error }

func (e failedCheck) Unwrap() error { return e.error }

// Fail marks an error as a verdict on the thing checked, such as a violated rule.
func Fail(err error) error { return failedCheck{err} }

// Failed reports whether an error is a verdict or a kernel's own fault. Every other error means a wrong call.
func Failed(err error) bool { return errors.As(err, new(failedCheck)) || gpu.IsKernelFault(err) }

// Naming starts an error with a file's name, unless it has that already.
func Naming(file string, err error) error {
	if strings.HasPrefix(err.Error(), file) {
		return err
	}
	return fmt.Errorf("%s: %w", file, err)
}

// WarningsTo returns a function that prints a warning as the commands do. It is nil if w is.
func WarningsTo(w io.Writer) func(warning string) {
	if w == nil {
		return nil
	}
	return func(warning string) { fmt.Fprintln(w, "wavesim: warning:", warning) }
}
