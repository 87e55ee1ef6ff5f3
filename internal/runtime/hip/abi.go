//go:build linux

package hip

import (
	"bytes"
	"reflect"
	"strings"
	"syscall"
	"unsafe"
)

// Words are a C call's arguments as x86-64 passes them: six registers, and
// then the stack. No HIP function takes a float. The last word is the return address.
type Words [17]uint64

const registerWords = 6

func (w *Words) returnAddress() address { return address(w[len(w)-1]) }

// An address is a pointer of the program's that may be null, or a handle.
type address uint64

// A function is a Go function that stands for a C one. Its parameters are the
// leading ones of the C function: integers, structs, addresses, and pointers
// that must not be null. It returns an error, a C value, or nothing.
type function struct{ reflect.Value }

// define gives f the names, which spaces separate.
func (r *Runtime) define(names string, f any) {
	for name := range strings.FieldsSeq(names) {
		r.functions[name] = function{reflect.ValueOf(f)}
	}
}

func (f function) call(words *Words) (uint64, error) {
	registers, stack := words[:registerWords], words[registerWords:]
	args := make([]reflect.Value, f.Type().NumIn())
	for i := range args {
		t, from := f.Type().In(i), &registers
		count := int(t.Size()+7) / 8
		if count > 2 || count > len(registers) {
			from = &stack
		}
		args[i], *from = reflect.NewAt(t, unsafe.Pointer(&(*from)[0])).Elem(), (*from)[count:]
		if t.Kind() == reflect.Pointer && args[i].IsNil() {
			return 0, errInvalidValue
		}
	}
	results := f.Call(args)
	switch {
	case len(results) == 0:
		return 0, nil
	case results[0].CanUint():
		return results[0].Uint(), nil
	case results[0].CanInt():
		return uint64(results[0].Int()), nil
	}
	err, _ := results[0].Interface().(error)
	return 0, err
}

// at returns what lies at an address of the program's.
func at[T any](a address) *T { return *(**T)(unsafe.Pointer(&a)) }

// setIfAsked writes a result whose pointer may be null.
func setIfAsked[T any](a address, value T) {
	if a != 0 {
		*at[T](a) = value
	}
}

// always returns a function that gives one answer through its first argument.
func always[T any](answer T) func(*T) {
	return func(result *T) { *result = answer }
}

func (a address) bytes(n uint64) []byte { return unsafe.Slice(at[byte](a), n) }

func addressOf[T any](data []T) address {
	return address(uintptr(unsafe.Pointer(unsafe.SliceData(data))))
}

// ReadAt reads the program's memory from a on.
func (a address) ReadAt(into []byte, offset int64) (int, error) {
	return copy(into, (a + address(offset)).bytes(uint64(len(into)))), nil
}

func goString(text *byte) string {
	var read bytes.Buffer
	for ; *text != 0; text = (*byte)(unsafe.Add(unsafe.Pointer(text), 1)) {
		read.WriteByte(*text)
	}
	return read.String()
}

// putString fills a C buffer with as much of text as fits.
func putString(buffer []byte, text string) {
	if len(buffer) > 0 {
		buffer[copy(buffer[:len(buffer)-1], text)] = 0
	}
}

// cString returns a C string that lasts as long as the program, or null if memory has run out.
func (r *Runtime) cString(text string) address {
	if r.texts[text] == 0 {
		if pages, err := mapPages(uint64(len(text) + 1)); err == nil {
			copy(pages, text)
			r.texts[text] = addressOf(pages)
		}
	}
	return r.texts[text]
}

// mapPages returns zeroed memory that the program may keep pointers to.
func mapPages(size uint64) ([]byte, error) {
	return syscall.Mmap(-1, 0, int(size), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

func cBytes(start *byte, size int) []byte { return unsafe.Slice(start, max(size, 0)) }
