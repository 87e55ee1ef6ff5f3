package pagewatch

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These are from linux/userfaultfd.h and linux/fs.h.
const (
	uffdioAPI, uffdioRegister, uffdioUnregister, uffdioWriteProtect = 0xc018aa3f, 0xc020aa00, 0x8010aa01, 0xc018aa06

	uffdVersion, userModeOnly, featureAsyncProtection = 0xaa, 1, 1 << 15
	registerForProtection, protectionOn               = 1 << 1, 1

	pagemapScan, scanChecksProtection        = 0xc0606610, 1 << 1
	pageIsWritten, pageIsFile, pageIsPresent = 1 << 1, 1 << 2, 1 << 3
)

// scanArguments is struct pm_scan_arg.
type scanArguments struct {
	size, flags, start, end, walkEnd uint64
	found                            *[3]uint64
	foundLength, mostPages           uint64
	inverted, _, anyOf, returned     uint64
}

type descriptors struct{ faults, pagemap int }

// open gives descriptors that stay open for the life of the process.
var open = sync.OnceValues(func() (d descriptors, err error) {
	faults, _, errno := unix.Syscall(unix.SYS_USERFAULTFD, unix.O_CLOEXEC|userModeOnly, 0, 0)
	if errno != 0 {
		return d, errno
	}
	d.faults = int(faults)
	if _, err = ioctl(d.faults, uffdioAPI, &[3]uint64{uffdVersion, featureAsyncProtection}); err == nil {
		d.pagemap, err = unix.Open("/proc/self/pagemap", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		_ = unix.Close(d.faults)
	}
	return d, err
})

func ioctl[T [2]uint64 | [3]uint64 | [4]uint64 | scanArguments](descriptor int, request uintptr, arguments *T) (uintptr, error) {
	result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(descriptor), request, uintptr(unsafe.Pointer(arguments)))
	if errno != 0 {
		return 0, errno
	}
	return result, nil
}

func (s span) register() error {
	d, err := open()
	if err == nil {
		_, err = ioctl(d.faults, uffdioRegister, &[4]uint64{s.start, s.size, registerForProtection})
	}
	return err
}

func (s span) unregister() {
	d, _ := open()
	_, _ = ioctl(d.faults, uffdioUnregister, &[2]uint64{s.start, s.size}) // the pages may be gone already
}

func (s span) protect() error {
	d, _ := open()
	_, err := ioctl(d.faults, uffdioWriteProtect, &[3]uint64{s.start, s.size, protectionOn})
	return err
}

// untouched looks for a page that is marked, or that is shared or absent, since another process could then write it unseen.
func (s span) untouched() bool {
	d, _ := open()
	const doubtful = pageIsWritten | pageIsFile | pageIsPresent
	arguments := scanArguments{
		size: uint64(unsafe.Sizeof(scanArguments{})), flags: scanChecksProtection, start: s.start, end: s.start + s.size,
		found: new([3]uint64), foundLength: 1, mostPages: 1, inverted: pageIsPresent, anyOf: doubtful, returned: doubtful,
	}
	found, err := ioctl(d.pagemap, pagemapScan, &arguments)
	return err == nil && found == 0 && arguments.walkEnd == arguments.end
}
