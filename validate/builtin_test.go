package validate

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/testkit/testcapture"
	"github.com/wavesim/wavesim/sampler/record"
)

// gfx9Table restates the documented gfx9 rules apart from the rule file and its
// engine. Its columns are the mnemonic, the issued types, the pipe, the reasons,
// and the bits that NOT_WIN and EX_STALL need: I, S, or M for I or a matrix stall.
const gfx9Table = `
v_fma_f32            VALU                          valu     NI,NW,EX     M I
v_mfma_f32_16x16x16_f16 MATRIX                     matrix   NI,NW,EX     - -
global_load_dword    FLAT                          flat     NI,DEP,NW,EX - IS
scratch_load_dword   FLAT                          flat     NI,DEP,NW,EX - IS
buffer_load_dword    TEX                           vmem_tex NI,DEP,NW,EX - -
tbuffer_load_format_x TEX                          vmem_tex NI,DEP,NW,EX - -
ds_write_b32         LDS                           lds      NI,DEP,NW,EX I IS
s_load_dwordx2       SCALAR                        scalar   NI,DEP,NW,EX I IS
s_cbranch_execnz     BRANCH_TAKEN,BRANCH_NOT_TAKEN misc     NI,DEP,NW,EX I IS
s_branch             BRANCH_TAKEN                  misc     NI,NW        I -
s_barrier            BARRIER                       misc     NI,NW,BAR    I -
s_waitcnt            -                             -        NI,WC        - -
s_nop                -                             -        NI,INT       - -
s_sleep              -                             -        NI,INT       - -
s_swappc_b64         JUMP                          -        NI           - -
s_sendmsg            MESSAGE                       -        NI,DEP       - -
s_wakeup             OTHER                         -        NI,NW        - -`

var gfx9Rows = func() map[string][]string {
	rows := map[string][]string{}
	for line := range strings.Lines(strings.TrimSpace(gfx9Table)) {
		rows[strings.Fields(line)[0]] = strings.Fields(line)[1:]
	}
	return rows
}()

func obeysGFX9(c *record.Capture, s *record.Sample) bool {
	in, out := s.PipesIssued, s.PipesStalled
	accepts := func(p record.Pipe) bool { return in.Has(p) && !out.Has(p) }
	absent := record.PipeSet(0).With(record.PipeLDSDirect).With(record.PipeBranchMessage)
	if s.WaveCount > 32 || out&^in != 0 || in&absent != 0 || out.Has(record.PipeExport) || s.DualIssueVALU && !accepts(record.PipeVALU) {
		return false
	}
	row := gfx9Rows[mnemonic(c.InstructionOf(s).Text)]
	pipe, noPipe := record.ParsePipe(row[1])
	if s.Issued {
		return slices.Contains(strings.Split(row[0], ","), s.Type.String()) && (noPipe != nil || accepts(pipe))
	}
	reason := strings.Fields("none NI DEP WC INT BAR NW EX OW SL")[s.Reason]
	needs := map[string]string{"NW": row[3], "EX": row[4]}[reason]
	return slices.Contains(strings.Split(row[2], ","), reason) &&
		(!strings.Contains(needs, "I") || in.Has(pipe)) && (!strings.Contains(needs, "S") || out.Has(pipe)) &&
		(needs != "M" || in.Has(pipe) || out.Has(record.PipeMatrix))
}

// The built-in rules must catch exactly those corruptions that break a documented rule.
func TestInjectionAgainstTheDocumentedRules(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 6000})
	picked := picker{capture: c, seen: map[stateKey]bool{}, code: code{pcs: map[int32]record.PC{}}}
	if err := picked.Write(samples); err != nil {
		t.Fatal(err)
	}
	picked.code.sort()
	result, err := Inject(t.Context(), []string{testcapture.Write(t, "a.arrow", c, samples)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	q := newInquiry(c, nil)
	for index, fault := range result.Faults {
		corruption := corruptions[index]
		m := mutator{fields: c.Fields, code: &picked.code, classOf: func(*record.Sample) string { return "" }}
		for _, m.original = range picked.samples {
			corruption.apply(&m)
		}
		caught, err := q.verdicts(m.samples)
		if err != nil {
			t.Fatal(err)
		}
		var illegal, slipped uint64
		for i := range m.samples {
			want := corruption.kind == "out-of-range" || !obeysGFX9(c, &m.samples[i])
			if caught[i] != want {
				t.Fatalf("%s %s: caught is %v for %s %+v", corruption.kind, m.changes[i], caught[i], c.InstructionOf(&m.samples[i]).Text, m.samples[i])
			}
			if want {
				illegal++
			}
		}
		for _, slip := range fault.Slips {
			slipped += slip.Samples
		}
		if illegal == 0 || fault.Caught != illegal || slipped != uint64(len(m.samples))-illegal {
			t.Errorf("%s: the report has %d caught and %d slipped; %d of %d are illegal", fault.Kind, fault.Caught, slipped, illegal, len(m.samples))
		}
		t.Logf("%s: %d injected, %d caught", fault.Kind, fault.Injected, fault.Caught)
	}
}

// wildCapture has every class of a rule set, in random states.
func wildCapture(rules *Rules, count int) (*record.Capture, []record.Sample) {
	c, samples := testcapture.New(testcapture.Spec{Samples: count})
	c.Instructions = []record.Instruction{{Text: "unheard_of"}}
	for _, class := range rules.classes {
		for _, prefix := range class.Prefixes {
			c.Instructions = append(c.Instructions, record.Instruction{Text: prefix + " v0"})
		}
	}
	for _, counters := range strings.Fields("loadcnt storecnt dscnt kmcnt asynccnt loadcnt_dscnt storecnt_dscnt") {
		c.Instructions = append(c.Instructions, record.Instruction{Text: "s_wait_" + counters + " 0x1"})
	}
	c.Fields |= record.FieldMemoryCounters
	random := rand.New(rand.NewPCG(1, 2))
	sparse := func() record.PipeSet {
		return record.PipeSet(random.UintN(1<<record.NumPipes) & random.UintN(1<<record.NumPipes) & random.UintN(1<<record.NumPipes))
	}
	for i := range samples {
		s := &samples[i]
		s.Instruction, s.Issued, s.WaveCount = random.Int32N(int32(len(c.Instructions))), random.IntN(2) == 0, 8
		s.Type, s.Reason = record.InstructionType(random.IntN(record.NumTypes)), record.StallReason(random.IntN(record.NumReasons))
		s.PipesIssued, s.PipesStalled, s.DualIssueVALU = sparse(), sparse(), false
		s.HasMemoryCounters, s.Memory = true, record.MemoryCounters{Load: 2, Store: 2, DS: uint8(2 * random.IntN(2)), KM: 2, Async: 2}
	}
	return c, samples
}

// Every built-in rule must be tripped by some corruption of a sample that passes.
func TestEveryRuleCanBeTripped(t *testing.T) {
	more := []func(*record.Sample){
		func(s *record.Sample) { s.WaveCount = 0 },
		func(s *record.Sample) { s.DispatchID = 0 },
		func(s *record.Sample) { s.PC.CodeObject = 0 },
		func(s *record.Sample) { s.Instruction = record.NoInstruction },
		func(s *record.Sample) { s.Instruction = 0 },
	}
	for _, name := range BuiltinNames() {
		rules, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		c, wild := wildCapture(rules, 200_000)
		broken, err := newInquiry(c, rules).verdicts(wild)
		if err != nil {
			t.Fatal(err)
		}
		m := mutator{fields: c.Fields, code: &code{}}
		seen := map[stateKey]int{}
		for i, s := range wild {
			key := stateKey{mnemonic: c.InstructionOf(&s).Text, state: stateOf(&s)}
			if broken[i] || seen[key] >= 8 {
				continue
			}
			seen[key]++
			m.original = s
			for _, corruption := range corruptions {
				corruption.apply(&m)
			}
			for _, change := range more {
				m.samples = append(m.samples, s)
				change(&m.samples[len(m.samples)-1])
			}
		}
		tripped := violated(check(t, c, m.samples, Options{Rules: rules}))
		c.Fields = record.FieldStall // as in a CSV
		tripped = append(tripped, violated(check(t, c, m.samples, Options{Rules: rules}))...)
		for _, r := range rules.rules {
			if !slices.Contains(tripped, r.ID) {
				t.Errorf("nothing trips %s/%s", name, r.ID)
			}
		}
	}
}

func TestRDNAStates(t *testing.T) {
	pipes := func(names string) (set record.PipeSet) {
		for name := range strings.SplitSeq(names, "+") {
			if pipe, err := record.ParsePipe(name); err == nil {
				set = set.With(pipe)
			}
		}
		return set
	}
	// The columns are the target, the mnemonic, the type or reason, the issue and stall bits, and the rule broken.
	for line := range strings.Lines(`gfx1201 v_dual_mul_f32 DUAL_VALU valu - -
		gfx1201 v_dual_mul_f32 VALU valu - dual-valu-type
		gfx1201 v_add_f32 ALU_DEPENDENCY - - -
		gfx1201 v_add_f32 ARBITER_NOT_WIN - valu -
		gfx1201 v_add_f32 ARBITER_NOT_WIN valu valu issue-excludes-stall-valu
		gfx1201 v_wmma_f32_16x16x16_f16 ALU_DEPENDENCY - - matrix-reason
		gfx1201 global_load_b32 TEX vmem_tex - -
		gfx1201 flat_load_b32 FLAT lds - flat-pipe
		gfx1201 flat_load_b32 FLAT lds+vmem_tex - -
		gfx1201 s_wait_loadcnt WAITCNT - - -
		gfx1201 s_barrier_wait BARRIER_WAIT - - -
		gfx1201 s_barrier_signal BARRIER_WAIT - - barrier-reason
		gfx1201 s_clause NO_INSTRUCTION_AVAILABLE - - clause-reason
		gfx1250 s_set_pc_i64 JUMP scalar - -
		gfx1250 s_swap_pc_i64 SCALAR scalar - jump-type
		gfx1250 s_endpgm BARRIER_WAIT - - -
		gfx1250 s_endpgm SCALAR scalar - end-never-issues
		gfx1250 v_wmma_f32_16x16x32_f16 MATRIX valu+matrix - absent-pipes
		gfx1250 tensor_load_to_lds OTHER - - type-needs-class
		gfx1100 s_barrier BARRIER brmsg - -
		gfx1100 s_barrier BARRIER_WAIT - - -
		gfx1100 s_sleep SLEEP_WAIT - - -
		gfx942 s_sleep SLEEP_WAIT - - sleep-reason`) {
		row := strings.Fields(line)
		c, samples := testcapture.New(testcapture.Spec{Samples: 1})
		s := &samples[0]
		c.Agents[0].Target, c.Instructions[s.Instruction].Text = row[0], row[1]
		s.HasMemoryCounters = row[0] == "gfx1250"
		var notAType error
		s.Type, notAType = record.ParseInstructionType(row[2])
		s.Reason, _ = record.ParseStallReason(row[2])
		s.Issued, s.PipesIssued, s.PipesStalled, s.WaveCount, s.DualIssueVALU = notAType == nil, pipes(row[3]), pipes(row[4]), 16, false
		if got := strings.Join(violated(check(t, c, samples, Options{})), " "); got != strings.TrimPrefix(row[5], "-") {
			t.Errorf("%v breaks %q", row, got)
		}
	}
}
