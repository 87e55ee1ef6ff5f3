package rocprof

import (
	"bufio"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// The headers of a table with a row for each dispatch and counter: rocprofv3's, and rocprof-compute's.
var (
	collectionColumns = strings.Fields(`Correlation_Id Dispatch_Id Agent_Id Queue_Id Process_Id Thread_Id Grid_Size Kernel_Id
		Kernel_Name Workgroup_Size LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count Counter_Name Counter_Value
		Start_Timestamp End_Timestamp`)
	workloadColumns = strings.Fields(`GPU_ID Dispatch_ID Grid_Size Workgroup_Size LDS_Per_Workgroup Scratch_Per_Workitem Arch_VGPR
		Accum_VGPR SGPR Kernel_Name Start_Timestamp End_Timestamp Kernel_ID Counter_Name Counter_Value`)
)

// collectionNames gives rocprofv3's name for the columns that rocprof-compute calls otherwise.
var collectionNames = map[string]string{
	"Dispatch_ID": "Dispatch_Id", "Kernel_ID": "Kernel_Id", "LDS_Per_Workgroup": "LDS_Block_Size", "Scratch_Per_Workitem": "Scratch_Size",
	"Arch_VGPR": "VGPR_Count", "Accum_VGPR": "Accum_VGPR_Count", "SGPR": "SGPR_Count",
}

const counterNameColumn, counterValueColumn = "Counter_Name", "Counter_Value"

// WriteCounters writes the capture's counter_collection CSV: of the counters of some names, or for none of all.
func WriteCounters(w io.Writer, c *record.Capture, names ...string) error {
	return writeReadings(w, c, collectionColumns, names)
}

func writeReadings(w io.Writer, c *record.Capture, columns, names []string) error {
	out, rows := bufio.NewWriterSize(w, flushBytes), newTraceRows(c)
	out.Write(headerRow(columns))
	dispatches := dispatchesByID(c)
	// The cells before and after the counter's two are the same throughout a dispatch.
	var before, after, text []byte
	var last *record.Dispatch
	for _, r := range c.Readings {
		d, name := dispatches[r.DispatchID], c.Counters[r.Counter].Name
		if d == nil || names != nil && !slices.Contains(names, name) {
			continue
		}
		if split := slices.Index(columns, counterNameColumn); d != last {
			before, after, last = rows.appendCells(before[:0], d, columns[:split]), rows.appendCells(after[:0], d, columns[split+2:]), d
		}
		text = appendText(append(text[:0], before...), name)
		out.Write(endRow(append(appendFloat(text, r.Value, r.Value >= 1), after...)))
	}
	return out.Flush() // which returns the first error of any write
}

func dispatchesByID(c *record.Capture) map[uint64]*record.Dispatch {
	dispatches := map[uint64]*record.Dispatch{}
	for i := range c.Dispatches {
		dispatches[c.Dispatches[i].ID] = &c.Dispatches[i]
	}
	return dispatches
}

// appendCells adds a dispatch's cells of some columns of either header.
func (t *traceRows) appendCells(text []byte, d *record.Dispatch, columns []string) []byte {
	t.load(d)
	items := func(size record.Dim3) uint64 { return uint64(size.X) * uint64(size.Y) * uint64(size.Z) }
	own := map[string]uint64{"Process_Id": processID, "GPU_ID": t.node(d), "Grid_Size": items(d.GridSize), "Workgroup_Size": items(d.WorkgroupSize)}
	for _, column := range columns {
		if number, ok := own[column]; ok {
			text = appendNumber(text, number)
			continue
		}
		if name, ok := collectionNames[column]; ok {
			column = name
		}
		text = t.cells[slices.IndexFunc(t.cells, func(cell traceCell) bool { return cell.column == column })].appendTo(text)
	}
	return text
}

// appendFloat adds a cell as rocprofv3 does, with an exponent unless the value is large.
func appendFloat(row []byte, value float64, large bool) []byte {
	if large {
		return append(strconv.AppendFloat(row, value, 'f', 6, 64), ',')
	}
	return append(strconv.AppendFloat(row, value, 'e', 8, 64), ',')
}
