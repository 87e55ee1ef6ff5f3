//go:build !amd64

package lanes

func bestPath() Path { return Portable }

func funcsOf(Path) *[kernelCount]Func { return &portableFuncs }
