package memory

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var add32 = &AtomicOp{Size: 4, Apply: func(old, operand, _ uint64) uint64 { return old + operand }}

func atomicAdd(v *View, r *Region, addr, operand uint64, reply Reply) {
	binary.LittleEndian.PutUint64(v.Atomics(r, []uint64{addr}, add32, reply), operand)
}

func TestViewsSeeOnlyTheirOwnWritesUntilCommit(t *testing.T) {
	space := NewSpace()
	r := space.Map("buffer", []byte{1, 2, 3, 4})
	writer, reader := space.NewView(), space.NewView()
	copy(writer.Store(r, []uint64{r.Base + 1}, 2), []byte{8, 9})

	expect := func(v *View, want ...byte) {
		t.Helper()
		got := make([]byte, 4)
		if v.Load(r, r.Base, got); !bytes.Equal(got, want) {
			t.Errorf("read %v, want %v", got, want)
		}
	}
	expect(writer, 1, 8, 9, 4)
	expect(reader, 1, 2, 3, 4)
	if writer.LogBytes() == 0 || reader.LogBytes() != 0 {
		t.Errorf("the logs hold %d and %d bytes", writer.LogBytes(), reader.LogBytes())
	}
	writer.Commit()
	expect(reader, 1, 8, 9, 4)
}

func TestReturningAtomicsGetTheirValuesInCommitOrder(t *testing.T) {
	space := NewSpace()
	r := space.Map("counter", []byte{100, 0, 0, 0})
	first, second := space.NewView(), space.NewView()
	got := make([]uint32, 4)
	atomicAdd(second, r, r.Base, 10, Reply{Lanes: 1 << 3, Lo: got})
	atomicAdd(first, r, r.Base, 1, Reply{Lanes: 1 << 1, Lo: got})
	if !first.AwaitsReplies() || got[1] != 0 {
		t.Error("a reply arrived before the commit")
	}
	first.Commit()
	second.Commit()
	if want := []uint32{0, 100, 0, 101}; !slices.Equal(got, want) || r.Data[0] != 111 || first.AwaitsReplies() {
		t.Errorf("replies %v and counter %d, want %v and 111", got, r.Data[0], want)
	}
}

func TestOneViewBehavesLikePlainMemory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 400
		space := NewSpace()
		r, v, model := space.Map("buffer", make([]byte, size)), space.NewView(), make([]byte, size)
		extent := func(t *rapid.T, longest int) (offset, n int) {
			n = rapid.IntRange(1, longest).Draw(t, "n")
			return rapid.IntRange(0, size-longest).Draw(t, "offset"), n
		}
		t.Repeat(map[string]func(*rapid.T){
			"store": func(t *rapid.T) {
				offset, n := extent(t, 150)
				data := rapid.SliceOfN(rapid.Byte(), n, n).Draw(t, "data")
				copy(v.Store(r, []uint64{r.Base + uint64(offset)}, n), data)
				copy(model[offset:], data)
			},
			"run": func(t *rapid.T) {
				offset, n := extent(t, 150)
				data := rapid.SliceOfN(rapid.Byte(), n, n).Draw(t, "data")
				for piece := range slices.Chunk(data, 40) {
					copy(v.StoreRun(r, r.Base+uint64(offset), len(piece)), piece)
					offset += copy(model[offset:], piece)
					if rapid.Bool().Draw(t, "read back") {
						v.Load(r, r.Base, make([]byte, size))
					}
				}
			},
			"atomic": func(t *rapid.T) {
				offset, _ := extent(t, 4)
				operand := rapid.Uint32().Draw(t, "operand")
				atomicAdd(v, r, r.Base+uint64(offset), uint64(operand), Reply{})
				binary.LittleEndian.PutUint32(model[offset:], binary.LittleEndian.Uint32(model[offset:])+operand)
			},
			"load": func(t *rapid.T) {
				offset, n := extent(t, 200)
				got := make([]byte, n)
				if v.Find(r.Base, 1); v.FindClean(r.Base+uint64(offset), uint64(n)) != nil && !bytes.Equal(r.Data[offset:][:n], model[offset:][:n]) {
					t.Fatal("bytes with a pending write are called clean")
				}
				if v.Load(r, r.Base+uint64(offset), got); !bytes.Equal(got, model[offset:][:n]) {
					t.Fatalf("read %v, want %v", got, model[offset:][:n])
				}
			},
			"commit": func(t *rapid.T) {
				if v.Commit(); !bytes.Equal(r.Data, model) {
					t.Fatalf("committed %v, want %v", r.Data, model)
				}
			},
		})
	})
}

func TestViewsDoNotAllocateInSteadyState(t *testing.T) {
	space := NewSpace()
	r, v := space.Map("buffer", make([]byte, 1<<16)), space.NewView()
	row := make([]byte, 256)
	stretch := func() {
		for addr := r.Base; addr < r.End(); addr += 256 {
			v.Store(v.Find(addr, 256), []uint64{addr}, 256)
			atomicAdd(v, r, addr, 1, Reply{})
			v.Load(r, addr, row)
		}
		v.Commit()
	}
	if n := testing.AllocsPerRun(5, stretch); n != 0 {
		t.Errorf("%v allocations in a stretch", n)
	}
}
