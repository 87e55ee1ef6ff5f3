package truth

import (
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
