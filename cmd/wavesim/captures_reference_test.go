//go:build reference

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const realCaptures = "../../../shared/rocprofv3/captures"

// The counts are those of the captures' SOURCES.md.
func TestRealCaptures(t *testing.T) {
	for name, want := range map[string]map[string]uint64{
		"sdk-docs/pc_sampling_host_trap.csv":                 {"UNKNOWN": 79},
		"sdk-docs/pc_sampling_host_trap_debug.csv":           {"UNKNOWN": 21},
		"sdk-docs/pc_sampling_stochastic_debug.csv":          {"ISSUED": 20, "WAITCNT": 71, "ALU_DEPENDENCY": 5, "NO_INSTRUCTION_AVAILABLE": 1},
		"mi300x-vcopy-1m/ps_file_pc_sampling_stochastic.csv": {"WAITCNT": 1},
		"mi300x-vcopy-1m/ps_file_results.json":               {"WAITCNT": 1},
		"mi300x-vcopy-16m/ps_file_results.json": {
			"ISSUED": 10, "WAITCNT": 375, "NO_INSTRUCTION_AVAILABLE": 3, "ALU_DEPENDENCY": 1, "ARBITER_NOT_WIN": 1,
		},
	} {
		original, dir := filepath.Join(realCaptures, name), t.TempDir()
		paths := []string{original}
		for _, format := range []string{"csv", "json", "parquet", "arrow"} {
			paths = append(paths, filepath.Join(dir, "a."+format))
			printed(t, "convert", original, paths[len(paths)-1])
		}
		printed(t, "validate", filepath.Dir(original))
		printed(t, append([]string{"validate"}, paths...)...)
		for _, path := range paths {
			var profile struct {
				States map[string]struct{ Samples uint64 }
			}
			if err := json.Unmarshal(printed(t, "report", path, "--json", "--html", filepath.Join(dir, "a.html")), &profile); err != nil {
				t.Fatal(err)
			}
			got := map[string]uint64{}
			for state, count := range profile.States {
				got[state] = count.Samples
			}
			if !maps.Equal(got, want) {
				t.Errorf("%s as %s has %v, want %v", name, path, got, want)
			}
		}
	}
}

// rocprofv3 wrote this run in both formats, so the CSV files that its JSON converts to are known.
func TestRealFilesConvertToThemselves(t *testing.T) {
	run, dir := filepath.Join(realCaptures, "mi300x-vcopy-1m", "ps_file"), t.TempDir()
	printed(t, "convert", run+"_results.json", filepath.Join(dir, "a.parquet"))
	printed(t, "convert", filepath.Join(dir, "a.parquet"), filepath.Join(dir, "a_pc_sampling_stochastic.csv"))
	for _, suffix := range []string{"_pc_sampling_stochastic.csv", "_kernel_trace.csv", "_agent_info.csv"} {
		want, wantErr := os.ReadFile(run + suffix)
		got, gotErr := os.ReadFile(filepath.Join(dir, "a"+suffix))
		want = bytes.Replace(want, []byte("2893521536"), []byte("746037888"), 1) // the JSON has no key for bit 31 of Capability
		if wantErr != nil || gotErr != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: %v %v\n%s\nwant\n%s", suffix, wantErr, gotErr, got, want)
		}
	}
}

// pyarrowCheck compares a table with the JSON that it came from, and saves it again as pyarrow would.
const pyarrowCheck = `
import json, sys, pyarrow as pa, pyarrow.feather, pyarrow.parquet as pq
process = json.load(open(sys.argv[1]))["rocprofiler-sdk-tool"][0]
want = [(s["record"]["timestamp"], s["record"]["exec_mask"], process["strings"]["pc_sample_instructions"][s["inst_index"]],
         s["record"]["snapshot"]["stall_reason"].split("REASON_")[1]) for s in process["buffer_records"]["pc_sample_stochastic"]]
for table in pq.read_table("a.parquet"), pa.ipc.open_file("a.arrow").read_all():
    table.validate(full=True)
    assert want == list(zip(*(table[c].to_pylist() for c in ("timestamp", "exec_mask", "instruction", "reason"))))
    assert pa.types.is_dictionary(table["reason"].type) and table.schema.metadata[b"wavesim.version"] == b"1"
group = pq.ParquetFile("a.parquet").metadata.row_group(0)
for column in map(group.column, range(group.num_columns)):
    values, claimed = table[column.path_in_schema].to_pylist(), column.statistics
    assert (claimed.min, claimed.max) == (min(values), max(values)) and not claimed.has_distinct_count, column
pq.write_table(table, "paged.parquet", compression="zstd", data_page_version="2.0", data_page_size=64, write_batch_size=50)
table.to_pandas().to_parquet("pandas.parquet", compression="gzip")
bare = pa.table({c: table[c] for c in table.column_names}) # nullable columns, no metadata
for name, t in ("kept", table), ("bare", bare):
    pq.write_table(t, name + ".parquet", row_group_size=100)
    pa.feather.write_feather(t, name + ".arrow", chunksize=100)
`

func TestPyarrowAgrees(t *testing.T) {
	original, err := filepath.Abs(filepath.Join(realCaptures, "mi300x-vcopy-16m", "ps_file_results.json"))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	printed(t, "convert", original, "a.parquet")
	printed(t, "convert", original, "a.arrow")
	if out, err := exec.Command(cmp.Or(os.Getenv("WAVESIM_PYTHON"), "python3"), "-c", pyarrowCheck, original).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var want []byte
	for _, name := range []string{original, "kept.parquet", "kept.arrow", "bare.parquet", "bare.arrow", "paged.parquet", "pandas.parquet"} {
		printed(t, "convert", name, "b.csv")
		got, err := os.ReadFile("b.csv")
		if want == nil {
			want = got
		}
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s holds other samples (%v)", name, err)
		}
	}
}
