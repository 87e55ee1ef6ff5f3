//go:build unix

// Command benchmark prints how fast wavesim runs each fixture, timed with
// sampling and functional, beside a bare AVX2 loop on the same machine.
//
//	go run ./scripts/benchmark [-threads N] [-instructions N] [-extrapolation] [KERNEL...]
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
)

var (
	chipName   = flag.String("chip", "mi300x", "the chip")
	threads    = flag.Int("threads", 1, "host threads")
	size       = flag.Float64("instructions", 10e6, "about how many wave-instructions each run has")
	only       = flag.String("mode", "", "timed or functional: measure one kernel here and print JSON")
	compare    = flag.Bool("extrapolation", false, "compare forced extrapolation with timing whole")
	cpuProfile = flag.String("cpuprofile", "", "with -mode, write a CPU profile")
)

// maxBufferBytes keeps the kernels that do little with each byte from filling the host.
const maxBufferBytes = 512 << 20

type measurement struct {
	Instructions, CPUSeconds, WallSeconds float64
	BufferBytes, PeakBytes                int64
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *only != "" {
		m, err := measure(flag.Arg(0), *only)
		if err != nil {
			log.Fatal(err)
		}
		if err := json.NewEncoder(os.Stdout).Encode(m); err != nil {
			log.Fatal(err)
		}
		return
	}
	kernels := flag.Args()
	if len(kernels) == 0 {
		for _, f := range fixtures.All() {
			kernels = append(kernels, f.Name)
		}
	}
	if *compare {
		if err := compareExtrapolation(kernels); err != nil {
			log.Fatal(err)
		}
		return
	}
	bare := bareRate()
	fmt.Printf("A bare 64-lane AVX2 FMA loop runs %.0f M instructions a second here.\n\n", bare/1e6)
	fmt.Println("| Kernel | Mode | M wave-instructions | M per CPU-second | Of the bare loop | Seconds | Peak MB | Buffers MB |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|")
	for _, kernel := range kernels {
		for _, mode := range []string{"timed", "functional"} {
			m, err := measureInChild(kernel, mode)
			if err != nil {
				log.Fatalf("%s, %s: %v", kernel, mode, err)
			}
			rate := m.Instructions / m.CPUSeconds
			fmt.Printf("| %s | %s | %.1f | %.1f | %.1f%% | %.2f | %d | %d |\n", kernel, mode,
				m.Instructions/1e6, rate/1e6, 100*rate/bare, m.WallSeconds, m.PeakBytes/1e6, m.BufferBytes/1e6)
		}
	}
	if flag.NArg() == 0 {
		if err := printMatrixRate(); err != nil {
			log.Fatal(err)
		}
	}
}

// measureInChild gives each run a process, and so a peak memory, of its own.
func measureInChild(kernel, mode string) (m measurement, err error) {
	self, err := os.Executable()
	if err != nil {
		return m, err
	}
	cmd := exec.Command(self, "-mode", mode, "-chip", *chipName, "-threads", fmt.Sprint(*threads), "-instructions", fmt.Sprint(*size), kernel)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(out, &m)
}

func measure(kernel, mode string) (m measurement, err error) {
	loaded, err := load(kernel)
	if err != nil {
		return m, err
	}
	recorder, err := loaded.Device.NewRecorder(gpu.Sampling{})
	if err != nil {
		return m, err
	}
	if loaded.Launch.Mode = gpu.Exact; mode == "functional" {
		loaded.Launch.Mode = gpu.Functional
	}
	if *cpuProfile != "" {
		file, err := os.Create(*cpuProfile)
		if err != nil {
			return m, err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return m, err
		}
		defer pprof.StopCPUProfile()
	}
	runtime.GC()
	cpu, _ := usage()
	start := time.Now()
	result, err := loaded.Run(context.Background(), recorder)
	if err != nil {
		return m, err
	}
	m.Instructions, m.WallSeconds = float64(result.WaveInstructions), time.Since(start).Seconds()
	m.CPUSeconds, m.PeakBytes = usage()
	m.CPUSeconds -= cpu
	for _, buffer := range loaded.Buffers {
		m.BufferBytes += 2 * int64(len(buffer)) // the fixture holds a copy
	}
	return m, nil
}

// load scales a fixture to the size asked for.
func load(kernel string) (*launch.Loaded, error) {
	c, err := chip.Load(*chipName)
	if err != nil {
		return nil, err
	}
	if kernel == tritonMatmul {
		return loadMatmul(c.Target)
	}
	f, err := fixtures.Lookup(kernel)
	if err != nil {
		return nil, err
	}
	j, err := launch.OfFixture(f, f.Launch(1), c)
	if err != nil {
		return nil, err
	}
	j.Mode = gpu.Functional
	smallest, err := j.Run(context.Background())
	if err != nil {
		return nil, err
	}
	var bytes int64
	for _, arg := range j.Args {
		bytes += arg.Size
	}
	scale := min(int(*size/float64(smallest.WaveInstructions)), int(maxBufferBytes/bytes))
	if j, err = launch.OfFixture(f, f.Launch(scale), c); err != nil {
		return nil, err
	}
	j.Threads = *threads
	return j.Load()
}

func usage() (cpuSeconds float64, peakBytes int64) {
	var u syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &u); err != nil {
		log.Fatal(err)
	}
	if peakBytes = u.Maxrss; runtime.GOOS != "darwin" {
		peakBytes <<= 10
	}
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()).Seconds(), peakBytes
}
