package validate

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/testkit/testcapture"
	"github.com/wavesim/wavesim/sampler/record"
)

func check(t *testing.T, c *record.Capture, samples []record.Sample, options Options) *Result {
	t.Helper()
	checker := NewChecker(c, options)
	for batch := range slices.Chunk(samples, 1000) {
		if err := checker.Write(batch); err != nil {
			t.Fatal(err)
		}
	}
	return checker.Finish()
}

func violated(r *Result) (ids []string) {
	for _, rule := range r.Rules {
		if rule.Violations > 0 {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

func ruleNamed(r *Result, id string) *RuleResult {
	return r.Rules[slices.IndexFunc(r.Rules, func(t *RuleResult) bool { return t.ID == id })]
}

func mustParse(t *testing.T, text string) *Rules {
	t.Helper()
	rules, err := Parse("mine.toml", []byte("version = 1\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestCountsAndExamples(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 5000})
	var waits []int
	for i := range samples {
		if strings.HasPrefix(c.InstructionOf(&samples[i]).Text, "s_waitcnt") {
			waits = append(waits, i)
		}
	}
	if r := check(t, c, samples, Options{}); r.Err() != nil || len(r.Uncovered) > 0 {
		t.Fatal(violated(r), r.Uncovered)
	}
	broken := waits[len(waits)-5:]
	for _, i := range broken {
		samples[i].Reason = record.ReasonBarrierWait
	}
	r := check(t, c, samples, Options{})
	rule := ruleNamed(r, "waitcnt-reason")
	if r.Passed || r.Samples != 5000 || r.Violations != 5 || r.ViolatingSamples != 5 || rule.Checked != uint64(len(waits)) || len(rule.Examples) != 3 {
		t.Fatalf("%+v\n%+v", r, rule)
	}
	if e := rule.Examples[0]; e.Sample != uint64(broken[0]+1) || e.Values["reason"] != "BARRIER_WAIT" || e.PC != "1:0x1028" {
		t.Errorf("%+v", e)
	}
	rate := 5 / float64(len(waits))
	if !check(t, c, samples, Options{Tolerance: rate * 1.01}).Passed || check(t, c, samples, Options{Tolerance: rate * 0.99}).Passed {
		t.Error("the tolerance is not the share of the rule's samples")
	}

	var junit bytes.Buffer
	var parsed junitSuites
	if err := r.WriteJUnit(&junit); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(junit.Bytes(), &parsed); err != nil {
		t.Fatal(err)
	}
	if s := parsed.Suite; s.Failures != 1 || s.Skipped != len(r.Unexercised) || len(s.Cases) != len(r.Rules)+1 {
		t.Error(junit.String())
	}
}

func TestCheckingNothingFails(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Method: record.HostTrap, Samples: 10})
	if r := check(t, c, nil, Options{}); r.Passed {
		t.Error("an empty capture passed")
	}
	rules := mustParse(t, `rule = [{id = "a", require = "wave_count < 9"}]`)
	if r := check(t, c, samples, Options{Rules: rules}); r.Passed || !slices.Equal(r.Unexercised, []string{"a"}) {
		t.Errorf("a rule on a field that host trap lacks gave %+v", r)
	}
}

func TestUncoveredInstructions(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 1})
	c.Instructions[samples[0].Instruction].Text = "exp mrt0 v0, off, off, off"
	samples[0].Issued = false
	if r := check(t, c, samples, Options{}); !slices.Equal(r.Uncovered, []Uncovered{{"exp", 1}}) {
		t.Error(r.Uncovered)
	}
}

func TestEachGPUGetsItsOwnRules(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 300})
	c.Agents = append(c.Agents, c.Agents[0])
	c.Agents[1].ID, c.Agents[1].Target, c.Dispatches[1].AgentID = 8, "gfx1201", 8
	samples[0], samples[150] = samples[150], samples[0]
	checked := map[string]uint64{}
	for _, rule := range check(t, c, samples, Options{}).Rules {
		if rule.ID == "wave-count" {
			checked[rule.Set] = rule.Checked
		}
	}
	if checked["gfx9"] != 200 || checked["rdna4"] != 100 {
		t.Error(checked)
	}
	c.Agents[1].Target = "gfx1030"
	if err := NewChecker(c, Options{}).Write(samples); err == nil || !strings.Contains(err.Error(), "gfx1030") {
		t.Error(err)
	}
}

func TestGenerationFromInstructions(t *testing.T) {
	for text, want := range map[string]string{
		"s_waitcnt vmcnt(0)": "gfx9", "ds_write_b32 v0, v1": "gfx9", "s_wait_loadcnt 0x0": "gfx12", "s_load_b64 s[0:1], s[0:1], null": "gfx11",
	} {
		if got, note, _ := builtinFor(&record.Capture{Instructions: []record.Instruction{{Text: text}}}, ""); got != want || note == "" {
			t.Errorf("%s suggests %s, with the note %q", text, got, note)
		}
	}
}

func TestFilesOfARunMustAgree(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 100})
	json := testcapture.Write(t, "run_results.json", c, samples)
	csv := filepath.Join(filepath.Dir(json), "run_pc_sampling_stochastic.csv")
	slices.Reverse(samples)
	for _, test := range []struct {
		change func()
		want   uint64
	}{
		{func() {}, 0},
		{func() { samples = samples[1:] }, 1},
		{func() { samples[7].ExecMask ^= 1 }, 3},
	} {
		test.change()
		testcapture.WriteAt(t, csv, c, samples)
		r, err := Files(t.Context(), []string{csv, json}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if rule := ruleNamed(r, agreementID); rule.Violations != test.want || r.Violations != test.want || len(rule.Examples) != int(test.want) {
			t.Errorf("want %d violations: %+v", test.want, rule)
		}
	}
}

func TestOwnRulesChangeIncludedOnes(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 2000})
	r := check(t, c, samples, Options{Rules: mustParse(t, `
include = ["gfx9"]
drop = ["pc-aligned"]
class = [{name = "fma", prefixes = ["v_fma"], reasons = ["ARBITER_NOT_WIN"]}]
rule = [{id = "wave-count", require = "wave_count <= 16"}]`)})
	if got := violated(r); !slices.Equal(got, []string{"fma-reason", "wave-count"}) {
		t.Error(got)
	}
	if ruleNamed(r, "valu-reason").Checked != 0 || slices.ContainsFunc(r.Rules, func(t *RuleResult) bool { return t.ID == "pc-aligned" }) {
		t.Error("the longest prefix did not win, or the rule was not dropped")
	}
}

func TestBadRuleFiles(t *testing.T) {
	for text, want := range map[string]string{
		``:                                       "holds no rules",
		`rule = [`:                               "mine.toml:2: not TOML",
		"[[rule]]\nid = 'a'\nrequires = 'x'":     `mine.toml:4: unknown key "requires"; the nearest is require`,
		"[[rule]]\nwhen = 3":                     "mine.toml:3: when: must be a string",
		`include = ["gfx8"]`:                     `unknown rule set "gfx8"`,
		`drop = ["a"]`:                           `there is no rule "a"`,
		`rule = [{id = "a"}]`:                    "could never fail",
		`rule = [{require = "issued"}]`:          "rule number 1 has no id",
		`class = [{name = "a"}]`:                 "needs prefixes",
		`rule = [{id = "a"}, {id = "a"}]`:        "defined twice",
		`rule = [{id = "a", require = "isued"}]`: `rule "a": require: unknown variable "isued"; did you mean issued?`,
		`class = [{name = "a", prefixes = ["v_"], reasons = ["NOPE"]}]`:                   `rule "a-reason": require: unknown reason "NOPE"`,
		"include = ['gfx9']\nrule = [{id = 'a', classes = ['vlau'], require = 'issued'}]": "did you mean",
	} {
		if _, err := Parse("mine.toml", []byte("version = 1\n"+text)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "mine.toml:") {
			t.Errorf("%s\ngave %v, want %s", text, err, want)
		}
	}
	if _, err := Parse("mine.toml", []byte("version = 2")); !strings.Contains(fmt.Sprint(err), "version 2") {
		t.Error(err)
	}
}

func TestObservedRulesFitTheirCaptureTightly(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 5000})
	c.Instructions[0].Text = "future_op v0"
	for _, name := range []string{"a.parquet", "a.csv"} {
		text, err := Observe(t.Context(), []string{testcapture.Write(t, name, c, samples)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		rules, err := Parse("seen.toml", text)
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		if r := check(t, c, samples, Options{Rules: rules}); !r.Passed || len(r.Uncovered) > 0 {
			t.Errorf("%v %v in\n%s", violated(r), r.Uncovered, text)
		}
		// gfx9 allows a flat instruction to lose without a winner, but this capture never shows it.
		odd := samples[0]
		odd.Instruction, odd.Issued, odd.Reason, odd.PipesIssued, odd.PipesStalled = 1, false, record.ReasonArbiterNotWin, 0, 0
		if got := violated(check(t, c, []record.Sample{odd}, Options{Rules: rules})); slices.Equal(got, []string{"flat-not-win"}) != (name == "a.parquet") {
			t.Errorf("%s: %v in\n%s", name, got, text)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range BuiltinNames() {
		text, _ := BuiltinText(name)
		f.Add(text)
	}
	c, samples := testcapture.New(testcapture.Spec{Samples: 70})
	f.Fuzz(func(t *testing.T, text []byte) {
		if rules, err := Parse("fuzz", text); err == nil && check(t, c, samples, Options{Rules: rules}).Samples != 70 {
			t.Error("samples were lost")
		}
	})
}
