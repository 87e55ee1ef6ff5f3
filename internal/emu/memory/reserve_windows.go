package memory

import "golang.org/x/sys/windows"

// hostCanReserve asks the kernel for size bytes and gives them back, because
// the Go runtime ends the process when it is refused.
func hostCanReserve(size uint64) error {
	if size == 0 {
		return nil
	}
	trial, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return err
	}
	return windows.VirtualFree(trial, 0, windows.MEM_RELEASE)
}
