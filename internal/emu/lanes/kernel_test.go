package lanes

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// edges are the words at which some integer or float format changes its ways.
var edges = []uint32{
	0, 1, 12, 31, 32, 63, 0x3ff, 0x3c00, 0x7bff, 0x7c00, 0x7d00, 0x7e00, 0x8000, 0xffff, 0x0c0c0400,
	0x000fffff, 0x007fffff, 0x00800000, 0x3f000000, 0x3f800000, 0x3ff00000, 0x41e00000, 0x4f000000, 0x4f800000,
	0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fefffff, 0x7ff00000, 0x7ff40000, 0x7fffffff,
}

func randomWord(random *rand.Rand) uint32 {
	switch random.IntN(4) {
	case 0:
		return random.Uint32()
	case 1:
		return math.Float32bits(float32(random.NormFloat64() * 20))
	}
	return edges[random.IntN(len(edges))] ^ random.Uint32()<<31
}

func kernelName(k Kernel) string {
	if k <= lastControl {
		return fmt.Sprint("control ", k)
	}
	_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(portableKernels[k]).Pointer()).Name(), ".portable")
	return name
}

func TestEveryPathEqualsPortable(t *testing.T) {
	for _, path := range []Path{AVX2, AVX512, NEON} {
		t.Run(path.String(), func(t *testing.T) {
			if !slices.Contains(paths(), path) {
				t.Skipf("this processor cannot run the %v path, so that is not tested", path)
			}
			for k := range kernelCount {
				if err := compareWithPortable(k, path); err != nil {
					t.Errorf("%s: %v", kernelName(k), err)
				}
			}
		})
	}
}

const vecBytes = uint32(unsafe.Sizeof(Vec{}))

func compareWithPortable(k Kernel, path Path) error {
	random := rand.New(rand.NewPCG(1, uint64(k)))
	for trial := range 200 {
		var before [8]Vec
		for i := range len(before) * Count {
			// Without NaNs in the way, a path that leaves those to Go runs to the last lane.
			if before[i/Count][i%Count] = randomWord(random); trial%3 == 0 {
				before[i/Count][i%Count] &^= 0x40004000 | uint32(trial%2)<<31
			}
		}
		masks := []uint64{math.MaxUint64, math.MaxUint32, random.Uint64(), random.Uint64() >> random.IntN(65)}
		exec, flag := masks[trial%len(masks)], random.Uint64()
		dst := random.IntN(7) // which often overlaps a source
		if k == PermuteRow {
			dst = 6
		}
		if k == Spread {
			before[dst] = Filled(before[dst][0])
		}
		call := Call{Kernel: k, Offsets: [...]uint32{uint32(dst) * vecBytes, 0, 2 * vecBytes, 4 * vecBytes}}
		calls := []Call{call}
		if trial%5 == 0 && k != PermuteRow { // a series must go on after a NaN, and stop after odd lanes
			calls = append(calls, call)
		}
		outcome := func(run func(Path, []Call, *Frame)) (after [8]Vec, masks [4]uint64) {
			after = before
			f := Frame{Files: [4]unsafe.Pointer{unsafe.Pointer(&after)}, Exec: exec, Flag: flag, Out: ^flag}
			run(path, calls, &f)
			return after, [...]uint64{f.Flag, f.Out, f.Odd, uint64(f.Left)}
		}
		want, wantMasks := outcome(runPortable)
		got, gotMasks := outcome(run)
		for lane := range Count {
			if column(&got, lane) != column(&want, lane) {
				return fmt.Errorf("lane %d of exec %#x: %x became %x, want %x",
					lane, exec, column(&before, lane), column(&got, lane), column(&want, lane))
			}
		}
		if gotMasks != wantMasks {
			return fmt.Errorf("exec %#x: flag, out, odd and the calls left are %x, want %x", exec, gotMasks, wantMasks)
		}
	}
	return nil
}

func column(vectors *[8]Vec, lane int) (words [8]uint32) {
	for i := range words {
		words[i] = vectors[i][lane]
	}
	return words
}

func TestFMA32RoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 50000 {
		// Short mantissas put many products on a tie, which a tiny addend then breaks.
		a, b := float32(random.IntN(1<<13)|1), float32(random.IntN(1<<13)|1)
		c := float32(math.Ldexp(random.NormFloat64(), -random.IntN(80)))
		exact := new(big.Float).SetPrec(300).SetFloat64(float64(a) * float64(b))
		if want, _ := exact.Add(exact, big.NewFloat(float64(c))).Float32(); FMA32(a, b, c) != want {
			t.Fatalf("FMA32(%x, %x, %x) = %x, want %x", a, b, c, FMA32(a, b, c), want)
		}
	}
}

func TestTheSettingChoosesAPath(t *testing.T) {
	for name, want := range map[string]Path{"": AVX2, "portable": Portable, "avx2": AVX2} {
		if got, err := choose(name, []Path{Portable, AVX2}); got != want || err != nil {
			t.Errorf("%q chose %v, %v", name, got, err)
		}
	}
	const want = `WAVESIM_LANES is "avx512"; this processor has portable, avx2`
	if _, err := choose("avx512", []Path{Portable, AVX2}); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func BenchmarkKernels(b *testing.B) {
	var v [8]Vec
	for i := range v {
		v[i] = Filled(math.Float32bits(1.5))
	}
	for k := lastControl + 1; k < kernelCount; k++ {
		b.Run(kernelName(k), func(b *testing.B) {
			for b.Loop() {
				k.Apply(&v[6], &v[0], &v[2], &v[4], math.MaxUint64, 0)
			}
		})
	}
}
