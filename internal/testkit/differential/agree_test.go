//go:build reference

package differential

import (
	"bytes"
	"encoding/binary"
	"os/exec"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
)

const outputBytes = 4 * WorkItems * OutputWords

const (
	unshiftedCount = "the trailing zeros of a reversed byte or short are counted over 32 bits"
	missingCopy    = "the lanes of one case of a switch miss a register copy"
)

// miscompiled holds the seeds, below 2064, whose optimised code from clang 22.1.8
// does not compute what the source says.
var miscompiled = map[int]string{
	54: unshiftedCount, 482: unshiftedCount, 1561: unshiftedCount, 1976: unshiftedCount,
	384: missingCopy, 1314: missingCopy,
	373:  "a product narrowed to f16 becomes v_fma_mixlo_f16 with +0, which loses a -0",
	1709: "x·-0 - -0 becomes -(x·0)",
}

func TestEveryTargetAgreesWithTheHost(t *testing.T) {
	input, _ := binary.Append(nil, binary.LittleEndian, Input())
	eachBatch(t, func(t *testing.T, b batch) {
		host := exec.CommandContext(t.Context(), b.compile(t, "-host"))
		host.Stdin = bytes.NewReader(input)
		want, err := host.Output()
		if err != nil {
			t.Fatal(err)
		}
		for target, level := range b.builds {
			t.Run(target+level, func(t *testing.T) {
				t.Parallel()
				j, err := launch.Open(t.Context(), b.forDevice(t, target, level), "", nil)
				if err != nil {
					t.Fatal(err)
				}
				j.Grid, j.Block, j.Mode, j.Threads, j.CheckWaits = [3]int{1, 1, 1}, [3]int{WorkItems, 1, 1}, gpu.Functional, 1, true
				j.CheckHazards = true
				j.Args = []launch.Arg{launch.BufferOf(input), launch.BufferOf(make([]byte, outputBytes))}
				for i := range b.count {
					if why, ok := miscompiled[b.first+i]; ok && level != "-O0" {
						t.Logf("program %d is left out: %s", b.first+i, why)
						continue
					}
					j.Kernel = KernelName(b.first + i)
					compare(t, j, want[i*outputBytes:][:outputBytes])
				}
			})
		}
	})
}

func compare(t *testing.T, j *launch.Job, want []byte) {
	loaded, err := j.Load()
	if err == nil {
		_, err = loaded.Run(t.Context(), nil)
	}
	if err != nil {
		t.Errorf("%s: %v", j.Kernel, err)
		return
	}
	for at := 0; at < len(want); at += 4 {
		if got, want := binary.LittleEndian.Uint32(loaded.Buffers[1][at:]), binary.LittleEndian.Uint32(want[at:]); got != want {
			t.Errorf("%s: word %d of work-item %d is %#x, want %#x", j.Kernel, at/4%OutputWords, at/4/OutputWords, got, want)
			return
		}
	}
}
