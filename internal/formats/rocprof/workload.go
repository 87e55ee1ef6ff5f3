package rocprof

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// WorkloadPrefix starts the names of rocprofv3's files in a rocprof-compute workload.
const WorkloadPrefix = "ps_file"

// Release is a year's layout of rocprof-compute's workloads. Each refuses the
// other's sysinfo.csv.
type Release int

// The releases.
const (
	Release2025 Release = 2025
	Release2026 Release = 2026
)

// WorkloadFile is a file that `rocprof-compute analyze` needs beside the samples.
type WorkloadFile struct {
	Name  string
	Write func(io.Writer) error
}

// WorkloadFiles returns the files that make a capture a workload.
func WorkloadFiles(c *record.Capture, release Release) ([]WorkloadFile, error) {
	if release != Release2025 && release != Release2026 {
		return nil, fmt.Errorf("unknown rocprof-compute release %d; the choices are %d and %d", release, Release2025, Release2026)
	}
	gpu, found := dispatchingAgent(c)
	if !found || !c.Fields.Has(record.FieldPC) {
		return nil, errors.New("rocprof-compute needs PCs, dispatches and their GPU, which this capture lacks; convert the JSON of a run with --kernel-trace")
	}
	config := fmt.Sprintf("filter_blocks:\n- '21'\nformat_rocprof_output: csv\npc_sampling: true\npc_sampling_method: %s\n", c.Method)
	files := []WorkloadFile{fixedFile("sysinfo.csv", systemInfo(gpu, release)), fixedFile("profiling_config.yaml", []byte(config))}
	if release == Release2025 {
		files = append(files, fixedFile("pmc_perf.csv", counterTable(c, gpu)))
	}
	return files, nil
}

func fixedFile(name string, content []byte) WorkloadFile {
	return WorkloadFile{name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}}
}

func dispatchingAgent(c *record.Capture) (record.Agent, bool) {
	for _, gpu := range c.Agents {
		if len(c.Dispatches) > 0 && gpu.ID == c.Dispatches[0].AgentID {
			return gpu, true
		}
	}
	return record.Agent{}, false
}

// gpuModels gives rocprof-compute's series and model for a target.
var gpuModels = map[string][2]string{"gfx90a": {"MI200", "MI200"}, "gfx942": {"MI300", "MI300X_A1"}, "gfx950": {"MI350", "MI350"}}

// systemInfo describes the GPU as far as a capture does. The analyzer reads the
// other numbers only for counters, so they are 0; what tells of the host is empty.
func systemInfo(gpu record.Agent, release Release) []byte {
	columns := `command ip_blocks timestamp version hostname cpu_model sbios linux_distro linux_kernel_version
		amd_gpu_kernel_version cpu_memory gpu_memory rocm_version vbios compute_partition memory_partition gpu_series
		gpu_model gpu_arch gpu_chip_id gpu_l1 gpu_l2 cu_per_gpu simd_per_cu se_per_gpu wave_size workgroup_max_size
		max_waves_per_cu max_sclk max_mclk cur_sclk cur_mclk total_l2_chan lds_banks_per_cu sqc_per_gpu pipes_per_gpu num_xcd`
	if release == Release2025 {
		columns = "workload_name " + columns + " num_hbm_channels"
	} else {
		columns = "workload_path " + columns + " sa_per_se l2_banks num_memory_channels"
	}
	model := gpuModels[gpu.Target]
	if strings.Contains(gpu.Product, "MI300A") {
		model[1] = "MI300A_A1"
	}
	texts := map[string]string{
		"workload_name": "wavesim", "workload_path": ".", "command": "wavesim", "ip_blocks": "SQ",
		"compute_partition": "SPX", "memory_partition": "NPS1", "gpu_series": model[0], "gpu_model": model[1], "gpu_arch": gpu.Target,
	}
	numbers := map[string]uint32{
		"version": 3, "cu_per_gpu": gpu.CUs, "simd_per_cu": gpu.SIMDsPerCU, "se_per_gpu": gpu.ShaderEngines,
		"sa_per_se": gpu.ShaderArraysPerEngine, "wave_size": gpu.WaveSize, "workgroup_max_size": maxWorkgroupSize,
		"max_waves_per_cu": gpu.SIMDsPerCU * gpu.WavesPerSIMD, "max_sclk": gpu.ClockMHz, "cur_sclk": gpu.ClockMHz, "num_xcd": gpu.Chiplets,
	}
	for name := range strings.FieldsSeq(`gpu_l1 gpu_l2 max_mclk cur_mclk total_l2_chan lds_banks_per_cu sqc_per_gpu
		pipes_per_gpu num_hbm_channels l2_banks num_memory_channels`) {
		numbers[name] = 0
	}
	rows := headerRow(strings.Fields(columns))
	for name := range strings.FieldsSeq(columns) {
		if number, ok := numbers[name]; ok {
			rows = appendNumber(rows, uint64(number))
		} else {
			rows = appendText(rows, texts[name])
		}
	}
	return endRow(rows)
}

// counterTable lists the dispatches, with no counters.
func counterTable(c *record.Capture, gpu record.Agent) []byte {
	names := map[uint64]string{}
	for _, k := range c.Kernels {
		names[k.ID] = kernelName(k)
	}
	rows := headerRow(strings.Fields("Kernel_Name Dispatch_ID GPU_ID Start_Timestamp End_Timestamp"))
	for _, d := range c.Dispatches {
		rows = appendText(rows, names[d.KernelID])
		for _, number := range []uint64{d.ID, uint64(gpu.Node), d.Start, d.End} {
			rows = appendNumber(rows, number)
		}
		rows = endRow(rows)
	}
	return rows
}
