package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	pprof "github.com/google/pprof/profile"

	"github.com/wavesim/wavesim/internal/report/compare"
	"github.com/wavesim/wavesim/internal/report/plots"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/testkit/testcapture"
	"github.com/wavesim/wavesim/sampler/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(t *testing.T, c *record.Capture, samples []record.Sample, options Options) *Profile {
	t.Helper()
	b := NewBuilder(c)
	if err := b.Write(samples); err != nil {
		t.Fatal(err)
	}
	return must(b.Finish(nil, options))
}

func written(t *testing.T, write func(io.Writer) error) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func decoded(t *testing.T, p *Profile) (out profileJSON) {
	t.Helper()
	if err := json.Unmarshal(written(t, p.WriteJSON), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

// Both kernels lie at the same offsets, so only dispatch and code object tell them apart.
func TestSamplesGoToTheirKernelInEveryFormat(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 3000})
	var waiting uint64
	for _, s := range samples {
		if s.DispatchID == 2 && !s.Issued && s.Reason == record.ReasonWaitcnt {
			waiting++
		}
	}
	for _, name := range []string{"a.json", "a.csv", "a.parquet", "a.arrow"} {
		out := decoded(t, must(Files(t.Context(), []string{testcapture.Write(t, name, c, samples)}, Options{})))
		alpha, beta := out.Kernels[0], out.Kernels[1]
		if out.Samples != 3000 || alpha.Name != "alpha(float*)" || alpha.Samples != 2000 || alpha.Dispatches != 2 || beta.States["WAITCNT"].Samples != waiting {
			t.Errorf("%s: %+v\n%+v", name, alpha.tallyJSON, beta.tallyJSON)
		}
		if call := beta.Lines[0]; call.File != "/src/beta.hip" || call.Line != 1 || call.Share != 1 || call.SelfShare != 0 {
			t.Errorf("%s: the call site of all inlined code is %+v", name, call)
		}
		if beta.Instructions[0].Instruction != "s_waitcnt vmcnt(0)" || out.Findings[0].ID != "memory-wait" || out.Findings[0].Place != "alpha.hip:4" {
			t.Errorf("%s: %+v\n%+v", name, beta.Instructions[0], out.Findings)
		}
	}
}

func TestOneRunInTwoFormatsCountsOnce(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 100})
	csv := testcapture.Write(t, "run_pc_sampling_stochastic.csv", c, samples)
	parquet := filepath.Join(filepath.Dir(csv), "run_samples.parquet")
	testcapture.WriteAt(t, parquet, c, samples)
	if out := decoded(t, must(Files(t.Context(), []string{csv, parquet}, Options{}))); out.Samples != 100 || !slices.Equal(out.Files, []string{parquet}) {
		t.Error(out.Samples, out.Files)
	}
}

// The figures are Newcombe's (1998) examples of the score interval.
func TestInterval(t *testing.T) {
	for _, test := range [][4]float64{{81, 263, 0.2553, 0.3662}, {15, 148, 0.0624, 0.1605}, {0, 20, 0, 0.1611}, {1, 29, 0.0061, 0.1718}} {
		if e := profile.Wilson(uint64(test[0]), uint64(test[1])); math.Abs(e.Low-test[2]) > 1e-4 || math.Abs(e.High-test[3]) > 1e-4 {
			t.Errorf("%v gives %+v", test, e)
		}
	}
}

func significant(rows []compare.Row) (names []string) {
	for _, row := range rows {
		if row.Significant {
			names = append(names, row.Name)
		}
	}
	return names
}

func TestDiffTellsChangeFromNoise(t *testing.T) {
	profileOf := func(spec testcapture.Spec, change func(*record.Sample)) *Profile {
		c, samples := testcapture.New(spec)
		for i := range samples {
			change(&samples[i])
		}
		return build(t, c, samples, Options{Kernel: "alpha"})
	}
	unchanged := func(*record.Sample) {}
	// Few samples over many rare instructions are where approximate tests raise false alarms.
	base, alarms := profileOf(testcapture.Spec{Samples: 200_000, Copies: 40}, unchanged), 0
	const trials = 20
	for seed := range uint64(trials) {
		pair := Diff(base, profileOf(testcapture.Spec{Samples: 600, Copies: 40, Seed: seed + 1}, unchanged)).data.Kernels[0]
		alarms += min(len(significant(pair.States)), 1) + min(len(significant(pair.Instructions)), 1)
	}
	if alarms > 4 { // 5% of two tables in each trial is 2
		t.Errorf("%d false alarms in %d trials", alarms, trials)
	}
	diff := Diff(base, profileOf(testcapture.Spec{Samples: 3000, Copies: 40, Seed: 1}, func(s *record.Sample) {
		if s.Reason == record.ReasonBarrierWait {
			s.Reason = record.ReasonSleepWait
		}
	}))
	if got := significant(diff.data.Kernels[0].States); !slices.Equal(slices.Sorted(slices.Values(got)), []string{"BARRIER_WAIT", "SLEEP_WAIT"}) {
		t.Error(got)
	}
	if text := string(written(t, diff.WriteText)); strings.Count(text, "  *  ") != 2 {
		t.Error(text)
	}
}

func TestPprof(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 900})
	p := must(pprof.ParseData(written(t, build(t, c, samples, Options{}).WritePprof)))
	byKernel := map[string]int64{}
	for _, s := range p.Sample {
		lines := s.Location[0].Line
		root := lines[len(lines)-1]
		byKernel[root.Function.Name+" "+root.Function.Filename] += s.Value[0]
		if column := must(p.SampleIndexByName(s.Label["state"][0])); s.Value[column] != s.Value[0] || root.Line != 1 || lines[0].Line < 2 {
			t.Fatalf("%+v", s)
		}
	}
	if byKernel["alpha /src/alpha.hip"] != 600 || byKernel["beta /src/beta.hip"] != 300 {
		t.Error(byKernel)
	}
}

const markup = `</script><img src=x onerror="window.ran=1"><!-- & ]]>`

// markedUp has markup and a terminal escape wherever a capture holds text.
func markedUp(t *testing.T, spec testcapture.Spec) *Profile {
	c, samples := testcapture.New(spec)
	c.Kernels[0].Name, c.Agents[0].Product = markup+"\x1b[2J", markup
	c.Instructions[5] = record.Instruction{Text: "s_waitcnt <b>&\x01", Comment: "/src/<i>&.hip:2"}
	source := fstest.MapFS{"<i>&.hip": {Data: []byte("\ufefffirst\r\n" + markup + "\r\n")}}
	return build(t, c, samples, Options{Sources: []fs.FS{source}})
}

func TestUsersTextStaysText(t *testing.T) {
	p := markedUp(t, testcapture.Spec{Samples: 900})
	if text := written(t, p.WriteText); bytes.ContainsAny(text, "\x1b\x01\r") || !bytes.Contains(text, []byte("<b>&")) {
		t.Errorf("%q", text)
	}
	if page := written(t, p.WriteHTML); bytes.Contains(page, []byte("<img src=x")) || bytes.Count(page, []byte("</script>")) != 2 {
		t.Error("the page holds a capture's markup")
	}
	dir := t.TempDir()
	if paths := must(p.WritePlots(dir)); len(paths) != 16 {
		t.Fatal(paths)
	}
	must(png.Decode(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, "cus-2.png"))))))
	var text []byte
	for decoder := xml.NewDecoder(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, "instructions.svg"))))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if characters, ok := must(token, err).(xml.CharData); ok {
			text = append(text, characters...)
		}
	}
	if !bytes.Contains(text, []byte("<b>&")) || !bytes.Contains(text, []byte("</script><img")) {
		t.Errorf("the SVG's text is %s", text)
	}
}

// A viewer's fonts are wider or narrower than ours, so no text that it would set may show.
func TestPlotsNeedNoInstalledFont(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 300})
	data := build(t, c, samples, Options{}).data
	svg := string(written(t, plots.Figures(data, data.Kernels[0])[1].WriteSVG))
	if texts := strings.Count(svg, "<text "); texts < 20 || strings.Count(svg, `opacity="0"`) != texts || strings.Count(svg, "<use ") < 10*texts {
		t.Error(svg)
	}
}

func TestEveryOutputTakesScantSamples(t *testing.T) {
	for _, method := range []record.Method{record.Stochastic, record.HostTrap} {
		_, samples := testcapture.New(testcapture.Spec{Method: method, Samples: 1})
		samples[0].Instruction, samples[0].Timestamp = record.NoInstruction, math.MaxUint64
		p := build(t, &record.Capture{Method: method, Fields: method.Fields() & record.FieldStall}, samples, Options{})
		for _, write := range []func(io.Writer) error{p.WriteText, p.WriteJSON, p.WriteHTML, Diff(p, p).WriteText, Diff(p, p).WriteJSON} {
			if out := written(t, write); !bytes.Contains(out, []byte(profile.UnknownKernel)) || bytes.Contains(out, []byte("NaN")) {
				t.Errorf("%s", out)
			}
		}
	}
}
