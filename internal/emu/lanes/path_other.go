//go:build !amd64

package lanes

func bestPath() Path { return Portable }

func (Path) run(calls []Call, f *Frame) int { return runPortable(calls, f) }
