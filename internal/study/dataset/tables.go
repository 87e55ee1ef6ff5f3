package dataset

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/formats/columnar"
	"github.com/wavesim/wavesim/internal/formats/spool"
	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/study/table"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// write writes a run's own files. Each method has a table of its own, since their columns differ.
func (t *trial) write(files *batch.Files, c *record.Capture, f flawed, exact *truth.Dispatch) {
	run, partition := fmt.Sprintf("run-%06d", t.index), partitionOf(t.Split)+"label="+t.Label+"/"
	if len(f.samples) > 0 {
		files.Write(t.Method+partition+run+"_samples.parquet", func(w io.Writer) error {
			return columnar.WriteLabelledSamples(w, columnar.Parquet, c, spool.InMemory(f.samples), func(from, to int) []columnar.Column {
				return []columnar.Column{
					columnar.Unsigned("run", 8, slices.Repeat([]uint64{uint64(t.index)}, to-from)),
					columnar.Labels("imperfection", flawNames, f.kinds[from:to]),
					columnar.Unsigned("true_offset", 8, f.offsets[from:to]),
				}
			})
		})
	}
	files.Write("instructions"+partition+run+".parquet", t.instructionTable(exact))
	files.Write("waits"+partition+run+".parquet", t.waitTable(exact))
	if t.spec.formats == nil || len(f.samples) == 0 {
		return
	}
	files.Add("rocprofv3", func(folder string) ([]string, error) {
		w, err := capture.Create(folder, run, t.spec.formats, c)
		if err != nil {
			return nil, err
		}
		defer w.Abort()
		if err := w.Write(f.samples); err != nil {
			return nil, err
		}
		return w.Close()
	})
}

func (t *trial) instructionTable(exact *truth.Dispatch) func(io.Writer) error {
	type row = truth.Instruction
	return table.Parquet(append([]table.Column[row]{
		table.Count("run", func(*row) uint64 { return uint64(t.index) }),
		table.Count("offset", func(r *row) uint64 { return r.Offset }),
		table.Text("instruction", func(r *row) string { return r.Text }),
		table.Text("instruction_comment", func(r *row) string { return r.Comment }),
		table.Count("executed", func(r *row) uint64 { return r.Executed }),
	}, table.WaveCycles(func(r *row) truth.WaveCycles { return r.WaveCycles })...), exact.Instructions)
}

func (t *trial) waitTable(exact *truth.Dispatch) func(io.Writer) error {
	type row struct {
		wait uint64
		load truth.Wait
	}
	var rows []row
	for _, inst := range exact.Instructions {
		for _, load := range inst.Waits {
			rows = append(rows, row{inst.Offset, load})
		}
	}
	return table.Parquet([]table.Column[row]{
		table.Count("run", func(*row) uint64 { return uint64(t.index) }),
		table.Count("wait_offset", func(r *row) uint64 { return r.wait }),
		table.Count("load_offset", func(r *row) uint64 { return r.load.Offset }),
		table.Count("wave_cycles", func(r *row) uint64 { return r.load.Cycles }),
	}, rows)
}

func (s *Spec) finish(records []batch.Record[Run], files *batch.Files) error {
	failure := table.Text("error", func(r *batch.Record[Run]) string { return r.Error })
	files.Write("runs.parquet", table.Parquet(append(s.runColumns(), failure), records))
	files.Write("README.md", func(w io.Writer) error { return s.writeCard(w, s.Summarise(records)) })
	return files.Err()
}

func (s *Spec) runColumns() []table.Column[batch.Record[Run]] {
	type row = batch.Record[Run]
	sizes := func(s [3]int) string { return fmt.Sprintf("%d,%d,%d", s[0], s[1], s[2]) }
	columns := append([]table.Column[row]{
		table.Count("run", func(r *row) uint64 { return uint64(r.Index) }),
		table.Text("split", func(r *row) string { return r.Result.Split }),
		table.Text("label", func(r *row) string { return r.Result.Label }),
		table.Text("top_limit", func(r *row) string { return r.Result.TopLimit }),
		table.Text("planted", func(r *row) string { return r.Result.Planted }),
		table.Float("strength", func(r *row) float64 { return r.Result.Strength }),
		table.Text("kernel", func(r *row) string { return r.Result.Kernel }),
		table.Text("chip", func(r *row) string { return r.Result.Chip }),
		table.Text("settings", func(r *row) string { return strings.Trim(fmt.Sprint(r.Result.Settings), "[]") }),
		table.Text("grid", func(r *row) string { return sizes(r.Result.Grid) }),
		table.Text("block", func(r *row) string { return sizes(r.Result.Block) }),
		table.Count("seed", func(r *row) uint64 { return uint64(r.Result.Seed) }),
		table.Text("method", func(r *row) string { return r.Result.Method }),
		table.Count("interval", func(r *row) uint64 { return r.Result.Interval }),
		table.Count("samples", func(r *row) uint64 { return r.Result.Samples }),
		table.Count("dropped", func(r *row) uint64 { return r.Result.Dropped }),
		table.Count("violations", func(r *row) uint64 { return r.Result.Violations }),
		table.Count("cycles", func(r *row) uint64 { return r.Result.Cycles }),
		table.Count("time_ns", func(r *row) uint64 { return r.Result.TimeNS }),
		table.Count("wave_instructions", func(r *row) uint64 { return r.Result.WaveInstructions }),
	}, table.WaveCycles(func(r *row) truth.WaveCycles { return r.Result.WaveCycles })...)
	changes := limitNames()
	for _, edit := range s.edits {
		changes = append(changes, edit.ID)
	}
	for _, limit := range changes {
		columns = append(columns, table.Keyed("speed_up_"+limit, limit, func(r *row) map[string]float64 { return r.Result.SpeedUps }))
	}
	return slices.Concat(columns, []table.Column[row]{
		table.Text("labels", func(r *row) string { return strings.Join(r.Result.Labels, " ") }),
		table.Text("family", func(r *row) string { return r.Result.Family }),
		table.Text("extrapolated", func(r *row) string { return strconv.FormatBool(r.Result.Extrapolated) }),
	}, table.Counters(s.counters, func(r *row) map[string]float64 { return r.Result.Counters }))
}
