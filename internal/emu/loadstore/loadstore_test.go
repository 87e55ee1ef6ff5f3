package loadstore

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// randomMask favours the masks that the vector kernels treat apart.
func randomMask(r *rand.Rand) uint64 {
	return []uint64{1<<64 - 1, 1<<32 - 1, 1<<r.IntN(64) - 1, r.Uint64(), r.Uint64() | 0xffff}[r.IntN(5)]
}

// randomOffsets mixes runs, repeats and scattered offsets, all below 2048. Often most groups of lanes are alike.
func randomOffsets(r *rand.Rand) (offsets Vec) {
	steps := []uint32{0, 1, 2, 4, 8, 16}
	usual, alike := steps[r.IntN(len(steps))], r.IntN(2) == 0
	for group := 0; group < len(offsets); group += 8 {
		origin, step, scattered := r.Uint32N(1024), steps[r.IntN(len(steps))], r.IntN(3) == 0
		if alike && r.IntN(16) > 0 {
			step, scattered = usual, false
		}
		for i := range uint32(8) {
			if offsets[group+int(i)] = origin + i*step; scattered {
				offsets[group+int(i)] = r.Uint32N(2048)
			}
		}
	}
	return offsets
}

func randomRegisters(r *rand.Rand, count int) []Vec {
	regs := make([]Vec, count)
	for i := range regs {
		for lane := range regs[i] {
			regs[i][lane] = r.Uint32()
		}
	}
	return regs
}

func TestMovesAgreeWithThePortableOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	data := make([]byte, 2048+MaxBytes)
	for trial := range 4000 {
		offsets, mask, regs := randomOffsets(r), randomMask(r), randomRegisters(r, 1+trial%4)
		want := slices.Clone(data)
		scatter(regs, data, &offsets, mask)
		scatterPortable(regs, want, &offsets, mask)
		if !bytes.Equal(data, want) {
			t.Fatalf("scatter of %d dwords differs for mask %#x at %v", len(regs), mask, offsets)
		}
		offsets = randomOffsets(r)
		wantRegs := slices.Clone(regs)
		gather(regs, data, &offsets, mask)
		gatherPortable(wantRegs, data, &offsets, mask)
		small := Element{1 + r.IntN(2), r.IntN(2) == 0, Part(r.IntN(3)), false}
		if trial%3 == 0 {
			small.Load(regs, data, &offsets, mask)
			gatherSmallPortable(&wantRegs[0], data, &offsets, mask, small.widening())
		}
		if !slices.Equal(regs, wantRegs) {
			t.Fatalf("gather of %d dwords or of %+v differs for mask %#x at %v", len(regs), small, mask, offsets)
		}
	}
}

func TestPiecesAreMovedAsEachAloneIs(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	data := make([]byte, 4096)
	for trial := range 4000 {
		e, pieces := Element{Bytes: 4 + trial%4*4}, []Piece{{0, r.Uint32N(1024)}, {5, r.Uint32N(1024)}, {r.Uint32N(6), 0}}[:1+trial%3]
		offsets, mask, regs, want := randomOffsets(r), randomMask(r), randomRegisters(r, 9), slices.Clone(data)
		e.StorePieces(regs, data, &offsets, mask, pieces)
		for _, p := range pieces {
			scatterPortable(regs[p.Register:][:e.Registers()], want[p.Distance:], &offsets, mask)
		}
		offsets = randomOffsets(r)
		wantRegs := slices.Clone(regs)
		e.LoadPieces(regs, data, &offsets, mask, pieces)
		for _, p := range pieces {
			gatherPortable(wantRegs[p.Register:][:e.Registers()], want[p.Distance:], &offsets, mask)
		}
		if !bytes.Equal(data, want) || !slices.Equal(regs, wantRegs) {
			t.Fatalf("pieces %v of %d bytes differ for mask %#x at %v", pieces, e.Bytes, mask, offsets)
		}
	}
}

func TestAddCountsEveryLane(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		var offsets, got, want Vec
		addends, mask := &randomRegisters(r, 1)[0], randomMask(r)
		for lane := range offsets {
			offsets[lane] = 4 * r.Uint32N(16)
			want[offsets[lane]/4] += addends[lane] * uint32(mask>>lane&1)
		}
		if Add(addends, Bytes(&got), &offsets, mask); got != want {
			t.Fatalf("lanes %#x at %v add up to %v, want %v", mask, offsets, got, want)
		}
	}
}

func TestShapesAgreeWithThePortableOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 4000 {
		offsets, mask, step := randomOffsets(r), randomMask(r), 1<<r.IntN(5)
		if got, want := Following(&offsets, uint32(step)), followingByMatching(&offsets, uint32(step)); got != want {
			t.Fatalf("lanes %#x of %v follow by %d, want %#x", got, offsets, step, want)
		}
		address := [2]Vec{1: lanes.Filled(r.Uint32())}
		Bound(&address[0], Ramp(step), r.Uint32(), 0, 1<<64-1)
		spoiled := 1 + r.IntN(2*lanes.Count) // so half of the time, none
		if spoiled < lanes.Count {
			address[r.IntN(2)][spoiled] ^= 1 << r.IntN(32)
		}
		low, high, want := &address[0], &address[1], mask>>spoiled&1 == 0
		if IsDense(low, high, Ramp(step), mask) != want || denseByMatching(low, high, Ramp(step), mask) != want {
			t.Fatalf("lanes %#x of %v are dense: want %v", mask, address, want)
		}
	}
}

func TestAddressArithmeticAgreesWithThePortableOne(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 4000 {
		// The addresses lie around a carry, and around the start and the limit.
		base, limit, mask := r.Uint64()<<32-r.Uint64N(2)*r.Uint64N(1024), []uint32{r.Uint32N(2048), 1<<32 - 1}[r.IntN(2)], randomMask(r)
		var low, high, got, want Vec
		before, farOneIn := 64*r.Uint64N(2), []int{9, 100, 10000}[r.IntN(3)]
		for lane, offset := range randomOffsets(r) {
			addr := base + uint64(offset) - before
			if r.IntN(farOneIn) == 0 {
				addr += []uint64{1 << 32, 1<<64 - 1<<32}[r.IntN(2)]
			}
			low[lane], high[lane] = uint32(addr), uint32(addr>>32)
		}
		same := func(name string, gotMask, wantMask uint64) {
			if gotMask != wantMask || matchingPortable(&got, &want, 0)&mask != mask {
				t.Fatalf("%s from %#x up to %d: lanes %#x at %v, want %#x at %v", name, base, limit, gotMask, got, wantMask, want)
			}
		}
		same("Locate", Locate(&got, &low, &high, -base, limit, mask), locatePortable(&want, &low, &high, -base, limit, mask))
		same("Bound", Bound(&got, &low, -uint32(base), limit, mask), boundPortable(&want, &low, -uint32(base), limit, mask))
	}
}

func TestPatternsIgnoreInactiveLanes(t *testing.T) {
	var offsets Vec
	Bound(&offsets, Ramp(8), 100, 0, 1<<64-1)
	offsets[40] = 108
	if !IsRamp(&offsets, 1<<40-1, 8) || IsRamp(&offsets, 1<<41-1, 8) || IsRamp(&offsets, 0b110, 8) {
		t.Error("only the first 40 lanes are a ramp")
	}
	if !IsUniform(&offsets, 1<<40|1<<1) || IsUniform(&offsets, 1<<40|1<<2) {
		t.Error("lane 40 equals lane 1 alone")
	}
	if low, high := Span(&offsets, 1<<40|1<<2|1<<5); low != 108 || high != 140 {
		t.Errorf("span is %d to %d, want 108 to 140", low, high)
	}
}

func TestRunsOfEqualLength(t *testing.T) {
	var rows Vec
	for lane := range rows {
		rows[lane] = uint32(lane/16*1000 + lane%16*4)
	}
	for mask, want := range map[uint64]int{1<<64 - 1: 16, 1<<32 - 1: 16, 1<<5 - 1: 5, 1<<40 - 1: 0, 0xffff0000: 0} {
		if got := Runs(&rows, mask, 4); got != want {
			t.Errorf("lanes %#x: runs of %d, want %d", mask, got, want)
		}
	}
	if rows[63]++; Runs(&rows, 1<<64-1, 4) != 0 {
		t.Error("the last lane's step was not seen")
	}
}

func BenchmarkLoad(b *testing.B) {
	data, regs := make([]byte, 1<<16), make([]Vec, 4)
	for _, size := range []int{2, 4, 8, 16} {
		for _, step := range []int{size, 12} {
			b.Run(fmt.Sprintf("%d bytes every %d", size, step), func(b *testing.B) {
				var offsets Vec
				for b.Loop() {
					Element{Bytes: size}.Load(regs, data, &offsets, Bound(&offsets, Ramp(step), 64, 1<<15, 1<<64-1))
				}
			})
		}
	}
}
