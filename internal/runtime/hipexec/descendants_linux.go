package hipexec

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans keeps all that a program starts below this process, even once their parents have ended.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// stopDescendants asks the processes below this one to end, and kills those that have not by the deadline.
func stopDescendants(deadline time.Time) {
	asked := map[int]bool{}
	for left := descendants(); len(left) > 0 && time.Since(deadline) < patience; left = descendants() {
		for _, pid := range left {
			// One that is gone by now needs no signal.
			if time.Now().After(deadline) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !asked[pid] {
				_ = syscall.Kill(pid, syscall.SIGTERM) // a shell's background jobs ignore SIGINT
			}
			asked[pid] = true
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// descendants lists the living processes below this one.
func descendants() []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + e.Name() + "/stat") // it may have just ended
		var state string
		var parent int
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent); err == nil && state != "Z" {
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}
