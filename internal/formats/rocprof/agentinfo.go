package rocprof

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// agentInfoKey is where Capture.Verbatim keeps the rows of an agent_info file.
const agentInfoKey = "agent_info"

var agentColumns = strings.Fields(`Node_Id Logical_Node_Id Agent_Type Cpu_Cores_Count Simd_Count Cpu_Core_Id_Base
	Simd_Id_Base Max_Waves_Per_Simd Lds_Size_In_Kb Gds_Size_In_Kb Num_Gws Wave_Front_Size Num_Xcc Cu_Count
	Array_Count Num_Shader_Banks Simd_Arrays_Per_Engine Cu_Per_Simd_Array Simd_Per_Cu Max_Slots_Scratch_Cu
	Gfx_Target_Version Vendor_Id Device_Id Location_Id Domain Drm_Render_Minor Num_Sdma_Engines
	Num_Sdma_Xgmi_Engines Num_Sdma_Queues_Per_Engine Num_Cp_Queues Max_Engine_Clk_Ccompute Max_Engine_Clk_Fcompute
	Sdma_Fw_Version Fw_Version Capability Cu_Per_Engine Max_Waves_Per_Cu Family_Id Workgroup_Max_Size Grid_Max_Size
	Local_Mem_Size Hive_Id Gpu_Id Workgroup_Max_Dim_X Workgroup_Max_Dim_Y Workgroup_Max_Dim_Z Grid_Max_Dim_X
	Grid_Max_Dim_Y Grid_Max_Dim_Z Name Vendor_Name Product_Name Model_Name`)

// agentPathOf returns the JSON path that a column repeats.
func agentPathOf(column string) string {
	switch column {
	case "Agent_Type":
		return "type"
	case "Sdma_Fw_Version":
		return "sdma_fw_version.uCodeSDMA"
	case "Fw_Version":
		return "fw_version.uCode"
	}
	return strings.Replace(strings.ToLower(column), "_dim_", "_dim.", 1)
}

var agentTypeNames = map[string]string{agentTypeCPU: "CPU", agentTypeGPU: "GPU"}

// WriteAgentInfo writes the capture's agent_info CSV.
func WriteAgentInfo(w io.Writer, c *record.Capture) error {
	agents, err := allAgents(c)
	if err != nil {
		return err
	}
	rows := headerRow(agentColumns)
	for _, a := range agents {
		for _, column := range agentColumns {
			switch path := agentPathOf(column); {
			case path == "type":
				rows = appendText(rows, agentTypeNames[a[path]])
			case path == "capability" && a[path] == "":
				rows = appendNumber(rows, a.capability())
			case isAgentText(path) || strings.Trim(a[path], "0123456789") != "":
				rows = appendText(rows, a[path])
			default:
				rows = append(append(rows, cmp.Or(a[path], "0")...), ',')
			}
		}
		rows = endRow(rows)
	}
	_, err = w.Write(rows)
	return err
}

// allAgents describes the agents in as much detail as the source gave.
func allAgents(c *record.Capture) ([]agent, error) {
	var agents []agent
	var texts []json.RawMessage
	if err := cmp.Or(decodeKept(c.Verbatim, agentInfoKey, &agents), decodeKept(c.Verbatim, "agents", &texts)); err != nil {
		return nil, err
	}
	for _, text := range texts {
		a, err := flattenAgent(text)
		if err != nil {
			return nil, err
		}
		agents = append(agents, a)
	}
	if agents == nil {
		for i := range c.Agents {
			agents = append(agents, describeAgent(c, i))
		}
	}
	return agents, nil
}

func (a agent) capability() uint64 {
	var word uint64
	shift := 0
	for _, f := range capabilityBits {
		value, _ := strconv.ParseUint(a["capability."+f.name], 10, f.bits)
		word |= value << shift
		shift += f.bits
	}
	return word
}

func readAgentInfo(file *textFile, c *record.Capture) error {
	t, err := newTable(file, "an agent list", "Node_Id", "Agent_Type", "Name")
	if err != nil {
		return err
	}
	var agents []agent
	for t.next() {
		a := agent{}
		for _, name := range agentColumns {
			a[agentPathOf(name)] = t.text(t.column(name))
		}
		for number, name := range agentTypeNames {
			if strings.EqualFold(a["type"], name) {
				a["type"] = number
			}
		}
		if err := a.addTo(c); err != nil {
			return fmt.Errorf("line %d, column %w", t.line(), err)
		}
		agents = append(agents, a)
	}
	c.Verbatim = map[string]json.RawMessage{agentInfoKey: compact(agents)}
	return t.err
}
