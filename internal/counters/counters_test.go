package counters

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestEveryCounterIsMadeOfThoseOfItsTargets(t *testing.T) {
	for _, target := range Targets {
		seen := map[string]bool{}
		for _, c := range Of(target) {
			if seen[c.Name] || !slices.Contains(marks, c.Mark) || parse(c.Expression) == nil {
				t.Errorf("%s: %+v is given twice, or lacks a mark or an expression", target, c)
			}
			seen[c.Name] = true
			for _, part := range namesIn(c.Expression) {
				if !isEvent(part) && Lookup(target, part) == nil {
					t.Errorf("%s: %s uses %s, which it lacks", target, c.Name, part)
				}
			}
		}
	}
}

func TestWhatARealGPUDidNotCountIsUnknown(t *testing.T) {
	real := Source{Target: "gfx942", Read: Values{"TCC_HIT": 3, "TCC_MISS": 1}}
	if rate, known := real.Value("L2CacheHit"); !known || rate != 75 {
		t.Errorf("the hit rate is %v, %v", rate, known)
	}
	for _, name := range []string{"FETCH_SIZE", "SQ_INSTS_GDS", "valu"} {
		if _, known := real.Value(name); known {
			t.Errorf("%s is known", name)
		}
	}
}

func TestRefusals(t *testing.T) {
	for request, want := range map[string]string{
		"gfx942 TCC_TAG_STALL":    `"TCC_TAG_STALL" is not modelled`,
		"gfx942 TCC_HIT[3]":       "only the sum of all instances is, as TCC_HIT_sum",
		"gfx942 SQ_WAVES_sum":     "the nearest name is SQ_WAVES",
		"gfx942 TCC_EA_RDREQ_sum": "the nearest is TCC_EA0_RDREQ_sum",
		"gfx1100 SQ_WAVES":        "not for gfx1100",
	} {
		target, name, _ := strings.Cut(request, " ")
		if _, err := Choose(target, []string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", request, err, want)
		}
	}
}

var inputs = map[string]string{
	"a.txt":  "\ufeff# two passes\r\npmc: SQ_WAVES  FETCH_SIZE # and a remark\r\ngpu: 0\r\n pmc : TCC_HIT_sum\r\n",
	"a.yaml": "jobs:\n  - pmc: [SQ_WAVES, FETCH_SIZE]\n  - pmc:\n      - TCC_HIT_sum\n",
	"a.JSON": `{"jobs": [{"pmc": ["SQ_WAVES", "FETCH_SIZE"]}, {"pmc": ["TCC_HIT_sum"]}]}`,
}

func readText(t *testing.T, name, text string) (*Input, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadInput(path)
}

func TestInputFiles(t *testing.T) {
	for name, text := range inputs {
		folder := "pass_"
		if name == "a.txt" {
			folder = "pmc_"
		}
		want := []Pass{{folder + "1", []string{"SQ_WAVES", "FETCH_SIZE"}}, {folder + "2", []string{"TCC_HIT_sum"}}}
		if in, err := readText(t, name, text); err != nil || !reflect.DeepEqual(in.Passes, want) {
			t.Errorf("%s: %+v, %v", name, in, err)
		}
	}
	for _, bad := range [][3]string{
		{"a.txt", "\npmc: SQ_WAVS", `a.txt: line 2: the counter "SQ_WAVS"`},
		{"a.txt", "SQ_WAVES", "names no counter"},
		{"a.yaml", "pmc: [SQ_WAVES]", `no list of "jobs"`},
		{"a.yaml", "jobs:\n- output_file: a\n- output_file: b", "line 3: the jobs differ in output_file"},
		{"a.yaml", "jobs:\n- pmc: &a [*a]", "line 2"},
		{"a.xml", "", "must end in"},
	} {
		if _, err := readText(t, bad[0], bad[1]); err == nil || !strings.Contains(err.Error(), bad[2]) {
			t.Errorf("%q: %v, want %q", bad[1], err, bad[2])
		}
	}
}

func FuzzInput(f *testing.F) {
	for _, text := range inputs {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines, _ := parseLines(text)
		jobs, _ := parseJobs([]byte(text))
		for _, in := range []*Input{lines, jobs} {
			if in != nil && slices.ContainsFunc(in.Passes, func(p Pass) bool { _, err := Choose("", p.Names); return err != nil }) {
				t.Errorf("%+v names a counter that is not modelled", in)
			}
		}
	})
}
