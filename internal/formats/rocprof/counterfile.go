package rocprof

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// The files of a rocprof-compute workload.
const (
	SystemInfoName = "sysinfo.csv"
	ConfigName     = "profiling_config.yaml"
	CountersName   = "pmc_perf.csv"
	RooflineName   = "roofline.csv"
	// resultsPrefix starts the names under which later releases keep each pass's counters.
	resultsPrefix = "results_"
)

// IsCounterFile reports whether a path's name is that of a table of counters, of rocprofv3 or of rocprof-compute.
func IsCounterFile(path string) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
	return name == CountersName || strings.HasSuffix(name, CountersSuffix[1:]) || strings.HasPrefix(name, resultsPrefix+"pmc_") && strings.HasSuffix(name, ".csv")
}

// ReadCounterFile reads a table with a row for each dispatch and counter, or with a column for
// each counter. The GPU comes from the agent list or the sysinfo.csv beside it, if there is one.
func ReadCounterFile(path string) (*record.Capture, error) {
	c := new(record.Capture)
	err := readIfThere(Prefix(path)+AgentInfoSuffix, c, readAgentInfo)
	if err == nil && c.Agents == nil {
		err = readIfThere(filepath.Join(filepath.Dir(path), SystemInfoName), c, readSystemInfo)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file, err := openText(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := readCounters(file, c); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// readIfThere reads a file that goes with another, gzipped or not.
func readIfThere(path string, c *record.Capture, read func(*textFile, *record.Capture) error) error {
	file, err := openText(path)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = openText(path + ".gz")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	if err := read(file, c); err != nil {
		return fmt.Errorf("%s, beside it: %w", file.path, err)
	}
	return nil
}

func readSystemInfo(file *textFile, c *record.Capture) error {
	t, err := newTable(file, "a description of the system", "gpu_arch", "cu_per_gpu")
	if err != nil {
		return err
	}
	if t.next() {
		number := func(name string) uint32 {
			if column := t.column(name); t.text(column) != "" {
				return uint32(t.number(column, math.MaxUint32))
			}
			return 0
		}
		c.Agents = []record.Agent{{
			Target: t.text(t.column("gpu_arch")), Product: t.text(t.column("gpu_model")), CUs: number("cu_per_gpu"), Chiplets: number("num_xcd"),
			ClockMHz: number("max_sclk"), SIMDsPerCU: number("simd_per_cu"), WaveSize: number("wave_size"),
		}}
	}
	return t.err
}

// counterName matches the header of a whole counter's column. One instance's ends in its number, in brackets.
var counterName = regexp.MustCompile(`^(GRBM|SQC?|SPI|CP[CF]|T[AD]|TC[CP])_\w+$`)

// A counterTable reads one file's rows into a capture.
type counterTable struct {
	*table
	readings readings
	// kernels holds the ids given to kernels, which are those of no other file.
	kernels    map[record.Kernel]uint64
	dispatches map[uint64]bool
}

func readCounters(file *textFile, c *record.Capture) error {
	rows, err := newTable(file, "a table of counters", "Dispatch_Id", "Kernel_Name", "Start_Timestamp", "End_Timestamp")
	if err != nil {
		return err
	}
	t := counterTable{rows, newReadings(c), map[record.Kernel]uint64{}, map[uint64]bool{}}
	idColumn, nameColumn, valueColumn := t.column("Dispatch_Id"), t.column(counterNameColumn), t.column(counterValueColumn)
	var wide []column
	for i, name := range t.spelt {
		if counterName.MatchString(name) {
			wide = append(wide, column{name, i})
		}
	}
	if wide == nil && (nameColumn.index < 0 || valueColumn.index < 0) {
		return notATable("a table of counters", true, []string{counterNameColumn, counterValueColumn})
	}
	for t.next() {
		id := t.number(idColumn, math.MaxUint64)
		if !t.dispatches[id] {
			t.addDispatch(c, id)
		}
		for _, column := range wide {
			t.addValue(id, column.name, column)
		}
		if name := t.text(nameColumn); name != "" && !strings.Contains(name, "[") {
			t.addValue(id, name, valueColumn)
		}
	}
	return t.err
}

// addValue passes over a cell that is empty or no number, as a ratio of zeros is.
func (t *counterTable) addValue(id uint64, name string, c column) {
	text := t.text(c)
	if text == "" || strings.HasSuffix(strings.ToLower(text), "nan") || strings.HasSuffix(strings.ToLower(text), "inf") {
		return
	}
	value, err := parseReal(text)
	t.fail(c, err)
	t.readings.add(id, record.Counter{Name: name}, value)
}

func (t *counterTable) addDispatch(c *record.Capture, id uint64) {
	size := func(workloadName string) uint32 {
		column := t.column(workloadName)
		if column.index < 0 {
			column = t.column(cmp.Or(collectionNames[workloadName], workloadName))
		}
		return uint32(min(t.number(column, math.MaxUint64), math.MaxUint32))
	}
	k := record.Kernel{
		Name: t.text(t.column("Kernel_Name")), LDSBytes: size("LDS_Per_Workgroup"), ScratchBytes: size("Scratch_Per_Workitem"),
		VGPRs: size("Arch_VGPR"), AccumVGPRs: size("Accum_VGPR"), SGPRs: size("SGPR"),
	}
	if t.kernels[k] == 0 {
		t.kernels[k] = uint64(len(c.Kernels) + 1)
		c.Kernels = append(c.Kernels, k)
		c.Kernels[len(c.Kernels)-1].ID = t.kernels[k]
	}
	t.dispatches[id] = true
	c.Dispatches = append(c.Dispatches, record.Dispatch{
		ID: id, KernelID: t.kernels[k], AgentID: agentNamed(t.text(t.column("Agent_Id")), c.Agents), LDSBytes: k.LDSBytes, ScratchBytes: k.ScratchBytes,
		Start: t.timestamp("Start_Timestamp"), End: t.timestamp("End_Timestamp"),
		GridSize: record.Dim3{X: size("Grid_Size"), Y: 1, Z: 1}, WorkgroupSize: record.Dim3{X: size("Workgroup_Size"), Y: 1, Z: 1},
	})
}

// timestamp drops the fraction that rocprof-compute's mean of several passes can have.
func (t *counterTable) timestamp(name string) uint64 {
	c := t.column(name)
	if whole, fraction, _ := strings.Cut(t.text(c), "."); len(whole) > 3 && strings.Trim(fraction, "0123456789") == "" {
		value, err := parseWhole(whole, math.MaxUint64)
		t.fail(c, err)
		return value
	}
	return t.number(c, math.MaxUint64)
}
