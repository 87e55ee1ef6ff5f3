//go:build reference

package sim_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/sim"
)

func compileIdioms(t *testing.T, flags ...string) string {
	path := filepath.Join(t.TempDir(), "idioms")
	flags = append(flags, "-std=c++17", "-w", "-fwrapv", "-ffp-contract=off", "-Xclang=-ffloat16-excess-precision=none", "testdata/idioms.hip", "-o", path)
	if messages, err := exec.CommandContext(t.Context(), "clang-22", flags...).CombinedOutput(); err != nil {
		t.Fatalf("clang-22: %v\n%s", err, messages)
	}
	return path
}

func TestCompilerIdiomsAgreeWithTheHost(t *testing.T) {
	const workItems, uniform = 256, 0xc1234567
	random, inputs := rand.New(rand.NewPCG(1, 4)), make([]uint32, 3*workItems)
	for i := range inputs {
		inputs[i] = random.Uint32() >> [...]int{0, 0, 0, 1, 17, 24}[random.IntN(6)]
	}
	host := exec.CommandContext(t.Context(), compileIdioms(t, "-xc++", "-lm"))
	host.Stdin = strings.NewReader(fmt.Sprint(uniform, " ", strings.Trim(fmt.Sprint(inputs), "[]")))
	lines := strings.Split(strings.TrimSpace(string(must(host.Output()))), "\n")

	for _, build := range [][]string{
		{"mi210", "--offload-arch=gfx90a"}, {"mi300x", "--offload-arch=gfx942"}, {"mi355x", "--offload-arch=gfx950"},
		{"rx7900xtx", "--offload-arch=gfx1100"}, {"rx7900xtx", "--offload-arch=gfx1100", "-mwavefrontsize64"},
		{"rx7900xtx", "--offload-arch=gfx1100", "-Xclang=-target-feature", "-Xclang=-real-true16"},
		{"radeon8060s", "--offload-arch=gfx1151"}, {"rx9070xt", "--offload-arch=gfx12-generic", "-mcode-object-version=6"}, {"gfx1250", "--offload-arch=gfx1250"},
		{"gfx1250", "--offload-arch=gfx1250", "-Xclang=-target-feature", "-Xclang=+real-true16"},
	} {
		path := compileIdioms(t, append(build[1:], "-xhip", "-O3", "--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib")...)
		device := must(sim.NewDevice(build[0]))
		in, out := must(sim.Alloc[uint32](device, len(inputs))), must(sim.Alloc[uint64](device, len(lines)))
		copy(in.Data, inputs)
		must(must(device.Load(t.Context(), path)).Launch(t.Context(), sim.Launch{
			Grid: sim.Dim{1}, Block: sim.Dim{workItems}, Args: []sim.Arg{in, out, sim.Value[uint32](uniform)}, Functional: true,
		}))
		reported := ""
		for i, line := range lines {
			if want, idiom, _ := strings.Cut(line, " "); fmt.Sprintf("%x", out.Data[i]) != want && idiom != reported {
				t.Errorf("%v: %s of %x is %x, want %s", build, idiom, inputs[i%workItems*3:][:3], out.Data[i], want)
				reported = idiom
			}
		}
	}
}
