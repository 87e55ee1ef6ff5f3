package pagewatch

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func mapped(t *testing.T, flags int) (whole, part []byte) {
	if _, err := open(); err != nil {
		t.Skipf("this system cannot watch pages: %v", err)
	}
	whole, err := unix.Mmap(-1, 0, 8<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|flags)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(whole) })
	_ = unix.Madvise(whole, unix.MADV_HUGEPAGE)
	for i := range whole {
		whole[i] = 1
	}
	return whole, whole[100 : len(whole)-100]
}

func TestEveryKindOfWriteIsSeenOnce(t *testing.T) {
	whole, memory := mapped(t, unix.MAP_PRIVATE)
	w := Start(memory)
	defer w.Stop()
	if !w.Written() || w.Written() {
		t.Fatal("a new watch does not settle after one call")
	}
	zeros, err := os.Open("/dev/zero")
	if err != nil {
		t.Fatal(err)
	}
	defer zeros.Close()
	for name, write := range map[string]func(){
		"the first byte": func() { memory[0]++ },
		"the last byte":  func() { memory[len(memory)-1]++ },
		"a middle byte":  func() { memory[5<<20]++ },
		"a system call":  func() { _, _ = zeros.Read(memory[3<<20:][:8]) },
		"a dropped page": func() { _ = unix.Madvise(whole[1<<20:][:1<<16], unix.MADV_DONTNEED); clear(whole[1<<20:][:1<<16]) },
	} {
		write()
		if first, second := w.Written(), w.Written(); !first || second {
			t.Errorf("after %s, Written is %v and then %v", name, first, second)
		}
	}
	if whole[0]++; w.Written() {
		t.Error("a write beside the memory counts")
	}
}

func TestSharedMemoryIsAlwaysTakenForWritten(t *testing.T) {
	_, memory := mapped(t, unix.MAP_SHARED)
	w := Start(memory)
	defer w.Stop()
	if w.Written(); !w.Written() {
		t.Error("memory that another process can write is taken for unchanged")
	}
}

func TestWatchesDoNotOverlap(t *testing.T) {
	_, memory := mapped(t, unix.MAP_PRIVATE)
	first := Start(memory)
	if Start(memory[1<<20:]) != nil {
		t.Error("a page has two watches")
	}
	first.Stop()
	again := Start(memory[1<<20:])
	if again == nil {
		t.Error("a stopped watch keeps its pages")
	}
	again.Stop()
}
