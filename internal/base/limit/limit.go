// Package limit words the refusal of input that is past a fixed limit.
package limit

import "fmt"

// Errorf is fmt.Errorf for a message that names a limit. It adds how to raise that.
func Errorf(format string, args ...any) error {
	return fmt.Errorf("%w (to raise it, rebuild with the constant that docs/limits.md names)", fmt.Errorf(format, args...))
}
