package argspec

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"testing"
)

func contents(t testing.TB, spec string, seed uint64, index int) (*Arg, []byte) {
	t.Helper()
	arg, err := Parse(spec)
	if err != nil {
		t.Fatal(err)
	}
	if arg.Kind != Buffer {
		return arg, arg.Bytes
	}
	buffer := make([]byte, arg.Size())
	if err := arg.Fill(buffer, seed, index); err != nil {
		t.Fatal(err)
	}
	return arg, buffer
}

func TestSpecsGiveTheirBytes(t *testing.T) {
	for _, c := range []struct {
		spec string
		kind Kind
		want string
	}{
		{"i8=-128", Scalar, "80"},
		{"u16=0xbeef", Scalar, "efbe"},
		{"i32=-2", Scalar, "feffffff"},
		{"i32=010", Scalar, "0a000000"},
		{"i64=-9223372036854775808", Scalar, "0000000000000080"},
		{"u64=18446744073709551615", Scalar, "ffffffffffffffff"},
		{"f16=65504", Scalar, "ff7b"},
		{"f16=6e-8", Scalar, "0100"},
		{"bf16=-2.5", Scalar, "20c0"},
		{"f32=2.5", Scalar, "00002040"},
		{"f32=-inf", Scalar, "000080ff"},
		{"f32=1.00000005960464477540", Scalar, "0100803f"}, // just above a tie
		{"f64=1", Scalar, "000000000000f03f"},
		{"bytes=01aB", Struct, "01ab"},
		{"null", Null, "0000000000000000"},
		{"u16:3", Buffer, "000000000000"},
		{"i16:3=-2", Buffer, "fefffefffeff"},
		{"f32:1=-0", Buffer, "00000080"},
		{"u8:11=iota", Buffer, "000102030405060708090a"},
		{"f16:5=iota", Buffer, "0000003c004000420044"},
		{"f32:3=iota", Buffer, "000000000000803f00000040"},
		{"i64:2=iota", Buffer, "00000000000000000100000000000000"},
		// SplitMix64's published first output for the state 0.
		{"u64:1=rand", Buffer, "afcd1d7b39a820e2"},
	} {
		arg, got := contents(t, c.spec, 0, 0)
		if arg.Kind != c.kind || hex.EncodeToString(got) != c.want {
			t.Errorf("%s gave kind %d, %x; want kind %d, %s", c.spec, arg.Kind, got, c.kind, c.want)
		}
	}
}

func TestBadSpecsNameThemselvesAndTheFix(t *testing.T) {
	for spec, want := range map[string]string{
		"":                         "expected TYPE=VALUE",
		"5":                        "such as i32=5",
		"float=1":                  "the types are i8 u8",
		"i32=2.5":                  "such as 42",
		"i32=":                     "is not a number",
		"i8=128":                   "holds -128 to 127",
		"u32=-1":                   "holds 0 to 4294967295",
		"f32=1e39":                 "too large for f32",
		"f16=-65520":               "too large for f16",
		"f32=2,5":                  "such as 2.5",
		"f32=rand":                 "write f32:COUNT=rand",
		"f32:0":                    "from 1 up",
		"f32:-4":                   "from 1 up",
		"f32:1e6":                  "from 1 up",
		"f32:99999999999999999999": "at most 64 GiB",
		"f64:8589934593":           "at most 64 GiB",
		"f32:4=random":             "iota, rand and rand:N",
		"u8:4=rand:257":            "holds 0 to 255",
		"u8:4=rand:0":              "1 or more",
		"bytes=abc":                "two hex digits",
		"bytes=":                   "two hex digits",
		"missing.npy":              "cannot read the file",
		"both.npz":                 "numpy.save",
	} {
		_, err := Parse(spec)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `"`+spec+`"`) {
			t.Errorf("%q gave %v; want %q", spec, err, want)
		}
	}
}

func TestRandomContentsFollowSeedAndIndex(t *testing.T) {
	_, first := contents(t, "f32:64=rand", 1, 2)
	if _, again := contents(t, "f32:64=rand", 1, 2); !bytes.Equal(first, again) {
		t.Error("the same seed and index gave other contents")
	}
	for _, other := range [][2]int{{1, 3}, {2, 2}, {2, 1}} {
		if _, got := contents(t, "f32:64=rand", uint64(other[0]), other[1]); bytes.Contains(got, first[32:40]) {
			t.Errorf("seed %d and index %d repeat the contents", other[0], other[1])
		}
	}
}

func TestRandomNumbersAreUniform(t *testing.T) {
	order := binary.LittleEndian
	for spec, fraction := range map[string]func([]byte) float64{
		"f64:8000=rand":  func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) },
		"f32:8000=rand":  func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) },
		"bf16:8000=rand": func(b []byte) float64 { return float64(math.Float32frombits(uint32(order.Uint16(b)) << 16)) },
		"f16:8000=rand": func(b []byte) float64 {
			return float64(math.Float32frombits(uint32(order.Uint16(b))<<13)) * 0x1p112
		},
		"u16:8000=rand":    func(b []byte) float64 { return float64(order.Uint16(b)) / 65536 },
		"i32:8000=rand:12": func(b []byte) float64 { return float64(order.Uint32(b)) / 12 },
	} {
		_, buffer := contents(t, spec, 0, 0)
		var quarters [4]int
		for element := range slices.Chunk(buffer, len(buffer)/8000) {
			x := fraction(element)
			if x < 0 || x >= 1 {
				t.Fatalf("%s gave %x, which is out of range", spec, element)
			}
			quarters[int(4*x)]++
		}
		if slices.Min(quarters[:]) < 1850 {
			t.Errorf("%s fills the quarters of its range with %v", spec, quarters)
		}
	}
}

func TestSavesNeedABufferAndTheirOwnFile(t *testing.T) {
	args, err := ParseAll([]string{"f32=1", "f32:4", "null"})
	if err != nil {
		t.Fatal(err)
	}
	if saves, err := ParseSaves([]string{"1=a=b.npy"}, args); err != nil || !slices.Equal(saves, []Save{{1, "a=b.npy"}}) {
		t.Errorf("got %v, %v", saves, err)
	}
	for specs, want := range map[string]string{
		"y.npy":             "expected N=FILE.npy",
		"1=":                "expected N=FILE.npy",
		"0=y.npy":           "the buffers are 1 (f32:4)",
		"3=y.npy":           "the buffers are 1 (f32:4)",
		"1=y.npy 1=./y.npy": "the same file",
	} {
		if _, err := ParseSaves(strings.Fields(specs), args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", specs, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, spec := range []string{"f16=1.5", "i64=-0x10", "bf16:9=iota", "u8:3=rand:7", "f64:2=nan", "bytes=00ff", "null"} {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		if strings.HasSuffix(strings.ToLower(spec), ".npy") {
			return // FuzzNPY covers files
		}
		arg, err := Parse(spec)
		if err != nil || arg.Size() > 1<<16 {
			return
		}
		if _, data := contents(t, spec, 0, 0); len(data) == 0 {
			t.Errorf("%q was accepted and has no bytes", spec)
		}
	})
}

func BenchmarkFill(b *testing.B) {
	for _, spec := range []string{"f32:16777216=rand", "f16:33554432=rand", "f32:16777216=iota", "f32:16777216=1"} {
		b.Run(spec, func(b *testing.B) {
			arg, buffer := contents(b, spec, 0, 0)
			b.SetBytes(arg.Size())
			for b.Loop() {
				if err := arg.Fill(buffer, 0, 0); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
