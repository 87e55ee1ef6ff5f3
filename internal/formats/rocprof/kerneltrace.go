package rocprof

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// ldsBlockBytes is the unit to which the trace rounds a kernel's LDS.
const ldsBlockBytes = 512

const dispatchDomain = "KERNEL_DISPATCH"

// traceCell ties a column of the kernel trace to one of three kinds of value.
type traceCell struct {
	column string
	text   *string
	wide   *uint64
	narrow *uint32
}

// traceRow is one line of the kernel trace.
type traceRow struct {
	kind, agent string
	dispatch    record.Dispatch
	kernel      record.Kernel
}

func (r *traceRow) cells() []traceCell {
	d, k := &r.dispatch, &r.kernel
	return []traceCell{
		{column: "Kind", text: &r.kind},
		{column: "Agent_Id", text: &r.agent},
		{column: "Queue_Id", wide: &d.QueueID},
		{column: "Stream_Id", wide: &d.StreamID},
		{column: "Thread_Id", wide: &d.ThreadID},
		{column: "Dispatch_Id", wide: &d.ID},
		{column: "Kernel_Id", wide: &d.KernelID},
		{column: "Kernel_Name", text: &k.Name},
		{column: "Correlation_Id", wide: &d.CorrelationID},
		{column: "Start_Timestamp", wide: &d.Start},
		{column: "End_Timestamp", wide: &d.End},
		{column: "LDS_Block_Size", narrow: &k.LDSBytes},
		{column: "Scratch_Size", narrow: &d.ScratchBytes},
		{column: "VGPR_Count", narrow: &k.VGPRs},
		{column: "Accum_VGPR_Count", narrow: &k.AccumVGPRs},
		{column: "SGPR_Count", narrow: &k.SGPRs},
		{column: "Workgroup_Size_X", narrow: &d.WorkgroupSize.X},
		{column: "Workgroup_Size_Y", narrow: &d.WorkgroupSize.Y},
		{column: "Workgroup_Size_Z", narrow: &d.WorkgroupSize.Z},
		{column: "Grid_Size_X", narrow: &d.GridSize.X},
		{column: "Grid_Size_Y", narrow: &d.GridSize.Y},
		{column: "Grid_Size_Z", narrow: &d.GridSize.Z},
	}
}

func (cell traceCell) appendTo(text []byte) []byte {
	switch {
	case cell.text != nil:
		return appendText(text, *cell.text)
	case cell.wide != nil:
		return appendNumber(text, *cell.wide)
	}
	return appendNumber(text, uint64(*cell.narrow))
}

// traceRows gives the cells of one of a capture's dispatches at a time.
type traceRows struct {
	row     traceRow
	cells   []traceCell // of row
	kernels map[uint64]record.Kernel
	nodes   map[uint64]uint64
}

func newTraceRows(c *record.Capture) *traceRows {
	t := &traceRows{kernels: map[uint64]record.Kernel{}, nodes: map[uint64]uint64{}}
	t.cells = t.row.cells()
	for _, k := range c.Kernels {
		k.Name = kernelName(k)
		k.LDSBytes = (k.LDSBytes + ldsBlockBytes - 1) &^ (ldsBlockBytes - 1)
		t.kernels[k.ID] = k
	}
	for _, a := range c.Agents {
		t.nodes[a.ID] = uint64(a.Node)
	}
	return t
}

func (t *traceRows) node(d *record.Dispatch) uint64 {
	if node, listed := t.nodes[d.AgentID]; listed {
		return node
	}
	return d.AgentID
}

func (t *traceRows) load(d *record.Dispatch) {
	t.row = traceRow{dispatchDomain, "Agent " + strconv.FormatUint(t.node(d), 10), *d, t.kernels[d.KernelID]}
}

// WriteKernelTrace writes the capture's kernel_trace CSV.
func WriteKernelTrace(w io.Writer, c *record.Capture) error {
	out, rows := bufio.NewWriterSize(w, flushBytes), newTraceRows(c)
	var text []byte
	for _, cell := range rows.cells {
		text = appendText(text, cell.column)
	}
	out.Write(endRow(text))
	for i := range c.Dispatches {
		rows.load(&c.Dispatches[i])
		text = text[:0]
		for _, cell := range rows.cells {
			text = cell.appendTo(text)
		}
		out.Write(endRow(text))
	}
	return out.Flush() // which returns the first error of any write
}

// readKernelTrace needs the capture's agents to be read already. Columns that
// a release lacks read as zero.
func readKernelTrace(file *textFile, c *record.Capture) error {
	t, err := newTable(file, "a kernel trace", "Dispatch_Id", "Kernel_Id", "Kernel_Name", "Correlation_Id")
	if err != nil {
		return err
	}
	var row traceRow
	cells := row.cells()
	columns := make([]column, len(cells))
	for i, cell := range cells {
		columns[i] = t.column(cell.column)
	}
	seen := map[uint64]bool{}
	for t.next() {
		for i, cell := range cells {
			switch {
			case cell.text != nil:
				*cell.text = plainSpaces(t.text(columns[i]))
			case cell.wide != nil:
				*cell.wide = t.number(columns[i], math.MaxUint64)
			default:
				*cell.narrow = uint32(t.number(columns[i], math.MaxUint32))
			}
		}
		row.dispatch.AgentID = agentNamed(row.agent, c.Agents)
		row.dispatch.LDSBytes = row.kernel.LDSBytes
		c.Dispatches = append(c.Dispatches, row.dispatch)
		if id := row.dispatch.KernelID; !seen[id] {
			seen[id] = true
			row.kernel.ID, row.kernel.ScratchBytes = id, row.dispatch.ScratchBytes
			c.Kernels = append(c.Kernels, row.kernel)
		}
	}
	return t.err
}

// agentNamed finds the id of "Agent 2" or "2", which name a node, or of
// "GPU 0", which counts the GPUs.
func agentNamed(name string, gpus []record.Agent) uint64 {
	number, _ := strconv.ParseUint(name[strings.LastIndexByte(name, ' ')+1:], 10, 64)
	if strings.HasPrefix(name, "GPU") && number < uint64(len(gpus)) {
		return gpus[number].ID
	}
	return number
}
