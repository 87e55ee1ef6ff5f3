//go:build unix

package main

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/snapshot"
)

var mutations = flag.Int("mutations", 200, "how many damaged files TestMutatedInputs tries; a mutation's number is its seed")

const (
	// A damaged kernel may loop, so it gets a low --wave-limit.
	launchOfSaxpy = " --grid 4 --block 256 --wave-limit 100000 --arg f32=2 --arg x.npy --arg f32:1024 --arg i32=1024"
	sampleDensely = " --every-wave --pc-sampling-interval 2048"
)

// An input is a valid file, the damage that suits it, and the commands that read it.
type input struct {
	name     string
	damage   damage
	commands []string // in which FILE stands for the name
}

func kernelCommands(launch string) []string {
	run := "run FILE --wave-limit 100000" + launch
	return []string{"info FILE", "disasm FILE", run, run + " --check -f parquet", run + " --functional", run + " --functional --check"}
}

var captureCommands = []string{
	"validate FILE", "report FILE", "report FILE --json --html page.html --pprof p.gz", "diff FILE other_results.json",
	"convert FILE out.csv", "convert FILE out.json", "convert FILE out.parquet",
}

// validInputs writes files of every kind into dir.
func validInputs(t *testing.T, dir string) (inputs []input) {
	for i, target := range fixtures.Targets() {
		for _, name := range []string{"saxpy", []string{"gemm", "matrix_gemm", "softmax", "matrix_gemm"}[i%4], "histogram", "spill_call"} {
			fixture := must(fixtures.Lookup(name))
			file := name + "-" + target + ".hsaco"
			write(t, dir, file, must(fixture.Object(target)))
			inputs = append(inputs, input{file, damageObject, kernelCommands(flagsOf(fixture.Launch(1)))})
		}
	}
	const saxpy = "saxpy-gfx942.hsaco"
	run := "run " + saxpy + launchOfSaxpy
	succeed(t, dir, strings.Replace(run, "x.npy", "f32:1024=iota", 1)+" --save 1=x.npy -f json -o other")
	succeed(t, dir, run+sampleDensely+" -f csv,json,parquet,arrow -o a")
	succeed(t, dir, run+" --pc-sampling-method host_trap --pc-sampling-interval 1 --every-wave -o b")
	succeed(t, dir, "convert a_results.json c.json.gz")
	succeed(t, dir, "convert a_results.json c.csv.gz")
	succeed(t, dir, "disasm "+saxpy+" -o cdna.s")
	succeed(t, dir, "disasm saxpy-gfx1100.hsaco -o rdna.s")
	succeed(t, dir, "chips mi300x > cdna.toml")
	succeed(t, dir, "chips rx7900xtx > rdna.toml")
	write(t, dir, "rules.toml", read(t, "../../validate/rules/gfx9.toml"))
	write(t, dir, "study.toml", []byte(smallStudy))
	write(t, dir, "dataset.toml", bytes.Replace(read(t, "../../fixtures/datasets/small.toml"), []byte("runs = 24"), []byte("runs = 1"), 1))
	write(t, dir, "saved.dispatch", savedDispatch())
	plain, compressed := bundlesOf(read(t, dir, saxpy))
	write(t, dir, "plain.hipfb", plain)
	write(t, dir, "compressed.hipfb", compressed)

	assemblyCommands := append(kernelCommands(launchOfSaxpy), "asm FILE")
	besideCSV := []string{"report a_pc_sampling_stochastic.csv", "validate a_pc_sampling_stochastic.csv a_results.json", "convert a_pc_sampling_stochastic.csv out.json"}
	// A shard keeps the work small when the damage is a valid request for much more.
	const batch = " FILE -d out --shard 0/100000"
	return append(inputs, slices.Repeat([]input{
		{"plain.hipfb", damageHeader(damageBytes), kernelCommands(launchOfSaxpy)},
		{"compressed.hipfb", damageBytes, kernelCommands(launchOfSaxpy)},
		{"cdna.s", damageText, assemblyCommands},
		{"rdna.s", damageText, assemblyCommands},
		{"saved.dispatch", damageDispatch, []string{"info FILE", "run FILE --wave-limit 100000", "run FILE --wave-limit 100000 --grid 4 --functional --save 2=y.npy"}},
		{"x.npy", damageHeader(damageText), []string{run + " --functional --save 1=y.npy"}},
		{"cdna.toml", damageText, []string{"chips FILE", run + " --chip FILE", run + " --chip FILE"}},
		{"rdna.toml", damageText, []string{"run saxpy-gfx1100.hsaco --chip FILE" + launchOfSaxpy}},
		{"a_results.json", damageText, captureCommands},
		{"b_results.json", damageText, captureCommands},
		{"a_pc_sampling_stochastic.csv", damageText, captureCommands},
		{"b_pc_sampling_host_trap.csv", damageText, captureCommands},
		{"a_kernel_trace.csv", damageText, besideCSV},
		{"a_agent_info.csv", damageText, besideCSV},
		{"c.json.gz", damageGzip, captureCommands},
		{"c.csv.gz", damageGzip, captureCommands},
		{"a_samples.parquet", damageFooter, captureCommands},
		{"a_samples.arrow", damageFooter, captureCommands},
		{"a_truth.json", damageText, []string{"report a_results.json --html page.html", "report a_results.json --json", "diff a_results.json other_results.json"}},
		{"rules.toml", damageText, []string{"validate a_results.json --rules FILE"}},
		{"study.toml", damageText, []string{"sweep FILE -d out"}},
		{"dataset.toml", damageText, []string{"dataset" + batch}},
	}, 2)...)
}

const smallStudy = `version = 1
seed = 1
design = "grid"
[launch]
file = "saxpy-gfx942.hsaco"
chip = "mi300x"
grid = 4
block = [256, 1]
args = ["f32=2", "x.npy", "f32:1024=rand", "i32=1024"]
[axes]
dram.latency = [600, 900]
"lds vgprs" = [[1024, 64]]
`

// flagsOf gives two workgroups of a launch, with buffers of zeros.
func flagsOf(l fixtures.Launch) string {
	flags := fmt.Sprintf(" --grid 2 --block %d,%d,%d --lds %d", l.Block[0], l.Block[1], l.Block[2], l.LDS)
	for _, arg := range l.Args {
		if arg.Buffer {
			flags += fmt.Sprintf(" --arg u8:%d", len(arg.Data))
		} else {
			flags += fmt.Sprintf(" --arg bytes=%x", arg.Data)
		}
	}
	return flags
}

func savedDispatch() []byte {
	fixture := must(fixtures.Lookup("saxpy"))
	j := must(launch.OfFixture(fixture, fixture.Launch(1), must(chip.Load("mi210"))))
	j.Args[1], j.Args[2] = launch.BufferOf(make([]byte, 4096)), launch.BufferOf(make([]byte, 4096))
	j.Args[3].Value = binary.LittleEndian.AppendUint32(nil, 1024)
	loaded := must(j.Load())
	l := &loaded.Launch
	var saved bytes.Buffer
	launch := snapshot.Description{Chip: "mi210", Kernel: l.Kernel.Name, ModuleBase: l.Module.Base, Grid: [3]int{4, 1, 1}, Block: l.Block, Args: l.Args}
	must(0, snapshot.Write(&saved, launch, l.Module.ELF, loaded.Device.ProgramMemory()))
	return saved.Bytes()
}

func bundlesOf(object []byte) (plain, compressed []byte) {
	const id, start = "hipv4-amdgcn-amd-amdhsa--gfx942", 128
	plain = must(binary.Append([]byte("__CLANG_OFFLOAD_BUNDLE__"), binary.LittleEndian, []uint64{1, start, uint64(len(object)), uint64(len(id))}))
	plain = slices.Concat(plain, []byte(id), make([]byte, start-len(plain)-len(id)), object)
	var body bytes.Buffer
	w := zlib.NewWriter(&body)
	must(w.Write(plain))
	w.Close()
	header := must(binary.Append([]byte("CCOB\x02\x00\x00\x00"), binary.LittleEndian, []uint32{uint32(24 + body.Len()), uint32(len(plain)), 0, 0}))
	return plain, append(header, body.Bytes()...)
}

// TestMutatedInputs gives the commands damaged files, under caps on time and memory.
func TestMutatedInputs(t *testing.T) {
	t.Parallel()
	valid := t.TempDir()
	inputs := validInputs(t, valid)
	var statuses [3]int
	for seed := range *mutations {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			r, dir := rand.New(rand.NewPCG(10, uint64(seed))), t.ArtifactDir()
			in := inputs[seed%len(inputs)]
			for _, file := range must(os.ReadDir(valid)) {
				if file.Name() != in.name {
					must(0, os.Link(filepath.Join(valid, file.Name()), filepath.Join(dir, file.Name())))
				}
			}
			write(t, dir, in.name, in.damage(r, read(t, valid, in.name)))
			command := strings.ReplaceAll(pick(r, in.commands...), "FILE", in.name)
			status, message := start(t, dir, memoryCap(), command).wait()
			// A file that is still valid may not suit the command's first one, which is then named.
			named := strings.Contains(message, in.name) || strings.Contains(message, strings.Fields(command)[1])
			switch {
			case status < 0 || status > 2 || strings.Contains(message, "\ngoroutine "):
				t.Fatalf("wavesim %s crashed or hung on a damaged %s, with status %d:\n%.2000s", command, in.name, status, message)
			case status != 0 && !named:
				t.Fatalf("wavesim %s does not name the damaged %s: %s", command, in.name, message)
			}
			statuses[status]++
		})
	}
	t.Logf("exit statuses 0, 1 and 2: %v", statuses)
}

// Without this, the mutations could all be refused for some other reason.
func TestCommandsOfMutationsAcceptValidInputs(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	tried := map[string]bool{}
	for i, in := range validInputs(t, dir) {
		if !tried[in.name] {
			tried[in.name] = true
			last := in.commands[len(in.commands)-1-i%min(len(in.commands), 3)]
			succeed(t, dir, strings.ReplaceAll(last, "FILE", in.name))
			must(0, os.RemoveAll(filepath.Join(dir, "out")))
		}
	}
}
