package arbiter

import (
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/sampler/record"
)

type wants = [record.NumPipes]Waves

func withWanted(s Slot) *Slot {
	for pipe, waves := range s.Wants {
		if waves != 0 {
			s.Wanted |= 1 << pipe
		}
	}
	return &s
}

func TestDecide(t *testing.T) {
	const scalar = record.PipeSet(1) << record.PipeScalar
	tests := []struct {
		name string
		g    Generation
		slot Slot
		want Decision
	}{
		{"oldest of each pipe", GFX9,
			Slot{Wants: wants{record.PipeVALU: 0b0110, record.PipeScalar: 0b1001}},
			Decision{Issued: 0b0011, PipesIssued: valu | scalar}},
		{"priority beats age", GFX9,
			Slot{Wants: wants{record.PipeVALU: 0b111}, Raised: [4]Waves{0b110, 0b100}},
			Decision{Issued: 0b100, PipesIssued: valu}},
		{"a full queue refuses the oldest", GFX9,
			Slot{Wants: wants{record.PipeFlat: 0b110}, Held: 0b110},
			Decision{Refused: 0b010, PipesIssued: flat, PipesStalled: flat}},
		{"a held wave is passed over", GFX9,
			Slot{Wants: wants{record.PipeVALU: 0b11}, Held: 0b01},
			Decision{Issued: 0b10, PipesIssued: valu}},
		{"a busy matrix pipe refuses nobody", GFX9,
			Slot{Wants: wants{record.PipeVALU: 0b01, record.PipeMatrix: 0b10}, Held: 0b11, MatrixHoldsVALU: true},
			Decision{PipesIssued: matrix, PipesStalled: matrix}},
		{"matrix and VALU share a port", GFX9,
			Slot{Wants: wants{record.PipeVALU: 0b10, record.PipeMatrix: 0b01}},
			Decision{Issued: 0b01, PipesIssued: matrix | valu}},
		{"two light instructions pair", GFX9,
			Slot{Wants: wants{record.PipeVALU: 0b1111}, Pairable: 0b1101},
			Decision{Issued: 0b0101, PipesIssued: valu, DualVALU: true}},
		{"gfx11 stalls without choosing", GFX11,
			Slot{Wants: wants{record.PipeTex: 0b11}, Held: 0b11},
			Decision{PipesStalled: tex}},
		{"gfx11 flat takes two pipes", GFX11,
			Slot{Wants: wants{record.PipeFlat: 0b01, record.PipeLDS: 0b10}},
			Decision{Issued: 0b01, PipesIssued: lds | tex}},
	}
	for _, test := range tests {
		if got := test.g.Decide(withWanted(test.slot)); got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestRoundRobinGivesEachWaveItsTurn(t *testing.T) {
	s, order := withWanted(Slot{Wants: wants{record.PipeVALU: 0b1011, record.PipeScalar: 0b0100}}), []Waves(nil)
	for range 7 {
		issued := GFX9.Decide(s).Issued
		s.Serve(issued)
		order = append(order, issued&^0b0100)
	}
	if want := []Waves{1, 2, 8, 1, 2, 8, 1}; !slices.Equal(order, want) {
		t.Errorf("the VALU took %v, want %v", order, want)
	}
}

func TestTheFastPathAgreesOnEveryField(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// Each field is often empty, since the fast path is for slots in which most are.
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Struct:
			for _, field := range v.Fields() {
				fill(field)
			}
		case reflect.Array:
			for i := range v.Len() {
				fill(v.Index(i))
			}
		case reflect.Bool:
			v.SetBool(random.IntN(2) == 0)
		default:
			v.SetUint(uint64(random.IntN(2)) * (random.Uint64() & random.Uint64() & 0xff))
		}
	}
	for range 200_000 {
		var s Slot
		fill(reflect.ValueOf(&s).Elem())
		// A wave wants one pipe, and one with a priority above i has one above i-1.
		s.Wants, s.Wanted = wants{}, 0
		for wave := range random.IntN(9) {
			s.Wants[random.IntN(len(s.Wants))] |= 1 << wave
		}
		for i := 1; i < len(s.Raised); i++ {
			s.Raised[i] &= s.Raised[i-1]
		}
		g := Generation(random.IntN(2))
		d := g.Decide(withWanted(s))
		if issued, refused := g.Winners(withWanted(s)); issued != d.Issued || refused != d.Refused {
			t.Fatalf("generation %d: %+v gave %b and %b, and %+v plainly", g, s, issued, refused, d)
		}
	}
}

func TestBitsObeyTheHardwareRulesInRandomSlots(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pipes := []record.Pipe{record.PipeVALU, record.PipeScalar, record.PipeLDS, record.PipeFlat, record.PipeTex, record.PipeMatrix}
	for range 20000 {
		g := Generation(random.IntN(2))
		s := Slot{Held: Waves(random.Uint32()), Raised: [4]Waves{Waves(random.Uint32())}}
		for wave := range random.IntN(9) {
			s.Wants[pipes[random.IntN(len(pipes)-int(g))]] |= 1 << wave
		}
		d := g.Decide(withWanted(s))
		ok := d.Issued&(s.Held|d.Refused) == 0
		if g == GFX9 {
			ok = ok && d.PipesStalled&^d.PipesIssued == 0
		} else {
			ok = ok && d.PipesStalled&d.PipesIssued == 0 && d.Refused == 0
		}
		for _, pipe := range pipes {
			ok = ok && bits.OnesCount32(uint32(d.Issued&s.Wants[pipe])) <= 1
			if d.Issued&s.Wants[pipe] != 0 && (g == GFX9 || pipe != record.PipeFlat) {
				ok = ok && d.PipesIssued.Has(pipe) && !d.PipesStalled.Has(pipe)
			}
		}
		if !ok {
			t.Fatalf("generation %d: %+v gave %+v", g, s, d)
		}
	}
}
