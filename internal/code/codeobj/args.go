package codeobj

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
)

// ArgKind is the metadata's .value_kind.
type ArgKind string

// The kinds of explicit argument that can be passed. Images, samplers, pipes
// and queues cannot.
const (
	ByValue      ArgKind = "by_value"
	GlobalBuffer ArgKind = "global_buffer"
	// DynamicLDS is OpenCL's pointer to local memory. The caller gives its size.
	DynamicLDS ArgKind = "dynamic_shared_pointer"
)

// The hidden arguments that hold an address which only the runtime knows.
const (
	HiddenPrintfBuffer   ArgKind = "hidden_printf_buffer"
	HiddenHostcallBuffer ArgKind = "hidden_hostcall_buffer"
	HiddenHeap           ArgKind = "hidden_heap_v1"
	HiddenMultigridSync  ArgKind = "hidden_multigrid_sync_arg"
	HiddenQueuePtr       ArgKind = "hidden_queue_ptr"
	// The two bases are the high 32 bits of their apertures.
	HiddenPrivateBase ArgKind = "hidden_private_base"
	HiddenSharedBase  ArgKind = "hidden_shared_base"
)

// Arg is one entry of the kernarg segment. Compilers often leave out the names.
type Arg struct {
	Kind         ArgKind `json:".value_kind"`
	Name         string  `json:".name"`
	TypeName     string  `json:".type_name"`
	Offset       int     `json:".offset"`
	Size         int     `json:".size"`
	PointeeAlign int     `json:".pointee_align"`
}

// String says what to pass: f32, buffer, 24 bytes.
func (a Arg) String() string {
	switch a.Kind {
	case GlobalBuffer:
		return "buffer"
	case DynamicLDS:
		return "LDS size"
	case ByValue:
		if scalar, known := scalarTypes[a.TypeName]; known {
			return scalar
		}
		return terminal.Plural(a.Size, "byte")
	default:
		return string(a.Kind)
	}
}

// ArgsFor returns the places that values of these sizes fill, one for each, or
// else the declared arguments. Hand-written metadata declares padding and even
// pointers a dword at a time, so a value may fill several adjacent by-value
// arguments. A struct may hold pointers, so several values may fill one.
func (k *Kernel) ArgsFor(sizes []int) []Arg {
	var places []Arg
	rest := k.Args
	for len(rest) > 0 && len(sizes) > 0 {
		arg := rest[0]
		rest = rest[1:]
		for arg.Size < sizes[0] && len(rest) > 0 && arg.adjoins(rest[0]) {
			arg.Size, arg.TypeName = arg.Size+rest[0].Size, ""
			rest = rest[1:]
		}
		if arg.isStruct() {
			for len(sizes) > 1 && sizes[0] < arg.Size {
				places = append(places, Arg{Kind: ByValue, Offset: arg.Offset, Size: sizes[0]})
				arg = Arg{Kind: ByValue, Offset: arg.Offset + sizes[0], Size: arg.Size - sizes[0]}
				sizes = sizes[1:]
			}
		}
		if arg.Size != sizes[0] && arg.Kind != DynamicLDS {
			return k.Args
		}
		places, sizes = append(places, arg), sizes[1:]
	}
	if len(rest) > 0 || len(sizes) > 0 {
		return k.Args
	}
	return places
}

// isStruct reports whether a is too large to be a number or a pointer.
func (a Arg) isStruct() bool { return a.Kind == ByValue && a.Size > 8 }

func (a Arg) adjoins(next Arg) bool {
	return a.Kind == ByValue && next.Kind == ByValue && next.Offset == a.Offset+a.Size
}

// Signature describes the explicit arguments for a message:
// "saxpy takes 4 arguments (f32, buffer, buffer, i32)".
func (k *Kernel) Signature() string {
	switch {
	case !k.HasMetadata:
		return k.FormattedName() + " does not declare its arguments"
	case len(k.Args) == 0:
		return k.FormattedName() + " takes no arguments"
	}
	types := make([]string, len(k.Args))
	for i, arg := range k.Args {
		types[i] = arg.String()
	}
	return fmt.Sprintf("%s takes %s (%s)", k.FormattedName(), terminal.Plural(len(types), "argument"), strings.Join(types, ", "))
}

// HasHiddenArg reports whether the kernel reads a hidden argument.
func (k *Kernel) HasHiddenArg(kind ArgKind) bool {
	return slices.ContainsFunc(k.HiddenArgs, func(a Arg) bool { return a.Kind == kind })
}
