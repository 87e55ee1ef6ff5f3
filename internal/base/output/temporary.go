package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A hidden file is named .wavesim-MACHINE-PID-RANDOM.tmp, so that a later
// process can tell whether its writer was killed.
const hiddenPrefix, hiddenSuffix = ".wavesim-", ".tmp"

// abandonedAfter is the age at which another machine's hidden file is taken to have no writer.
const abandonedAfter = 7 * 24 * time.Hour

// machine stands for the processes whose ids mean the same as this one's.
var machine = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	container, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(host+container)))
})

// folders holds each folder in which this process has made a hidden file.
var folders sync.Map

// CreateHidden makes a temporary file in dir. The first in a folder also
// removes those that killed processes left there.
func CreateHidden(dir string) (*os.File, error) {
	if _, known := folders.LoadOrStore(dir, nil); !known {
		removeHidden(dir, func(pid int) bool { return !isRunning(pid) })
	}
	name := fmt.Sprintf("%s%s-%d-%s%s", hiddenPrefix, machine(), os.Getpid(), rand.Text(), hiddenSuffix)
	return os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
}

// Abandon removes the hidden files of a process that is about to exit in the middle of its work.
func Abandon() {
	for dir := range folders.Range {
		removeHidden(dir.(string), func(pid int) bool { return pid == os.Getpid() })
	}
}

// removeHidden ignores errors: a file that stays does no harm.
func removeHidden(dir string, gone func(pid int) bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		rest, isHidden := strings.CutPrefix(entry.Name(), hiddenPrefix)
		parts := strings.Split(rest, "-")
		if !isHidden || !strings.HasSuffix(rest, hiddenSuffix) || len(parts) != 3 {
			continue
		}
		pid, pidErr := strconv.Atoi(parts[1])
		info, infoErr := entry.Info()
		if pidErr != nil || infoErr != nil {
			continue
		}
		if isLocal := parts[0] == machine(); isLocal && gone(pid) || !isLocal && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // only a handle
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
