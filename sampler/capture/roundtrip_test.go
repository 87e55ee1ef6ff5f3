package capture_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/internal/testkit/testcapture"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
)

// row is a sample with its instruction in place of the index, which files renumber.
type row struct {
	record.Sample
	inst record.Instruction
}

func rowsOf(c *record.Capture, samples []record.Sample) []row {
	var rows []row
	for _, s := range samples {
		inst := c.InstructionOf(&s)
		s.Instruction = min(s.Instruction, 0)
		rows = append(rows, row{s, inst})
	}
	return rows
}

func tryRead(path string) (*record.Capture, []row, error) {
	r, err := capture.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	var rows []row
	err = record.EachBatch(r, func(batch []record.Sample) error {
		rows = append(rows, rowsOf(r.Capture(), batch)...)
		return nil
	})
	return r.Capture(), rows, err
}

func read(t *testing.T, path string) (*record.Capture, []row) {
	t.Helper()
	c, rows, err := tryRead(path)
	if err != nil {
		t.Fatal(err)
	}
	return c, rows
}

func content(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func save(t testing.TB, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func convert(t *testing.T, from, name string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), name)
	if _, _, err := capture.Convert(t.Context(), from, to); err != nil {
		t.Fatal(err)
	}
	return to
}

func sameRows(t *testing.T, got, want []row) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d samples, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("sample %d is\n%+v, want\n%+v", i, got[i], want[i])
		}
	}
}

// noisy fills every field with random bits, and gives texts that need escaping.
func noisy(method record.Method, count int) (*record.Capture, []record.Sample) {
	c, samples := testcapture.New(testcapture.Spec{Method: method, Samples: count})
	c.Simulated = true
	if method == record.Stochastic {
		c.Fields |= record.FieldLockError | record.FieldMemoryCounters
	}
	c.Instructions[5].Comment = `C:\a "b", <c>;é.hip:1 -> 日本.h:?`
	c.Kernels[0].Name = `void f<"a,b">(int, float)`
	random := rand.New(rand.NewPCG(1, 2))
	for i := range samples {
		for _, f := range samplefield.All {
			if !c.Fields.Has(f.Group) {
				continue
			}
			value := random.Uint64()
			if f.Names != nil {
				value %= f.Max + 1
			} else {
				value &= f.Max
			}
			f.Set(&samples[i], value)
		}
		if samples[i].HasMemoryCounters = samples[i].HasMemoryCounters && i > 0; !samples[i].HasMemoryCounters {
			samples[i].Memory = record.MemoryCounters{}
		}
		if i%50 == 7 {
			samples[i].Instruction = record.NoInstruction
		}
	}
	return c, samples
}

func TestRoundTripKeepsEveryBit(t *testing.T) {
	for _, method := range []record.Method{record.Stochastic, record.HostTrap} {
		for _, name := range []string{"a.json", "a.json.gz", "a.parquet", "a.arrow"} {
			t.Run(method.String()+"/"+name, func(t *testing.T) {
				want, samples := noisy(method, 5000)
				got, rows := read(t, testcapture.Write(t, name, want, samples))
				sameRows(t, rows, rowsOf(want, samples))
				got.Instructions, got.Verbatim = want.Instructions, nil
				if !reflect.DeepEqual(got, want) {
					t.Errorf("the tables are\n%+v, want\n%+v", got, want)
				}
			})
		}
	}
}

func TestSeveralRowGroups(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 1<<16 + 300, Copies: 300})
	for _, name := range []string{"a.parquet", "a.arrow"} {
		_, rows := read(t, testcapture.Write(t, name, c, samples))
		sameRows(t, rows, rowsOf(c, samples))
	}
}

func TestCSVKeepsItsColumns(t *testing.T) {
	c, samples := noisy(record.Stochastic, 500)
	for _, name := range []string{"a_pc_sampling_stochastic.csv", "a.csv.gz"} {
		got, rows := read(t, testcapture.Write(t, name, c, samples))
		want := rowsOf(c, samples)
		for i, r := range want {
			want[i].Sample = record.Sample{
				Timestamp: r.Timestamp, ExecMask: r.ExecMask, DispatchID: r.DispatchID, CorrelationID: r.CorrelationID,
				Instruction: r.Instruction, Issued: r.Issued, Type: r.Type, Reason: r.Reason, WaveCount: r.WaveCount,
			}
			if r.Instruction == record.NoInstruction {
				want[i].PC.Offset = r.PC.Offset
			}
		}
		sameRows(t, rows, want)
		if !got.Simulated || len(got.Dispatches) != 3 || got.Kernels[0].Name != c.Kernels[0].Name || got.Agents[0].Target != "gfx942" {
			t.Errorf("the files beside the CSV gave %+v", got)
		}
	}
}

func TestANoBreakSpaceMakesNoOtherInstruction(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 500})
	path := testcapture.Write(t, "a.csv", c, samples)
	want, wantRows := read(t, path)
	got, rows := read(t, save(t, path, bytes.Replace(content(t, path), []byte(" "), []byte("\u00a0"), 300)))
	if sameRows(t, rows, wantRows); !slices.Equal(got.Instructions, want.Instructions) {
		t.Errorf("the instructions are %q", got.Instructions)
	}
}

func TestMemoryCountersStandWhereRocprofv3PutsThem(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 2})
	c.Fields |= record.FieldLockError | record.FieldMemoryCounters
	samples[1].HasMemoryCounters = true
	samples[1].Memory = record.MemoryCounters{Load: 1, Store: 2, BVH: 3, Sample: 4, DS: 5, KM: 6, Async: 7, Tensor: 8, XNACK: 9}
	const later = `,"async_cnt":7,"tensor_cnt":8,"xnack_cnt":9`
	const want = `"lck_err":0},"memory_counters":{"load_cnt":1,"store_cnt":2,"bvh_cnt":3,"sample_cnt":4,"ds_cnt":5,"km_cnt":6` + later + `}},"inst_index"`
	path := convert(t, convert(t, testcapture.Write(t, "a.json", c, samples), "b.parquet"), "c.json")
	text := string(content(t, path))
	if !strings.Contains(text, want) || strings.Count(text, "memory_counters") != 1 {
		t.Errorf("the file ends in %s", text[len(text)-300:])
	}
	if _, rows := read(t, save(t, path, []byte(strings.Replace(text, later, "", 1)))); rows[1].Memory.KM != 6 {
		t.Errorf("without its last three counters, the sample has %+v", rows[1].Memory)
	}
}

func TestConvertingBackGivesTheSameBytes(t *testing.T) {
	for _, name := range []string{"a.json", "a.csv"} {
		c, samples := testcapture.New(testcapture.Spec{Samples: 500})
		samples[3] = record.Sample{Instruction: record.NoInstruction, PC: record.PC{Offset: 1 << 47}, WaveCount: 1}
		original := testcapture.Write(t, name, c, samples)
		for _, via := range []string{"b.parquet", "b.arrow", "b.json"} {
			if back := convert(t, convert(t, original, via), name); !bytes.Equal(content(t, back), content(t, original)) {
				t.Errorf("%s changes on the way through %s", name, via)
			}
		}
	}
}

func TestEmptyCaptureRoundTrips(t *testing.T) {
	c, _ := testcapture.New(testcapture.Spec{})
	for _, name := range []string{"a.json", "a.csv", "a.parquet", "a.arrow"} {
		if got, rows := read(t, testcapture.Write(t, name, c, nil)); len(rows) != 0 || len(got.Dispatches) != 3 {
			t.Errorf("%s: %d samples and %d dispatches", name, len(rows), len(got.Dispatches))
		}
	}
}

// The writer appends its own bytes, and the reader matches them in place. Both
// must agree with encoding/json, whatever the order of keys and the spacing.
func TestJSONAgreesWithTheStandardLibrary(t *testing.T) {
	c, samples := noisy(record.Stochastic, 200)
	path := testcapture.Write(t, "a.json", c, samples)
	var document map[string][]map[string]any
	decoder := json.NewDecoder(bytes.NewReader(content(t, path)))
	decoder.UseNumber()
	if err := decoder.Decode(&document); err != nil {
		t.Fatal(err)
	}
	first := document["rocprofiler-sdk-tool"][0]["buffer_records"].(map[string]any)["pc_sample_stochastic"].([]any)[0]
	fields := first.(map[string]any)["record"].(map[string]any)
	if want, _ := json.Marshal(samples[0].ExecMask); fields["exec_mask"] != json.Number(want) {
		t.Errorf("exec_mask is %v, want %s", fields["exec_mask"], want)
	}
	fields["from_a_later_release"] = map[string]any{"a": []int{1}, "b": "x", "c": 1.5}
	sorted, err := json.MarshalIndent(document, "", "\t") // this puts the samples before their tables
	if err != nil {
		t.Fatal(err)
	}
	sorted = bytes.ReplaceAll(sorted, []byte(`"workgroup_id "`), []byte(`"workgroup_id"`))
	_, rows := read(t, save(t, path, append([]byte("\ufeff"), bytes.ReplaceAll(sorted, []byte("\n"), []byte("\r\n"))...)))
	sameRows(t, rows, rowsOf(c, samples))
}

func TestRunWritesItsFilesOrNothing(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 10})
	formats, err := capture.ParseFormats([]string{"csv", "JSON", "parquet", "arrow", "csv"})
	if err != nil {
		t.Fatal(err)
	}
	for _, finish := range []bool{true, false} {
		dir := t.TempDir()
		w, err := capture.Create(dir, "run", formats, c)
		if err == nil {
			err = w.Write(samples)
		}
		var want []string
		if err == nil && finish {
			_, err = w.Close()
			want = strings.Fields("run_agent_info.csv run_kernel_trace.csv run_pc_sampling_stochastic.csv run_results.json run_samples.arrow run_samples.parquet")
		}
		if err != nil {
			t.Fatal(err)
		}
		w.Abort()
		var got []string
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			got = append(got, entry.Name())
		}
		if !slices.Equal(got, want) {
			t.Errorf("the folder holds %v, want %v", got, want)
		}
		found, err := capture.Find([]string{dir})
		if runs := capture.Runs(found); finish && (len(runs) != 1 || len(runs[0]) != 4 || filepath.Ext(runs[0][0]) != ".parquet") {
			t.Errorf("the runs are %v", runs)
		} else if !finish && err == nil {
			t.Error("an empty folder holds a capture")
		}
	}
}

func TestARerunLeavesNoOtherFormatOfItsPrefix(t *testing.T) {
	dir := t.TempDir()
	c, samples := testcapture.New(testcapture.Spec{Samples: 10})
	for _, run := range []struct {
		prefix  string
		formats []capture.Format
	}{
		{"a", []capture.Format{capture.CSV, capture.Parquet, capture.Arrow}}, {"b", []capture.Format{capture.Arrow}}, {"a", []capture.Format{capture.JSON}},
	} {
		w, err := capture.Create(dir, run.prefix, run.formats, c)
		if err != nil {
			t.Fatal(err)
		}
		if err := w.Write(samples); err != nil {
			t.Fatal(err)
		}
		if _, err := w.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if left, _ := fs.Glob(os.DirFS(dir), "*"); !slices.Equal(left, []string{"a_results.json", "b_samples.arrow"}) {
		t.Errorf("the folder holds %v", left)
	}
}
