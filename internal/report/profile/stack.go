package profile

import (
	"slices"
	"strconv"
	"strings"
)

// Frame is a source line.
type Frame struct {
	File string
	Line int // 0 if the compiler gave none
}

// String returns path:line, or "" for the zero Frame.
func (f Frame) String() string {
	switch {
	case f.File == "":
		return ""
	case f.Line == 0:
		return f.File + ":?"
	}
	return f.File + ":" + strconv.Itoa(f.Line)
}

// Short is String without the file's directories.
func (f Frame) Short() string {
	f.File = f.File[strings.LastIndexAny(f.File, `/\`)+1:]
	return f.String()
}

// toolchainFolders mark the headers and libraries that come with a compiler.
var toolchainFolders = []string{
	"/include/hip/", "/lib/clang/", "/include/c++/", "/device-libs/", "/ocml/", "/ockl/", "/triton/language/",
	"wavesim/include/", "/include/rocm5.h",
}

func (f Frame) inToolchain() bool {
	return slices.ContainsFunc(toolchainFolders, func(folder string) bool { return strings.Contains(f.File, folder) })
}

// libraryFolders mark code that is installed, and so not the user's to edit.
var libraryFolders = []string{"/usr/include/", "/opt/rocm", "/site-packages/", "/include/rocprim/", "/include/hipcub/", "/include/thrust/"}

func (f Frame) inLibrary() bool {
	return slices.ContainsFunc(libraryFolders, func(folder string) bool { return strings.Contains(f.File, folder) })
}

// Stack is an instruction's source line and the calls through which it was
// inlined, innermost first.
type Stack []Frame

const inlinedAt = " -> "

// ParseStack reads an instruction comment of rocprofv3.
func ParseStack(comment string) Stack {
	if comment == "" {
		return nil
	}
	var stack Stack
	for place := range strings.SplitSeq(comment, inlinedAt) {
		stack = append(stack, parseFrame(place))
	}
	return stack
}

func parseFrame(place string) Frame {
	colon := strings.LastIndexByte(place, ':')
	if colon < 0 {
		return Frame{File: place}
	}
	file, digits := place[:colon], place[colon+1:]
	if line, err := strconv.Atoi(digits); err == nil && line >= 0 {
		return Frame{file, line}
	}
	if digits == "?" {
		return Frame{File: file}
	}
	return Frame{File: place}
}

// String is the inverse of ParseStack.
func (s Stack) String() string {
	places := make([]string, len(s))
	for i, frame := range s {
		places[i] = frame.String()
	}
	return strings.Join(places, inlinedAt)
}

// Home returns the line that the user would edit: the innermost one outside
// the toolchain's headers. It is the zero Frame without debug information.
func (s Stack) Home() Frame {
	for _, frame := range s {
		if frame.Line != 0 && !frame.inToolchain() {
			return frame
		}
	}
	if len(s) == 0 {
		return Frame{}
	}
	return s[len(s)-1]
}

// Outward returns the home line and the call sites outside it.
func (s Stack) Outward() Stack { return s[max(slices.Index(s, s.Home()), 0):] }
