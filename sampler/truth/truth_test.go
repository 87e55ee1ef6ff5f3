package truth

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestRoundTripKeepsCountsBeyondFloat64(t *testing.T) {
	want := &File{Chip: "c", Dispatches: []Dispatch{{
		ID:           1,
		Summary:      Summary{Kernel: "k<int>", WaveCycles: WaveCycles{Issued: 1<<63 + 1}},
		Instructions: []Instruction{{Offset: 8, Waits: []Wait{{Offset: 4, Cycles: 9}}}},
	}}}
	var text strings.Builder
	if err := want.Write(&text); err != nil {
		t.Fatal(err)
	}
	got, err := Read(stored(t, text.String()))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestLaterVersionIsRefused(t *testing.T) {
	if _, err := Read(stored(t, `{"dispatches":{},"version":2}`)); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}

func stored(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "run"+Suffix)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func repeatingRun() *File {
	row := func(offset, cycles uint64, text string) Instruction {
		return Instruction{Offset: offset, Text: text, Comment: "k.hip:3", Executed: 1, WaveCycles: WaveCycles{Issued: 4, "WAITCNT": cycles}}
	}
	load, wait, add, end := row(0, 0, "s_load_dword"), row(8, 100, "s_waitcnt"), row(12, 0, "v_add_f32"), row(16, 0, "s_endpgm")
	longer := row(8, 250, "s_waitcnt")
	longer.Waits = []Wait{{0, 250}}
	f := &File{Chip: "c"}
	for i, instructions := range [][]Instruction{
		{load, wait, end}, {load, wait, end}, {load, longer, end}, {load, add}, {load, wait, end}, nil, {end, load}, {load, wait, end},
	} {
		f.Dispatches = append(f.Dispatches, Dispatch{ID: uint64(i + 1), Summary: Summary{Kernel: "k"}, Instructions: instructions})
	}
	f.Dispatches[7].Kernel = "other"
	return f
}

func TestLaterDispatchesStoreOnlyWhatChanged(t *testing.T) {
	want := repeatingRun()
	var text strings.Builder
	if err := want.Write(&text); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(stored(t, text.String())); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	// A reader that knows nothing of deltas finds each kernel's first dispatch whole.
	var plain File
	if err := json.Unmarshal([]byte(text.String()), &plain); err != nil {
		t.Fatal(err)
	}
	for _, first := range []int{0, 7} {
		if !reflect.DeepEqual(plain.Dispatches[first], want.Dispatches[first]) {
			t.Errorf("dispatch %d is stored as %+v", first, plain.Dispatches[first])
		}
	}
	if n := strings.Count(text.String(), "s_waitcnt"); n != 2 {
		t.Errorf("an instruction of two kernels is listed %d times", n)
	}
}

func TestAReusedDispatchStoresOnlyCountersOfItsOwn(t *testing.T) {
	want := &File{Chip: "c", Dispatches: []Dispatch{
		{ID: 1, Summary: Summary{Counters: Counters{LDSCycles: 7}}},
		{ID: 2, Summary: Summary{Counters: Counters{LDSCycles: 7}, Reused: true, ReusedFrom: 1}},
		{ID: 3, Summary: Summary{Counters: Counters{LDSCycles: 8}, Reused: true, ReusedFrom: 1}},
	}}
	var text strings.Builder
	if err := want.Write(&text); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(stored(t, text.String())); err != nil || !reflect.DeepEqual(got, want) || strings.Count(text.String(), "lds_cycles") != 2 {
		t.Errorf("%s reads as %+v, %v", text.String(), got, err)
	}
}

func TestADispatchCannotBeLikeALaterOne(t *testing.T) {
	if _, err := Read(stored(t, `{"version":1,"dispatches":[{"like":0}]}`)); err == nil || !strings.Contains(err.Error(), "dispatches[0] is like") {
		t.Errorf("got %v", err)
	}
}

func FuzzTruth(f *testing.F) {
	var seed strings.Builder
	if err := repeatingRun().Write(&seed); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.String())
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse([]byte(text))
		if err != nil {
			return
		}
		var written strings.Builder
		if err := file.Write(&written); err != nil {
			t.Fatal(err)
		}
		again, err := parse([]byte(written.String()))
		if err != nil {
			t.Fatal(err)
		}
		for i, d := range file.Dispatches {
			if got := again.Dispatches[i].Instructions; len(got) != len(d.Instructions) {
				t.Errorf("dispatch %d has %v, and once written %v", i, d.Instructions, got)
			}
		}
	})
}
