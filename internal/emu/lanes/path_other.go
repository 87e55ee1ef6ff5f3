//go:build !amd64 && !arm64

package lanes

func paths() []Path { return []Path{Portable} }

func run(p Path, calls []Call, f *Frame) { runPortable(p, calls, f) }
