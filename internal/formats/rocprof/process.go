package rocprof

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

const processID = 1

// metadataFormat describes a process that never ran. It says nothing of the
// host, so that equal runs give equal bytes.
const metadataFormat = `{"node":{"id":0,"hash":0,"machine_id":"00000000000000000000000000000000",
"system_name":"wavesim","hostname":"wavesim","release":"","version":"","hardware_name":"","domain_name":""},
"pid":%d,"init_time":%d,"fini_time":%d,"command":["wavesim"],
"config":{"output_path":"","output_file":"","tmp_directory":"","raw_output_path":"","raw_output_file":"",
"raw_tmp_directory":"","perfetto_shmem_size_hint":64,"perfetto_buffer_size":1048576,
"perfetto_buffer_fill_policy":"discard","perfetto_backend":"inprocess","summary":false,"summary_per_domain":false,
"summary_groups":[],"summary_unit":"nsec","summary_file":"stderr","csv_output":false,"json_output":true,
"pftrace_output":false,"otf2_output":false,"summary_output":false,"rocpd_output":false,"kernel_rename":false,
"group_by_queue":false,"annotate_args":false,"annotate_kfd":false,"annotate_pmc":false}}`

// otherTraces are the arrays between the dispatches and the samples.
var otherTraces = strings.Fields(`hip_api hsa_api marker_api rccl_api memory_copy memory_allocation
	scratch_memory kfd rocdecode_api rocjpeg_api`)

// writeTables writes a results file up to its first array of samples, with the
// given entries of the capture's instruction table. Write errors stick in out.
func writeTables(out *bufio.Writer, c *record.Capture, instructions []int32) error {
	texts := defaultStrings()
	stringsErr := decodeKept(c.Verbatim, "strings", &texts)
	texts.Instructions, texts.Comments = []string{}, []string{}
	for _, index := range instructions {
		texts.Instructions = append(texts.Instructions, c.Instructions[index].Text)
		texts.Comments = append(texts.Comments, c.Instructions[index].Comment)
	}
	agents := []json.RawMessage{}
	for i := range c.Agents {
		agents = append(agents, describeAgent(c, i).json())
	}
	codeObjects, codeObjectsErr := byID(c.CodeObjects, codeObjectJSON{}, codeObjectToJSON)
	kernels, kernelsErr := byID(c.Kernels, placeholderKernel, kernelToJSON)
	if err := cmp.Or(stringsErr, codeObjectsErr, kernelsErr); err != nil {
		return err
	}
	kept := func(key string, otherwise json.RawMessage) json.RawMessage {
		if original := c.Verbatim[key]; original != nil {
			return compact(original)
		}
		return otherwise
	}
	fmt.Fprintf(out, `{%q:[{"metadata":%s,"agents":%s,"counters":%s,"strings":%s,`,
		toolKey, kept("metadata", metadata(c)), kept("agents", compact(agents)), countersJSON(c), compact(texts))
	fmt.Fprintf(out, `"code_objects":%s,"kernel_symbols":%s,"host_functions":%s,"summary":%s,`,
		kept("code_objects", codeObjects), kept("kernel_symbols", kernels), kept("host_functions", json.RawMessage("[]")), summaryJSON(c))
	out.WriteString(`"callback_records":{"counter_collection":[`)
	writeCollection(out, c)
	out.WriteString(`]},"buffer_records":{"kernel_dispatch":[`)
	for i, d := range c.Dispatches {
		if i > 0 {
			out.WriteByte(',')
		}
		out.Write(compact(dispatchToJSON(d)))
	}
	out.WriteByte(']')
	for _, key := range otherTraces {
		fmt.Fprintf(out, `,%q:[]`, key)
	}
	return nil
}

func metadata(c *record.Capture) json.RawMessage {
	var start, end uint64
	for i, d := range c.Dispatches {
		if i == 0 || d.Start < start {
			start = d.Start
		}
		end = max(end, d.End)
	}
	return compact(json.RawMessage(fmt.Sprintf(metadataFormat, processID, start, end)))
}
