//go:build unix

package memory

import (
	"syscall"
	"testing"
	"unsafe"
)

func TestHostSpaceReachesTheHostsMemory(t *testing.T) {
	data, err := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Munmap(data) }()
	s := NewHostSpace()
	got, err := s.Bytes(uint64(uintptr(unsafe.Pointer(&data[8]))), 4)
	if err != nil {
		t.Fatal(err)
	}
	if got[1] = 7; data[9] != 7 {
		t.Error("the write did not reach the host's memory")
	}
	if _, err := s.Bytes(0, 4); err == nil {
		t.Error("a null pointer did not fault")
	}
}
