//go:build !amd64 && !arm64

package lanes

func paths() []Path { return []Path{Portable} }

func (Path) run(calls []Call, f *Frame) int { return runPortable(calls, f) }
