package rocprof

import (
	"errors"
	"fmt"
	"io"
	"math"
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

// WorkloadFiles returns the files that make a capture a workload. A simulated one
// has facts of its chip, as package peaks gives them, and readings of all counters.
func WorkloadFiles(c *record.Capture, facts map[string]float64, release Release) ([]WorkloadFile, error) {
	if release != Release2025 && release != Release2026 {
		return nil, fmt.Errorf("unknown rocprof-compute release %d; the choices are %d and %d", release, Release2025, Release2026)
	}
	gpu, found := dispatchingAgent(c)
	if !found || !c.Fields.Has(record.FieldPC) {
		return nil, errors.New("rocprof-compute needs PCs, dispatches and their GPU, which this capture lacks; convert the JSON of a run with --kernel-trace")
	}
	files := []WorkloadFile{fixedFile(SystemInfoName, systemInfo(gpu, facts, release))}
	counters := WorkloadFile{CountersName, func(w io.Writer) error { return writeReadings(w, c, workloadColumns, nil) }}
	panels, format := "['2', '3', '4', '7', '10', '12', '21']", "rocpd"
	switch {
	case facts == nil:
		panels, format = "['21']", "csv"
		if release == Release2025 {
			files = append(files, fixedFile(CountersName, dispatchTable(c, gpu)))
		}
	case release == Release2026:
		counters.Name = resultsPrefix + "pmc_perf_0.csv.gz"
		fallthrough
	default:
		files = append(files, counters, fixedFile(RooflineName, rooflineTable(facts)))
	}
	config := fmt.Sprintf("filter_blocks: %s\nformat_rocprof_output: %s\npc_sampling: true\npc_sampling_method: %s\n", panels, format, c.Method)
	return append(files, fixedFile(ConfigName, []byte(config))), nil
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

const dispatchPipes = 4

// gpuModels gives rocprof-compute's series and model for a target.
var gpuModels = map[string][2]string{"gfx90a": {"MI200", "MI200"}, "gfx942": {"MI300", "MI300X_A1"}, "gfx950": {"MI350", "MI350"}}

// systemInfo describes the GPU. The analyzer reads the numbers that come from facts only
// for counters, and without facts they are 0. What tells of the host is empty.
func systemInfo(gpu record.Agent, facts map[string]float64, release Release) []byte {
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
	if facts != nil {
		texts["ip_blocks"] = "SQ|LDS|SQC|TA|TCP|TCC|SPI|roofline"
	}
	// A channel moves 32 bytes in a cycle of the memory's clock, and two CUs of a shader engine share a scalar cache.
	channels, engines := facts["l2_channels"]*facts["xcds"], float64(max(gpu.ShaderEngines, 1))
	memoryMHz := facts["nominal_dram"] * 1000 / 32 / max(channels, 1)
	for name, value := range map[string]float64{
		"gpu_l1": facts["l1_capacity"] / 1024, "gpu_l2": facts["l2_capacity"] / 1024, "max_mclk": memoryMHz, "cur_mclk": memoryMHz,
		"l2_banks": facts["l2_channels"], "total_l2_chan": channels, "num_hbm_channels": channels, "num_memory_channels": channels,
		"lds_banks_per_cu": facts["lds_banks"], "sqc_per_gpu": engines * math.Ceil(facts["compute_units"]/engines/2), "pipes_per_gpu": dispatchPipes,
	} {
		numbers[name] = uint32(math.Round(value))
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

// rooflineColumns pairs the columns of roofline.csv with the facts that they hold.
var rooflineColumns = strings.Fields(`HBMBw=dram MALLBw=infinity_cache L2Bw=l2 L1Bw=l1 LDSBw=lds
	FP16Flops=vector_f16 FP32Flops=vector_f32 FP64Flops=vector_f64 MFMAF4Flops=matrix_f6f4 MFMAF6Flops=matrix_f6f4 MFMAF6F4Flops=matrix_f6f4
	MFMAF8Flops=matrix_f8 MFMAF16Flops=matrix_f16 MFMABF16Flops=matrix_bf16 MFMAF32Flops=matrix_f32 MFMAF64Flops=matrix_f64 MFMAI8Ops=matrix_i8`)

// rooflineTable holds the chip's peaks in GB/s and GFLOP/s, where a real one holds measured rates.
func rooflineTable(facts map[string]float64) []byte {
	header, row := []byte("device,"), appendNumber(nil, 0)
	for _, column := range rooflineColumns {
		name, roof, _ := strings.Cut(column, "=")
		if peak := facts["peak_"+roof]; peak > 0 {
			header, row = append(header, name+","...), appendFloat(row, peak, true)
		}
	}
	return append(endRow(header), endRow(row)...)
}

// dispatchTable lists the dispatches, with no counters.
func dispatchTable(c *record.Capture, gpu record.Agent) []byte {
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
