package hostcall

import (
	"math"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

func pack(values ...any) (packed arguments) {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			packed = le.AppendUint64(packed, uint64(v))
		case float64:
			packed = le.AppendUint64(packed, math.Float64bits(v))
		case string:
			packed = append(append(packed, v...), make([]byte, 8-len(v)%8)...)
		}
	}
	return packed
}

// The expected texts are glibc's.
func TestPrintfFormatsAsCDoes(t *testing.T) {
	for _, c := range []struct {
		format string
		values []any
		want   string
	}{
		{"%d %i %u|%5d|%-5d|%05d|%+d|% d", []any{-1, 7, -1, 42, 42, -42, 3, 3}, "-1 7 4294967295|   42|42   |-0042|+3| 3"},
		{"%hhd %hu %lld %zu %.0d %6.3d", []any{255, -1, -9223372036854775808, -1, 0, 5}, "-1 65535 -9223372036854775808 18446744073709551615     005"},
		{"%x %#X %#o %#x %c %%", []any{255, 255, 8, 0, 65}, "ff 0XFF 010 0 A %"},
		{"%*d|%-*d|%.*f", []any{4, 1, -3, 2, 2, 0.125}, "   1|2  |0.12"},
		{"%f %.0f %#.0f %08.2f %e %E", []any{1.5, 2.5, 3.0, -3.14159, 1234.5, 1e-100}, "1.500000 2 3. -0003.14 1.234500e+03 1.000000E-100"},
		{"%g %g %g %g %#g %.3g %.0g", []any{100000.0, 1000000.0, 0.0001, 1.234e-05, 1.0, 999.9, 25.0}, "100000 1e+06 0.0001 1.234e-05 1.00000 1e+03 2e+01"},
		{"%a %.1A %f %5F %+g", []any{1.5, 1024.0, math.Inf(-1), math.NaN(), 0.0}, "0x1.8p+0 0X1.0P+10 -inf   NAN +0"},
		{"%s|%10s|%-4s|%.2s|%p %p", []any{"eight ch", "b", "c", "def", 0, 4096}, "eight ch|         b|c   |de|(nil) 0x1000"},
	} {
		args := pack(c.values...)
		if got := printf(c.format, &args); got != c.want {
			t.Errorf("%q gives %q, want %q", c.format, got, c.want)
		}
	}
}

func TestAMessageInTwoPacketsIsPrintedWhole(t *testing.T) {
	var stdout, stderr strings.Builder
	s := New(memory.NewSpace(), 3)
	s.Stdout, s.Stderr = &stdout, &stderr
	if _, err := s.Arguments(&codeobj.Kernel{HiddenArgs: []codeobj.Arg{{Kind: codeobj.HiddenHostcallBuffer}}}); err != nil {
		t.Fatal(err)
	}
	link := le.Uint64(s.buffer.Data[fieldFreeStack:])
	call := func(words arguments) int {
		payload := s.buffer.Data[s.payloadsStart()+link*payloadBytes+5*laneBytes:]
		copy(s.header(link), pack(0, 1<<5, 1<<32|servicePrintf))
		copy(payload, words)
		le.PutUint64(s.buffer.Data[fieldReadyStack:], link)
		if err := s.Serve(false); err != nil || s.header(link)[headerControl] != 0 {
			t.Fatalf("the call was not answered: %v", err)
		}
		return int(le.Uint64(payload))
	}
	id := call(pack(2<<5|1, 1, "x=%d\n")) &^ 0xff
	if count := call(pack(id|1<<5|2, 42)); count != 5 || stderr.String() != "x=42\n" || stdout.Len() != 0 {
		t.Errorf("printf returned %d and wrote %q and %q", count, stdout.String(), stderr.String())
	}
}

func FuzzPrintf(f *testing.F) {
	f.Add([]byte(pack("%*.*g %s %#llx", 3, 4, 1.5, "text")))
	f.Fuzz(func(t *testing.T, message []byte) {
		args := arguments(message)
		format := args.text()
		if text := printOpenCL(format, [][]byte{args, args}); !strings.Contains(format, "%") && text != format {
			t.Errorf("in OpenCL, %q became %q", format, text)
		}
		if text := printf(format, &args); !strings.Contains(format, "%") && text != format {
			t.Errorf("%q became %q", format, text)
		}
	})
}
