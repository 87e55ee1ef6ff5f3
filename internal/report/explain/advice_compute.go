package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/report/profile"
)

const (
	vectorID, matrixID, dependencyID = "vector-alu", "matrix", "dependency"
	fetchID, scalarID, idleLanesID   = "fetch", "scalar-alu", "idle-lanes"
)

func isVector(i *profile.Instruction) bool {
	return slices.Contains([]profile.Class{profile.VectorALU, profile.VectorMemory, profile.Atomic, profile.Scratch, profile.LDS}, i.Class())
}

// vectorLanes is the mean number of lanes with which vector instructions run, or 0 if that is unknown.
// Scalar instructions and waits lose nothing with EXEC.
func vectorLanes(k *profile.Kernel) float64 {
	const fewestSamples = 20
	var lanes, runs float64
	for _, inst := range k.Instructions {
		if weight := float64(cmp.Or(inst.Executed, inst.Samples.Total())); isVector(inst) && (k.CountsLanes() || inst.Samples.Total() > 0) {
			lanes, runs = lanes+weight*k.ActiveLanes(inst), runs+weight
		}
	}
	if runs < fewestSamples {
		return 0
	}
	return lanes / runs
}

func idleLanes(a *analysis) *proposal {
	const smallestWave, minIdleShare = 32, 0.1
	k := a.kernel
	size, active := cmp.Or(k.WaveSize, smallestWave), vectorLanes(k)
	idle := 1 - active/float64(size)
	inst := a.worst(func(i *profile.Instruction) float64 {
		if lanes := k.ActiveLanes(i); isVector(i) && lanes > 0 && a.code.Poll(i) == nil {
			return float64(cmp.Or(i.Executed, i.Samples.Total())) * (float64(size) - lanes)
		}
		return 0
	})
	if active == 0 || idle < minIdleShare || inst == nil {
		return nil
	}
	saved := a.shareOf(a.sum(func(i *profile.Instruction) float64 {
		if lanes := k.ActiveLanes(i); lanes > 0 && i.Class() != profile.Barrier {
			return float64(i.Time.Total()) * (1 - lanes/float64(size))
		}
		return 0
	}))
	p := &proposal{
		Finding: Finding{ID: idleLanesID, Trial: Converged, At: inst}, change: "with the same work packed into full waves",
		estimate: a.estimate(saved, map[string]float64{valuUnit: idle, scalarUnit: idle}),
		explains: append([]string{vectorID, costlyMathID, dependencyID, fetchID, scalarID, barrierID, ldsID}, latencyIDs...),
	}
	p.Headline = fmt.Sprintf("Vector instructions run with %s lanes on average.", outOf(active, k.WaveSize))
	lost := fmt.Sprintf("%s runs with %.0f", at(nameOf(inst), a.ownLine[inst].Short()), k.ActiveLanes(inst))
	items := int(k.Launch.WorkgroupSize.X * k.Launch.WorkgroupSize.Y * k.Launch.WorkgroupSize.Z)
	switch branch := a.code.Divergence(inst, k.ActiveLanes, size); {
	case branch != nil:
		condition := a.code.Condition(branch)
		p.At, p.Line = branch, a.ownLine[condition]
		p.Detail = fmt.Sprintf("%s: lanes part at %s, so that %s.", a.place(condition), nameOf(branch), lost)
		p.Help = a.say("Arrange the work so that neighbouring lanes take the same branch and loop equally often, or spread a long loop over the wave's lanes.",
			"Choose block sizes that the masks leave full, or lower num_warps.")
	case items%size != 0:
		p.At, p.Detail = nil, fmt.Sprintf("A workgroup of %d does not fill its waves of %d.", items, size)
		p.Help = fmt.Sprintf("Make the workgroup's size a multiple of %d.", size)
	default:
		p.Line, p.Detail = a.ownLine[inst], "The branch that parts them is not in the capture; "+lost+"."
		p.Help = "Arrange the work so that neighbouring lanes take the same branch and loop equally often."
	}
	return p
}

const costlyMathID = "costly-math"

// An expansion is a sequence that a compiler makes of one costly operation, known by an instruction that it has once.
type expansion struct {
	marker        *regexp.Regexp
	length        float64 // about so many instructions
	what, instead string
}

var expansions = []expansion{
	{regexp.MustCompile(`^v_(div_fixup|rsq|sqrt|frexp_mant|trig_preop|ldexp)_f64`), 20, "double-precision division or functions",
		"If single precision will do, write constants as 1.0f and call the f functions; otherwise multiply by a reciprocal that is worked out once."},
	{regexp.MustCompile(`^v_div_fixup_f(16|32)`), 10, "exact division",
		"Multiply by a reciprocal that is worked out once, or allow approximate division with __fdividef or -ffast-math."},
	{regexp.MustCompile(`^v_mul_hi_u32`), 14, "integer division or remainder",
		"Make the divisor a constant or a power of two, or keep the quotient and the remainder as counters."},
	{regexp.MustCompile(`^v_(sqrt|exp|log|frexp_mant|rndne)_f32`), 12, "exact math functions",
		"Use the fast forms, such as __expf, __sinf and rsqrtf, write small powers as products, and move what does not change out of loops."},
}

var mathLibrary = regexp.MustCompile(`math|ocml|libdevice`)

// A lineCost is the vector arithmetic of one source line.
type lineCost struct {
	all, library, transcendental float64
	// Cheap forms keep their transcendentals, but for a uniform reciprocal, which is worked out once, and that of a root.
	divisions, uniformDivisions, roots float64
	expanded                           []float64 // by expansion
}

// costly is the part of it that cheap forms would replace.
func (c *lineCost) costly() (runs float64) {
	for _, expanded := range c.expanded {
		runs += expanded
	}
	if runs == 0 {
		return 0
	}
	return min(max(runs, 2*c.library), c.all) // a library's function is longer than its marker tells
}

var (
	transcendental  = regexp.MustCompile(`^v_(exp|log|rcp|rsq|sqrt|sin|cos)_`)
	uniformDivision = regexp.MustCompile(`^v_div_fixup_\S+ \S+ \S+ -?s`)
)

func (a *analysis) lineCosts() map[profile.Frame]*lineCost {
	lines := map[profile.Frame]*lineCost{}
	for _, inst := range a.kernel.Instructions {
		runs, line := a.runs(inst), a.ownLine[inst]
		if inst.Class() != profile.VectorALU || runs == 0 {
			continue
		} else if lines[line] == nil {
			lines[line] = &lineCost{expanded: make([]float64, len(expansions))}
		}
		c := lines[line]
		if c.all += runs; transcendental.MatchString(inst.Text) {
			c.transcendental += runs
		}
		switch {
		case uniformDivision.MatchString(inst.Text):
			c.uniformDivisions += runs
		case strings.HasPrefix(inst.Text, "v_div_fixup"):
			c.divisions += runs
		case strings.HasPrefix(inst.Text, "v_sqrt"):
			c.roots += runs
		}
		if len(inst.Stack) > 1 && mathLibrary.MatchString(inst.Stack[0].Short()) && !simpleMath.MatchString(inst.Text) {
			c.library += runs
		}
		for i, e := range expansions {
			if e.marker.MatchString(inst.Text) {
				c.expanded[i] += runs * e.length
			}
		}
	}
	return lines
}

// costlyMath looks for lines whose arithmetic is mostly the expansion of a few operations.
func costlyMath(a *analysis) *proposal {
	const minShare, kept = 0.25, 0.1 // of all vector arithmetic, and of that by its cheap form
	lines := a.lineCosts()
	var all, costly, transcendentals, spared float64
	for _, c := range lines {
		all, costly, transcendentals = all+c.all, costly+c.costly(), transcendentals+c.transcendental
		spared += min(c.uniformDivisions+min(c.divisions, c.roots), c.transcendental)
	}
	inst := a.worst(func(i *profile.Instruction) float64 {
		for _, e := range expansions {
			if c := lines[a.ownLine[i]]; a.runs(i) > 0 && e.marker.MatchString(i.Text) {
				return c.costly() * a.runs(i) * e.length / slices.Max(c.expanded)
			}
		}
		return 0
	})
	if inst == nil || costly < minShare*all {
		return nil
	}
	kind := expansions[slices.IndexFunc(expansions, func(e expansion) bool { return e.marker.MatchString(inst.Text) })]
	p := &proposal{Finding: a.locate(costlyMathID, inst), change: "with cheap forms in their place", explains: []string{vectorID, dependencyID, fetchID}}
	p.Headline = a.headline(vectorALU) + " Much of it is " + kind.what + "."
	p.Detail = fmt.Sprintf("%s: %s is part of a long sequence that stands for one operation.", a.place(inst), nameOf(inst))
	p.Help = a.say(kind.instead, "Multiply by a reciprocal that is worked out once, make divisors tl.constexpr, use tl.exp2, and keep values in float32.")
	part := (1 - kept) * costly / all
	p.estimate = a.estimate(part*a.share(vectorALU, dependencies), map[string]float64{valuUnit: part})
	// No run tries this very change. Time falls in a straight line through the run with half the arithmetic, to that with none.
	if half, none := a.kernel.SpeedUps[HalfVALU], a.kernel.SpeedUps["valu"]; half > 0 && none > 0 {
		slow := (1 - 1/cmp.Or(a.kernel.SpeedUps["transcendental"], 1)) * spared / max(transcendentals, 1)
		p.estimate, p.Evidence = 1/max(1-2*part*(1-1/half)-slow, (1-slow)/none), Simulated
		p.change += ", going by the runs with less arithmetic"
	}
	return p
}

// simpleMath matches what library calls such as fmaf and fmaxf become, which have no cheaper form.
var simpleMath = regexp.MustCompile(`^v_(pk_)?(fma|max|min)`)

func vectorArithmetic(a *analysis) *proposal {
	p := a.about(vectorID, vectorALU)
	if p == nil {
		return nil
	}
	p.Trial, p.change = HalfVALU, "with half the vector arithmetic"
	p.estimate = a.estimate(a.share(vectorALU, dependencies)/2, map[string]float64{valuUnit: 0.5})
	p.Help = "Use fewer or cheaper operations: move what does not change out of loops, and use packed or narrower types or the matrix cores."
	if strings.HasPrefix(a.roof.ID, "vector") {
		p.Headline = a.atRoof()
	} else if a.load[valuUnit] >= full {
		p.Headline = fmt.Sprintf("The kernel is at the vector ALU's roof, which is busy %s of the time.", WholePercent(a.load[valuUnit]))
	}
	if strings.Contains(p.At.Text, "_f64") {
		p.Help = "This is double precision. If single will do, write constants as 1.0f and call the f functions. " + p.Help
	}
	return p
}

func matrixWork(a *analysis) *proposal {
	p := a.about(matrixID, matrixCores)
	if p == nil {
		return nil
	}
	p.Trial, p.limit, p.change = HalfMatrix, "matrix", "with matrix instructions twice as fast"
	p.estimate = a.estimate(cmp.Or(a.load[matrixUnit], a.share(matrixCores))/2, map[string]float64{matrixUnit: 0.5})
	p.Help = a.say("Use a narrower type, or the instruction of that type with the largest K.",
		"Give tl.dot a narrower type, or a lower input_precision.")
	if strings.HasPrefix(a.roof.ID, "matrix") {
		p.Headline = a.atRoof()
	}
	return p
}

func dependentChain(a *analysis) *proposal {
	p := a.about(dependencyID, dependencies)
	if p == nil {
		return nil
	}
	p.Trial, p.change, p.estimate = "dependencies", "if no instruction waited for the one before", a.estimate(a.share(dependencies), nil)
	p.Help = a.say("Keep several independent sums or elements in each work-item, so that other work lies between a result and its use.",
		"Raise the block size or lower num_warps, so that each lane has several independent elements.")
	p.explains = []string{vectorID}
	return p
}

// missTime is the part of an instruction's wait to be fetched that is longer than a taken branch explains. Samples do not tell it.
func (a *analysis) missTime(inst *profile.Instruction) uint64 {
	const branchCycles = 32
	if fetches := a.portion(fetching).charges[inst]; a.profile.Exact {
		return fetches - min(fetches, branchCycles*inst.Executed)
	}
	return 0
}

// missShare is the part of the wave time that goes to misses in the instruction cache.
func (a *analysis) missShare() float64 {
	return a.sum(func(i *profile.Instruction) float64 { return float64(a.missTime(i)) }) / float64(a.kernel.Time.Total())
}

// codeOverflows reports whether the code that ran is too long for the instruction cache, or CUs had to fetch it again.
func (a *analysis) codeOverflows() bool {
	const lineBytes, largestCache = 64, 64 << 10
	k, code := a.kernel, a.kernel.Instructions
	capacity := uint64(largestCache)
	if k.Counted != nil {
		capacity = cmp.Or(uint64(k.Counted.Facts["instruction_cache_capacity"]), capacity)
	}
	if k.Simulation == nil { // samples leave gaps
		return code[len(code)-1].Offset-max(code[0].Offset, k.Entry) > capacity && code[0].HasOffset && code[0].Offset >= k.Entry
	}
	touched := map[uint64]bool{}
	for _, inst := range code {
		if inst.Executed > 0 {
			touched[inst.Offset/lineBytes] = true
		}
	}
	// Without offsets, only the number of instructions tells.
	const fewestInLine = 8
	lines := uint64(max(len(touched), len(code)/fewestInLine+1))
	count, _ := units(k)
	cache := k.Usage.Memory["instruction_cache"]
	return uint64(len(touched))*lineBytes > capacity || cache.Accesses-cache.Hits > lines*min(count, k.Workgroups())*uint64(k.Dispatches)
}

func largeCode(a *analysis) *proposal {
	p := a.about("large-code", fetching)
	if p == nil || !a.codeOverflows() {
		return nil
	}
	p.Trial, p.change, p.estimate = "fetch", "if instructions were always ready", a.estimate(a.share(fetching), nil)
	p.Detail += " The code does not stay in the instruction cache."
	p.Help = a.say("Unroll and inline less, or split the kernel.", "Lower the block sizes or raise num_warps, since each lane's part of a block is unrolled.")
	p.explains = append([]string{fetchID, scalarID}, latencyIDs...)
	return p
}

var indexedRegister = regexp.MustCompile(`^(s_set_gpr_idx|v_movrel)`)

// loopOverhead counts only what is inside loops. Fetches elsewhere are those of a cold launch or of new waves.
func loopOverhead(a *analysis) *proposal {
	const saved, longestLoop = 0.75, 200 // by unrolling four times, which is no use to a loop of more instructions
	overhead := func(i *profile.Instruction) float64 {
		if loop, loops := a.code.LoopOf(i); !loops || loop.Last-loop.First > longestLoop {
			return 0
		}
		return float64(a.portion(fetching).charges[i] - a.missTime(i) + a.portion(control).charges[i])
	}
	inst := a.worst(overhead)
	if inst == nil {
		return nil
	}
	loop, _ := a.code.LoopOf(inst)
	p := &proposal{Finding: a.locate(fetchID, a.kernel.Instructions[loop.Last]), change: "with loops unrolled four times"}
	cause := fetching
	if a.share(control) > a.share(fetching) {
		p.ID, cause = scalarID, control
	}
	p.Trial, p.Headline = Unrolled, a.headline(cause)
	p.Detail = fmt.Sprintf("%s: %s closes a loop of %d instructions.", a.place(p.At), nameOf(p.At), loop.Last-loop.First+1)
	p.estimate = a.estimate(saved*a.sum(overhead)/float64(a.kernel.Time.Total()), map[string]float64{scalarUnit: saved})
	p.Help = a.say("Unroll the loop, and move uniform arithmetic and conditions out of it.",
		"Raise the block size of the loop's step, or unroll it with tl.range(..., loop_unroll_factor=N).")
	if slices.ContainsFunc(a.kernel.Instructions[loop.First:loop.Last], func(i *profile.Instruction) bool { return indexedRegister.MatchString(i.Text) }) {
		p.Help = "It indexes a private array at run time. Unroll it, so that the index is a constant."
	}
	return p
}

// oddWaits names the largest of the causes that no what-if run stands for.
func oddWaits(a *analysis) *proposal {
	const minShare = 0.2
	odd := map[Cause][2]string{
		sleeping:   {"sleep", "The kernel asks for this, usually while it waits for another wave. Shorten what it waits for."},
		otherWaits: {"other-wait", "A common cause is a page fault being retried (XNACK). Put the data on the GPU first."},
		fillers:    {"filler", "The compiler pads hazards with these. Independent instructions nearby let it drop them."},
	}
	for _, portion := range a.portions {
		if advice, ok := odd[portion.Cause]; ok && a.share(portion.Cause) >= minShare {
			p := a.about(advice[0], portion.Cause)
			p.Help, p.Evidence, p.estimate = advice[1], Untested, a.estimate(a.share(portion.Cause)/2, nil)
			return p
		}
	}
	return nil
}
