package chip

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func mustLoad(t *testing.T, name string) *Chip {
	t.Helper()
	c, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func stored(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "mine.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryBuiltInChipIsDescribedAndPrintsAsAFile(t *testing.T) {
	for _, name := range Names {
		c := mustLoad(t, name)
		for _, p := range c.Parameters() {
			if p.Unit == "" || p.Meaning == "" || p.Origin == "" {
				t.Errorf("%s: %+v", name, p)
			}
		}
		again := mustLoad(t, stored(t, c.Text()))
		if again.Name != name || !reflect.DeepEqual(again.Parameters(), c.Parameters()) {
			t.Errorf("%s changed on its way through a file", name)
		}
	}
}

func TestUsersFileExtendsABuiltInChip(t *testing.T) {
	c := mustLoad(t, stored(t, "\ufeffextends = 'MI300X'\r\ncompute_units = 64\r\n[dram]\r\nlatency = 1_000 # slow\r\n"))
	if c.Name != "mine" || c.ComputeUnits != 64 || c.DRAM.Latency != 1000 || c.L2.Latency != 213 {
		t.Errorf("got %+v", c)
	}
	if got := c.origins["l2.latency"]; got != (provenance{Assumed, "as measured on mi300x"}) {
		t.Errorf("another chip's measurement is marked %+v", got)
	}
}

func TestTheSameDiesKeepTheirMeasurementsButNotTheirFits(t *testing.T) {
	c := mustLoad(t, stored(t, "extends = 'mi300x'\nsame_dies = true\n"))
	if measured, fitted := c.Origin("l2.latency"), c.Origin("matrix.full_clock_load"); measured != Measured || fitted != Assumed {
		t.Errorf("they are %s and %s", measured, fitted)
	}
}

func TestOverridesLeaveTheOriginalAlone(t *testing.T) {
	const mfma = "v_mfma_f32_16x16x16_f16"
	base := mustLoad(t, "mi300x")
	c, err := base.With("dram.latency=400", "matrix.cycles."+mfma+"=8")
	if err != nil || c.DRAM.Latency != 400 || c.Matrix.Cycles[mfma] != 8 {
		t.Fatalf("got %+v, %v", c, err)
	}
	if base.DRAM.Latency != 784 || base.Matrix.Cycles[mfma] != 16 {
		t.Error("the original changed")
	}
}

func TestBadOverrides(t *testing.T) {
	for override, want := range map[string]string{
		"dram.latncy=4":       "the nearest is dram.latency",
		"dram.latency":        "not KEY=VALUE",
		"dram.latency=fast":   "whole number from 8 to 100000 (cycles)",
		"dram.latency=NaN":    "whole number",
		"l1.replacement=lur":  "the nearest is lru, of lru, fifo, random",
		"compute_units=0":     "from 1 to 4096",
		"l1.line_bytes=96":    "power of two",
		"l1.line_bytes=256":   "must not exceed l2.line_bytes",
		"matrix.cycles.foo=1": "unknown chip parameter",
	} {
		if _, err := mustLoad(t, "mi300x").With(override); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", override, err, want)
		}
	}
}

var badFiles = map[string]string{
	"extends = 'mi300x'\n[l2]\nlatncy = 3":             "mine.toml:3: unknown chip parameter \"l2.latncy\"; the nearest is l2.latency",
	"extends = 'mi300x'\nxcds = 1\nxcds = {value = 2}": "mine.toml:3: xcds is already set on line 2",
	"extends = 'mi300x'\nxcds = {origin = 'guessed'}":  "mine.toml:2: origin \"guessed\"",
	"\n\nxcds = ":           "mine.toml:3: not TOML",
	"version = 2":           "mine.toml:1: it has format version 2",
	"extends = 'mine.toml'": "more than 8 deep",
	"extends = 'mi300'":     "the nearest is mi300x",
	"target = 'gfx942'":     "clock_mhz is missing",
	"":                      "target is missing",
}

func TestBadFiles(t *testing.T) {
	for text, want := range badFiles {
		if _, err := Load(stored(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range badFiles {
		f.Add([]byte(text))
	}
	f.Add([]byte("extends = 'mi210'\nname = 'a'\nproduct = 'b'\n[dram]\nsource = 'c'\nlatency = { value = 400, origin = 'measured' }"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := parse("fuzz", data, 0)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "fuzz:") {
				t.Errorf("the error names no place: %v", err)
			}
		} else if again, err := parse("printed", []byte(c.Text()), 0); err != nil || again.Text() != c.Text() {
			t.Errorf("the chip does not read back as it is printed: %v", err)
		}
	})
}
