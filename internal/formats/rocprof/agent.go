package rocprof

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// simulatedModel marks a simulated capture. It stands in an agent's model
// name, which no consumer of rocprofv3's files interprets.
const simulatedModel = "wavesim (simulated)"

const (
	agentStructBytes = 312
	agentTypeCPU     = "1"
	agentTypeGPU     = "2"
	amdVendorID      = 0x1002
	maxWorkgroupSize = 1024
)

// An agent holds the values of an agent's leaves by path, strings unquoted.
// A number that it lacks is zero.
type agent map[string]string

type bitField struct {
	name string
	bits int
}

// capabilityBits lays out the CSV's Capability column from bit 0.
var capabilityBits = []bitField{
	{"HotPluggable", 1}, {"HSAMMUPresent", 1}, {"SharedWithGraphics", 1}, {"QueueSizePowerOfTwo", 1},
	{"QueueSize32bit", 1}, {"QueueIdleEvent", 1}, {"VALimit", 1}, {"WatchPointsSupported", 1},
	{"WatchPointsTotalBits", 4}, {"DoorbellType", 2}, {"AQLQueueDoubleMap", 1}, {"DebugTrapSupported", 1},
	{"WaveLaunchTrapOverrideSupported", 1}, {"WaveLaunchModeSupported", 1}, {"PreciseMemoryOperationsSupported", 1},
	{"DEPRECATED_SRAM_EDCSupport", 1}, {"Mem_EDCSupport", 1}, {"RASEventNotify", 1}, {"ASICRevision", 4},
	{"SRAM_EDCSupport", 1}, {"SVMAPISupported", 1}, {"CoherentHostAccess", 1}, {"DebugSupportedFirmware", 1},
}

// agentPaths lists an agent's leaves in the order that rocprofv3 writes them.
func agentPaths() []string {
	paths := strings.Fields(`size id.handle type cpu_cores_count simd_count mem_banks_count caches_count
		io_links_count cpu_core_id_base simd_id_base max_waves_per_simd lds_size_in_kb gds_size_in_kb num_gws
		wave_front_size num_xcc cu_count array_count num_shader_banks simd_arrays_per_engine cu_per_simd_array
		simd_per_cu max_slots_scratch_cu gfx_target_version vendor_id device_id location_id domain
		drm_render_minor num_sdma_engines num_sdma_xgmi_engines num_sdma_queues_per_engine num_cp_queues
		max_engine_clk_ccompute max_engine_clk_fcompute sdma_fw_version.uCodeSDMA sdma_fw_version.uCodeRes
		fw_version.uCode fw_version.Major fw_version.Minor fw_version.Stepping`)
	for _, f := range capabilityBits {
		paths = append(paths, "capability."+f.name)
	}
	paths = append(paths, strings.Fields(`cu_per_engine max_waves_per_cu family_id workgroup_max_size
		grid_max_size local_mem_size hive_id gpu_id workgroup_max_dim.x workgroup_max_dim.y workgroup_max_dim.z
		grid_max_dim.x grid_max_dim.y grid_max_dim.z name vendor_name product_name model_name node_id
		logical_node_id logical_node_type_id runtime_visibility.hsa runtime_visibility.hip
		runtime_visibility.rccl runtime_visibility.rocdecode`)...)
	for i := range 16 {
		paths = append(paths, "uuid.bytes.value"+strconv.Itoa(i))
	}
	return append(paths, "mem_banks", "caches", "io_links", "gpu_index")
}

func isAgentText(path string) bool { return strings.HasSuffix(path, "name") }

// modelledNumbers ties the numbers of a record.Agent to their paths.
func modelledNumbers(a *record.Agent) map[string]*uint32 {
	return map[string]*uint32{
		"node_id": &a.Node, "num_xcc": &a.Chiplets, "num_shader_banks": &a.ShaderEngines,
		"simd_arrays_per_engine": &a.ShaderArraysPerEngine, "cu_count": &a.CUs, "simd_per_cu": &a.SIMDsPerCU,
		"max_waves_per_simd": &a.WavesPerSIMD, "wave_front_size": &a.WaveSize, "lds_size_in_kb": &a.LDSKiB,
		"max_engine_clk_fcompute": &a.ClockMHz,
	}
}

// describeAgent spells out the GPU with the given index in the capture.
func describeAgent(c *record.Capture, index int) agent {
	gpu := c.Agents[index]
	arrays := uint64(gpu.ShaderEngines) * uint64(gpu.ShaderArraysPerEngine)
	cus := uint64(gpu.CUs)
	numbers := map[string]uint64{
		"size": agentStructBytes, "id.handle": gpu.ID, "vendor_id": amdVendorID,
		"gfx_target_version": targetVersion(gpu.Target), "simd_count": cus * uint64(gpu.SIMDsPerCU),
		"array_count": arrays, "cu_per_simd_array": (cus + arrays - 1) / max(arrays, 1),
		"cu_per_engine": cus / uint64(max(gpu.ShaderEngines, 1)), "max_waves_per_cu": uint64(gpu.SIMDsPerCU * gpu.WavesPerSIMD),
		"workgroup_max_size": maxWorkgroupSize, "workgroup_max_dim.x": maxWorkgroupSize,
		"workgroup_max_dim.y": maxWorkgroupSize, "workgroup_max_dim.z": maxWorkgroupSize,
		"grid_max_size": math.MaxUint32, "grid_max_dim.x": math.MaxInt32,
		"grid_max_dim.y": math.MaxUint16, "grid_max_dim.z": math.MaxUint16,
		"logical_node_id": uint64(gpu.Node), "logical_node_type_id": uint64(index), "gpu_index": uint64(index),
		"gpu_id": gpu.ID, "runtime_visibility.hsa": 1, "runtime_visibility.hip": 1,
		"runtime_visibility.rccl": 1, "runtime_visibility.rocdecode": 1,
	}
	for path, number := range modelledNumbers(&gpu) {
		numbers[path] = uint64(*number)
	}
	a := agent{
		"type": agentTypeGPU, "name": gpu.Target, "vendor_name": "AMD", "product_name": gpu.Product,
		"mem_banks": "[]", "caches": "[]", "io_links": "[]",
	}
	for path, number := range numbers {
		a[path] = strconv.FormatUint(number, 10)
	}
	if c.Simulated {
		a["model_name"] = simulatedModel
	}
	return a
}

// targetVersion turns gfx90a into 90010. The last two digits are hexadecimal.
func targetVersion(target string) uint64 {
	digits := strings.TrimPrefix(target, "gfx")
	cut := max(len(digits)-2, 0)
	major, _ := strconv.ParseUint(digits[:cut], 10, 8)
	low, _ := strconv.ParseUint(digits[cut:], 16, 8)
	return major*10000 + low>>4*100 + low&15
}

func (a agent) json() json.RawMessage {
	paths := agentPaths()
	before, end := nest(paths)
	var text []byte
	for i, path := range paths {
		text = append(text, before[i]...)
		if isAgentText(path) {
			text = append(text, compact(a[path])...)
		} else {
			text = append(text, cmp.Or(a[path], "0")...)
		}
	}
	return append(text, end...)
}

func flattenAgent(text json.RawMessage) (agent, error) {
	leaves, err := flatten(text)
	a := agent{}
	for _, leaf := range leaves {
		value := string(text[leaf.start:leaf.end])
		if value[0] == '"' {
			err = cmp.Or(err, json.Unmarshal(text[leaf.start:leaf.end], &value))
		}
		a[leaf.path] = value
	}
	return a, err
}

// addTo enters a GPU in the capture, and leaves other agents out.
func (a agent) addTo(c *record.Capture) error {
	if a["type"] != agentTypeGPU {
		return nil
	}
	gpu := record.Agent{Target: strings.TrimSpace(a["name"]), Product: a["product_name"]}
	numbers := modelledNumbers(&gpu)
	for _, path := range agentPaths() {
		if target := numbers[path]; target != nil && a[path] != "" {
			number, err := parseWhole(a[path], math.MaxUint32)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			*target = uint32(number)
		}
	}
	var err error
	if gpu.ID, err = parseWhole(cmp.Or(a["id.handle"], a["node_id"]), math.MaxUint64); err != nil {
		return fmt.Errorf("id: %w", err)
	}
	c.Agents = append(c.Agents, gpu)
	c.Simulated = c.Simulated || a["model_name"] == simulatedModel
	return nil
}
