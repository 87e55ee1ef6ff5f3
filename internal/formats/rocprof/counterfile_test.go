package rocprof

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/sampler/record"
)

// counterTables all hold one dispatch of 2,500 ns, with two counters.
var counterTables = map[string]string{
	"long": `"Dispatch_Id","Grid_Size","Kernel_Name","Counter_Name","Counter_Value","Start_Timestamp","End_Timestamp"
7,512,"k(int, int)","SQ_WAVES",16384.000000,1000,3500
7,512,"k(int, int)","TCC_HIT[0]",3.000000,1000,3500
7,512,"k(int, int)","TCC_HIT_sum",5.00000000e-01,1000,3500
7,512,"k(int, int)","L2CacheHit",-nan,1000,3500
`,
	"wide, with times that are means": `Dispatch_ID,Kernel_Name,Grid_Size,SQ_WAVES,TCC_HIT[0],TCC_HIT_sum,TCC_MISS_sum,Start_Timestamp,End_Timestamp
7,"k(int, int)",512,16384,3,0.5,,1248227792617386.5,1248227792619886.5
`,
	"from a spreadsheet": "\ufeffDispatch_Id;Grid_Size;Kernel_Name;Counter_Name;Counter_Value;Start_Timestamp;End_Timestamp\r\n" +
		"7;512;k(int, int);SQ_WAVES;16384,000000;1000;3500\r\n7;512;k(int, int);TCC_HIT_sum;0,5;1000;3500\r\n",
}

func readCounterText(t *testing.T, path, text string) (*record.Capture, error) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadCounterFile(path)
}

func TestCounterTablesOfEveryLayout(t *testing.T) {
	path := filepath.Join(t.TempDir(), CountersName)
	for layout, text := range counterTables {
		c, err := readCounterText(t, path, text)
		if err != nil {
			t.Fatalf("%s: %v", layout, err)
		}
		want := []record.Reading{{DispatchID: 7, Value: 16384}, {DispatchID: 7, Counter: 1, Value: 0.5}}
		if d := c.Dispatches[0]; !slices.Equal(c.Readings, want) || c.Counters[1].Name != "TCC_HIT_sum" || d.End-d.Start != 2500 || c.Kernels[0].Name != "k(int, int)" {
			t.Errorf("%s: %+v", layout, c)
		}
	}
	_, err := readCounterText(t, path, strings.Replace(counterTables["long"], "16384.000000", "many", 1))
	if err == nil || !strings.Contains(err.Error(), "line 2") || !strings.Contains(err.Error(), "Counter_Value") {
		t.Errorf("a word for a value gives %v", err)
	}
}

func FuzzCounterTable(f *testing.F) {
	for _, text := range counterTables {
		f.Add(text, "gpu_arch,cu_per_gpu\ngfx942,304\n")
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, table, system string) {
		if err := os.WriteFile(filepath.Join(dir, SystemInfoName), []byte(system), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readCounterText(t, filepath.Join(dir, CountersName), table); err != nil && !strings.Contains(err.Error(), dir) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
