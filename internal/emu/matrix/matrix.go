// Package matrix computes MFMA, SMFMAC and WMMA products on registers laid out
// as the hardware lays them out.
//
// The sources are unpacked into planes: plane e holds, as an f32, the e-th
// element of every lane. A row of B is then consecutive floats, as is a row of
// the result in its register, so nothing is ever transposed.
package matrix

import (
	"math"
	"unsafe"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// A Vec is one vector register.
type Vec = lanes.Vec

// A Spec describes D += A·B, for A of Size×K and B of K×Size, in each of Blocks blocks.
type Spec struct {
	Size, K, Blocks int
	A, B, Result    Type
	// WMMALanes is the wave size for WMMA, and 0 for MFMA.
	WMMALanes int
	// RunA and RunB, which choose gfx12's layout, are how many consecutive elements of a row lie in one lane.
	RunA, RunB int
	// Sparse says that A holds two of every four elements.
	Sparse bool

	// CBSZ and ABID broadcast a block of A or, when Sparse, choose a set of
	// indexes. BLGP moves the lanes of B.
	CBSZ, ABID, BLGP uint8
	// FlipA and FlipB are the sign bits to invert in each dword, or in the high dword of an f64.
	FlipA, FlipB uint32
	// FlushInputs makes denormals in A and B zero.
	FlushInputs bool
	// HighHalf puts a 16-bit result in the upper half of its register.
	HighHalf bool
	// Saturate makes an integer result stop at its limits.
	Saturate bool
}

// A Product is a Spec worked out into offsets.
type Product struct {
	Spec
	tiles []tile
	steps []step
	// A tile is tileRows by columns. Its rows are consecutive registers of D,
	// and lie rowStride lanes apart in A.
	columns, rowStride int
	// inFours is set if each four steps go through consecutive planes.
	inFours bool
}

const (
	tileRows    = 4
	wideColumns = 16
	maxPlanes   = 32
	maxResults  = 32
)

// A tile is where part of the result starts in D, and its rows and columns in a plane of A and of B.
type tile struct{ d, a, b int32 }

// A step is where one k starts among the planes of A and of B.
type step struct{ a, b int32 }

// Temps is room for one product at a time.
type Temps struct {
	a, b  [maxPlanes]Vec
	sums  [maxResults]Vec
	moved [8]Vec
}

// New works out the layout of spec.
func New(spec Spec) *Product {
	p := &Product{Spec: spec, columns: min(spec.Size, wideColumns), rowStride: 1}
	switch {
	case spec.RunB != 0:
		p.layOutUnrepeated()
	case spec.WMMALanes != 0:
		p.layOutWMMA()
	default:
		p.layOutMFMA()
	}
	p.inFours = len(p.steps)%4 == 0
	for k, s := range p.steps {
		first, further := p.steps[k&^3], int32(k%4*lanes.Count)
		p.inFours = p.inFours && s == step{first.a + further, first.b + further}
	}
	return p
}

// layOutWMMA: every sixteen lanes hold all of A and B, and the rows of D go round the groups.
func (p *Product) layOutWMMA() {
	p.rowStride = p.WMMALanes / p.Size
	for reg := 0; reg < p.Size/p.rowStride; reg += tileRows {
		for group := range p.rowStride {
			first := group * p.Size
			p.tiles = append(p.tiles, tile{int32(reg*lanes.Count + first), int32(first + reg*p.rowStride + group), int32(first)})
		}
	}
	for k := range p.K {
		p.steps = append(p.steps, step{int32(k * lanes.Count), int32(k * lanes.Count)})
	}
}

// layOutMFMA: lanes count rows or columns, then blocks, then runs of k. D goes
// round the lane groups four rows at a time.
func (p *Product) layOutMFMA() {
	groups := lanes.Count / p.Size
	for block := range p.Blocks {
		for row := 0; row < p.Size; row += tileRows {
			quad := (block*p.Size + row) / tileRows
			for column := 0; column < p.Size; column += p.columns {
				d := quad/groups*tileRows*lanes.Count + quad%groups*p.Size + column
				p.tiles = append(p.tiles, tile{int32(d), int32(p.blockOfA(block)*p.Size + row), int32(block*p.Size + column)})
			}
		}
	}
	for k := range p.K {
		a := p.place(k, p.K, p.A)
		if p.Sparse {
			a = p.place(k/2, p.K/2, p.A)
		}
		p.steps = append(p.steps, step{a, p.place(k, p.K, p.B)})
	}
}

func (p *Product) blockOfA(block int) int {
	shared := 1<<p.CBSZ - 1
	return (block&^shared | int(p.ABID)&shared) % p.Blocks
}

// place returns the plane and first lane of element k out of count. A source
// of eight registers is laid out as two of four.
func (p *Product) place(k, count int, t Type) int32 {
	groupLanes := p.Size * p.Blocks
	groups := lanes.Count / groupLanes
	run := count / groups
	if run*t.bits == 8*32 {
		run /= 2
	}
	return int32((k/(run*groups)*run+k%run)*lanes.Count + k/run%groups*groupLanes)
}

// Registers returns how many registers hold A, B and D.
func (p *Product) Registers() (a, b, d int) {
	perLane, waveSize := p.Size*p.Blocks*p.K/lanes.Count, lanes.Count
	if p.WMMALanes != 0 {
		perLane, waveSize = p.K, p.WMMALanes
	}
	if p.RunB != 0 {
		perLane /= p.sourceGroups()
	}
	a, b = perLane*p.A.bits/32, perLane*p.B.bits/32
	if p.Sparse {
		a /= 2
	}
	return a, b, p.Size * p.Size * p.Blocks / waveSize * max(p.Result.bits/32, 1)
}

// Read takes in the sources, after which their registers may change.
func (p *Product) Read(t *Temps, a, b []Vec) {
	p.A.unpack(t.a[:], t.flipped(a, p.FlipA, p.A), p.FlushInputs)
	p.B.unpack(t.b[:], t.flipped(t.regrouped(b, p.BLGP), p.FlipB, p.B), p.FlushInputs)
}

// groupSources lists, for each BLGP, which sixteen lanes each sixteen read.
var groupSources = [8][4]int{
	{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0}, {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3},
}

func (t *Temps) regrouped(regs []Vec, blgp uint8) []Vec {
	if blgp == 0 {
		return regs
	}
	for i := range regs {
		for group, source := range groupSources[blgp] {
			copy(t.moved[i][16*group:][:16], regs[i][16*source:])
		}
	}
	return t.moved[:len(regs)]
}

func (t *Temps) flipped(regs []Vec, signs uint32, element Type) []Vec {
	if signs == 0 {
		return regs
	}
	flipped := t.moved[:copy(t.moved[:], regs)]
	for i := element.bits / 64; i < len(flipped); i += 1 + element.bits/64 {
		for lane := range flipped[i] {
			flipped[i][lane] ^= signs
		}
	}
	return flipped
}

// floats views registers as one run of f32.
func floats(regs []Vec) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(&regs[0])), len(regs)*lanes.Count)
}

// quietNaN is what every NaN result becomes, whatever the host's arithmetic made of it.
var quietNaN = math.Float32frombits(0x7fc00000)
