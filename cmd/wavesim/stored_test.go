package main

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/parquet/file"

	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/formats/columnar"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/sampler/truth"
)

// amongStoredFiles moves to a copy of the files that the first release wrote.
// Those are never written again: a new version of a format gets a new folder.
func amongStoredFiles(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/stored/v1")))
	t.Chdir(dir)
}

// leaves returns a JSON text's values by their paths, such as .runs.0.seed.
func leaves(t *testing.T, text []byte) map[string]any {
	t.Helper()
	var root any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	check(t, decoder.Decode(&root))
	found := map[string]any{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			for i, inner := range value {
				walk(fmt.Sprint(path, ".", i), inner)
			}
		default:
			found[path] = value
		}
	}
	walk("", root)
	return found
}

func expectValues(t *testing.T, name string, got, want map[string]any) {
	t.Helper()
	for path, value := range want {
		if fmt.Sprint(got[path]) != fmt.Sprint(value) {
			t.Fatalf("%s: %s is %v, want %v", name, path, got[path], value)
		}
	}
}

// variableKeys are the parts of a path that depend on timing: indexes, states, pipes and, by way of the labels, splits.
var variableKeys = regexp.MustCompile(`\.\d+\b|\.[A-Z_]{4,}[^.]*|\.(pipes|states)\.[^.]+|/split=\w+`)

// expectFields demands each field of a stored JSON file, with its type, of today's.
func expectFields(t *testing.T, stored string, today []byte) {
	t.Helper()
	fields := func(text []byte) (all []string) {
		for path, value := range leaves(t, text) {
			all = append(all, fmt.Sprintf("%s %T", variableKeys.ReplaceAllString(path, ".$1*"), value))
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	expectAll(t, stored, fields(today), fields(contents(t, stored)))
}

func expectAll(t *testing.T, name string, today, stored []string) {
	t.Helper()
	if len(stored) == 0 {
		t.Errorf("%s is empty", name)
	}
	for _, entry := range stored {
		if !slices.Contains(today, entry) {
			t.Errorf("%s has %s, and today's does not", name, entry)
		}
	}
}

// columns lists the names and types of the columns, and the metadata's keys, of the first Parquet file that matches.
func columns(t *testing.T, pattern string) (all []string) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if paths == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	table, err := file.OpenParquetFile(paths[0], false)
	check(t, err)
	defer table.Close()
	for schema, i := table.MetaData().Schema, 0; i < schema.NumColumns(); i++ {
		all = append(all, fmt.Sprint(schema.Column(i).Name(), " ", schema.Column(i).PhysicalType(), " ", schema.Column(i).LogicalType()))
	}
	return append(all, table.MetaData().KeyValueMetadata().Keys()...)
}

// The JSON beside each table is rocprofv3's format, written by the same run.
func TestStoredSamplesOpenWhole(t *testing.T) {
	amongStoredFiles(t)
	for _, path := range []string{"run/saxpy_samples.parquet", "run/saxpy_samples.arrow", "run/saxpy_results.json", "host_trap/saxpy_samples.parquet"} {
		printed(t, "convert", path, "again.json")
		expectValues(t, path, leaves(t, contents(t, "again.json")), leaves(t, contents(t, filepath.Dir(path)+"/saxpy_results.json")))
	}
}

func TestStoredTruthOpensWhole(t *testing.T) {
	amongStoredFiles(t)
	exact, err := truth.Read("run/saxpy_truth.json")
	check(t, err)
	var again bytes.Buffer
	check(t, exact.Write(&again))
	want := leaves(t, contents(t, "run/saxpy_truth.json"))
	delete(want, ".version")
	expectValues(t, "the truth", leaves(t, again.Bytes()), want)
	expectValues(t, "the report", leaves(t, printed(t, "report", "run", "--json")), map[string]any{".exact": true, ".samples": 34, ".states.WAITCNT.wave_cycles": 6312})
}

// The launch is saxpy with a = 2, x[i] = i and y[i] = 1000.
func TestStoredDispatchReplays(t *testing.T) {
	amongStoredFiles(t)
	printed(t, "run", "saxpy.dispatch", "--save", "2=y.npy")
	saved := contents(t, "y.npy")
	for i := range 256 {
		if y := math.Float32frombits(binary.LittleEndian.Uint32(saved[len(saved)-4*(256-i):])); y != float32(1000+2*i) {
			t.Fatalf("y[%d] is %v", i, y)
		}
	}
}

func TestStoredChipsKeepEveryValue(t *testing.T) {
	amongStoredFiles(t)
	c, err := chip.Load("chip.toml")
	check(t, err)
	today := map[string]any{}
	for _, p := range c.Parameters() {
		today[p.Key] = fmt.Sprintf("%f %s", p.Value, p.Origin)
	}
	stored, table := map[string]any{}, ""
	for line := range strings.Lines(string(contents(t, "chip.toml"))) {
		var key, origin string
		var value float64
		if strings.HasPrefix(line, "[") {
			table = strings.Trim(line, "[]\n") + "."
		} else if n, _ := fmt.Sscanf(line, "%s = { value = %g, origin = %q", &key, &value, &origin); n == 3 {
			stored[table+key] = fmt.Sprintf("%f %s", value, origin)
		}
	}
	if want := bytes.Count(contents(t, "chip.toml"), []byte("origin = ")); len(stored) != want {
		t.Fatalf("read %d of %d parameters", len(stored), want)
	}
	expectValues(t, "chip.toml", today, stored)

	small, err := chip.Load("chip_extends.toml")
	check(t, err)
	if small.ComputeUnits != 2 || small.DRAM.Latency != 777 || small.Trust != "A guess." || small.L2 != c.L2 {
		t.Errorf("chip_extends.toml gives %+v", small)
	}
}

func TestStoredRulesJudgeAsTheyDid(t *testing.T) {
	amongStoredFiles(t)
	if out := printed(t, "validate", "run/saxpy_samples.parquet", "--rules", "rules.toml"); !bytes.Contains(out, []byte("PASS: 34 samples")) {
		t.Errorf("rules.toml gives\n%s", out)
	}
	// 22 of the samples wait, each is in three files, and this file's class forbids it.
	out, err := execute(t.Context(), "validate", "run", "--rules", "rules_include.toml", "--json")
	if err == nil {
		t.Error("rules_include.toml passes")
	}
	var result struct {
		Rules []struct {
			ID                  string
			Checked, Violations int
		}
	}
	check(t, json.Unmarshal(out, &result))
	got := map[string]any{}
	for _, rule := range result.Rules {
		got[rule.ID] = [2]int{rule.Checked, rule.Violations}
	}
	expectValues(t, "rules_include.toml", got, map[string]any{"waits-reason": "[66 66]", "few-waves": "[66 0]", "simd-range": "[102 0]", "pc-aligned": nil})
	expectFields(t, "printed/validate.json", out)
}

func TestOutputsKeepTheirFields(t *testing.T) {
	amongStoredFiles(t)
	printed(t, "run", "saxpy.dispatch", "--functional", "-o", "functional")
	printed(t, "run", "saxpy.dispatch", "--chip", "chip_extends.toml", "--every-wave", "--pc-sampling-interval", "256",
		"-f", "parquet", "--what-if", "--timeline", "timeline.json")
	for _, name := range []string{"saxpy_summary.json", "functional_summary.json", "saxpy_truth.json", "saxpy_what_if.json", "timeline.json"} {
		expectFields(t, "run/"+name, contents(t, name))
	}
	expectAll(t, "the samples", columns(t, "saxpy_samples.parquet"), columns(t, "run/saxpy_samples.parquet"))
	expectFields(t, "printed/report.json", printed(t, "report", "run", "--json"))
	expectFields(t, "printed/diff.json", printed(t, "diff", "run", "host_trap", "--json"))
	expectFields(t, "printed/rules_test.json", printed(t, "rules", "test", "run/saxpy_samples.parquet", "--json"))
}

func TestStoredStudyRunsTheSamePoints(t *testing.T) {
	amongStoredFiles(t)
	printed(t, "sweep", "study.toml", "-d", "today")
	expectFields(t, "study/manifest.json", contents(t, "today/manifest.json"))
	expectAll(t, "results.parquet", columns(t, "today/results.parquet"), columns(t, "study/results.parquet"))
	cells := func(path string) (all []string) {
		rows, err := csv.NewReader(bytes.NewReader(contents(t, path))).ReadAll()
		check(t, err)
		for _, row := range rows[1:] {
			all = append(all, fmt.Sprint(row[:4], row[slices.Index(rows[0], "wave_instructions")]))
		}
		return append(all, rows[0]...)
	}
	expectAll(t, "results.csv", cells("today/results.csv"), cells("study/results.csv"))
}

func TestStoredDatasetOpensAndItsSpecDrawsTheSameRuns(t *testing.T) {
	amongStoredFiles(t)
	stored := leaves(t, contents(t, "dataset/manifest.json"))
	for run := range 3 {
		paths, _ := filepath.Glob(fmt.Sprintf("dataset/stochastic/*/*/run-%06d_samples.parquet", run))
		expectValues(t, "a run's samples", leaves(t, printed(t, append([]string{"report", "--json"}, paths...)...)),
			map[string]any{".samples": stored[fmt.Sprintf(".runs.%d.result.samples", run)]})
	}
	printed(t, "dataset", "dataset.toml", "-d", "today")
	expectFields(t, "dataset/manifest.json", contents(t, "today/manifest.json"))
	drawn := regexp.MustCompile(`^\.(spec|total|failed)$|\.result\.(seed|planted|strength|settings|method|interval)\b`)
	maps.DeleteFunc(stored, func(path string, _ any) bool { return !drawn.MatchString(path) })
	expectValues(t, "the manifest", leaves(t, contents(t, "today/manifest.json")), stored)
	for _, table := range []string{"runs.parquet", "stochastic/*/*/*", "instructions/*/*/*", "waits/*/*/*"} {
		expectAll(t, table, columns(t, "today/"+table), columns(t, "dataset/"+table))
	}
}

// Each file also has something that this release would refuse, which must not hide the cause.
func TestLaterVersionsAreRefusedAsSuch(t *testing.T) {
	amongStoredFiles(t)
	later := map[string][]byte{
		"later.toml":           []byte("version = 99\nnew_key = 1\n"),
		"study/manifest.json":  []byte(`{"runs": {}, "version": 99}`),
		"run/saxpy_truth.json": []byte(`{"dispatches": {}, "version": 99}`),
	}
	for name, format := range map[string]columnar.Format{"later.parquet": columnar.Parquet, "later.arrow": columnar.Arrow} {
		var data bytes.Buffer
		table := columnar.NewTableWriter(&data, format, map[string]string{"wavesim.version": "99"})
		check(t, table.Write(columnar.Floats("new_column", []float64{1})))
		check(t, table.Close())
		later[name] = data.Bytes()
	}
	var dispatch bytes.Buffer
	archive := zip.NewWriter(&dispatch)
	part, err := archive.Create("launch.json")
	check(t, err)
	fmt.Fprint(part, `{"grid": "auto", "version": 99}`)
	check(t, archive.Close())
	later["later.dispatch"] = dispatch.Bytes()
	for name, data := range later {
		check(t, os.WriteFile(name, data, 0o666))
	}

	const want = "format version 99, and this wavesim reads up to version"
	for _, call := range []string{
		"chips later.toml", "validate run --rules later.toml", "sweep later.toml", "dataset later.toml", "sweep study.toml -d study",
		"report later.parquet", "report later.arrow", "run later.dispatch",
	} {
		if _, err := execute(t.Context(), strings.Fields(call)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", call, err)
		}
	}
	if out := printed(t, "report", "run", "--json"); !bytes.Contains(out, []byte(want)) {
		t.Error("the report does not say why it left the truth file out")
	}
}

func TestManualListsEachVersion(t *testing.T) {
	manual := string(contents(t, filepath.Join(checkout, "docs/formats.md")))
	for format, version := range map[string]int{
		"Samples": versions.Samples, "Summary": versions.Summary, "Truth": versions.Truth, "What would help": versions.WhatIf,
		"Timeline": versions.Timeline, "Saved dispatch": versions.Dispatch, "Chip": versions.Chip, "Rules": versions.Rules,
		"Study, dataset spec": versions.Spec, "Manifest": versions.Manifest, "Tables": versions.Table,
		"Profile, comparison": versions.Report, "Verdict, rule test": versions.Check,
	} {
		if row := fmt.Sprintf("\n| %s | %d |", format, version); strings.Count(manual, row) != 1 {
			t.Errorf("docs/formats.md lacks the row %q", row)
		}
	}
}
