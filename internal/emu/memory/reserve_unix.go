//go:build unix

package memory

import "syscall"

// hostCanReserve asks the kernel for size bytes and gives them back, because
// the Go runtime ends the process when it is refused.
func hostCanReserve(size uint64) error {
	const alwaysGranted = 64 << 20
	if size <= alwaysGranted {
		return nil
	}
	trial, err := syscall.Mmap(-1, 0, int(size), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return err
	}
	return syscall.Munmap(trial)
}
