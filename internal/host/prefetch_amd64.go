package host

// Prefetch starts to load spans. Loads that are asked for together overlap.
//
//go:noescape
func Prefetch(spans ...Span)
