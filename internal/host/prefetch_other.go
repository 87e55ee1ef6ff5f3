//go:build !amd64

package host

// Prefetch does nothing on this architecture.
func Prefetch(...Span) {}
