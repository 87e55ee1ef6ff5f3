package hostcall

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/emu/minifloat"
)

// OpenCL's printf makes no call. It appends a format's number and the
// arguments to a buffer, which starts with the bytes used and the bytes of room.
const (
	printBufferBytes = 4 << 20
	printHeaderBytes = 8
)

var errPrintBuffer = errors.New("cannot read the printf buffer; in HIP, compile without -mprintf-kind=buffered")

func (s *Server) allocatePrints() (err error) {
	if s.prints, err = s.space.Alloc("the printf buffer", printBufferBytes); err == nil {
		le.PutUint32(s.prints.Data[4:], printBufferBytes-printHeaderBytes)
	}
	return err
}

// Drain prints what a finished launch left in the printf buffer. formats are its code object's.
func (s *Server) Drain(formats []string) error {
	if s.prints == nil {
		return nil
	}
	data := s.prints.Data
	entries := data[printHeaderBytes:][:min(le.Uint32(data), printBufferBytes-printHeaderBytes)]
	le.PutUint32(data, 0)
	var text strings.Builder
	for len(entries) >= 4 {
		format, sizes, ok := findFormat(formats, le.Uint32(entries))
		values := make([][]byte, len(sizes))
		entries = entries[4:]
		for i, size := range sizes {
			if ok = ok && size <= len(entries); ok {
				values[i], entries = entries[:size], entries[size:]
			}
		}
		if !ok {
			return errPrintBuffer
		}
		text.WriteString(printOpenCL(format, values))
	}
	if s.Stdout == nil {
		return nil
	}
	_, err := io.WriteString(s.Stdout, text.String())
	return err
}

var unescape = strings.NewReplacer(`\72`, ":", `\n`, "\n", `\t`, "\t", `\r`, "\r", `\a`, "\a", `\b`, "\b", `\f`, "\f", `\v`, "\v")

// findFormat reads a description of the form ID:COUNT:SIZE...:FORMAT.
func findFormat(formats []string, id uint32) (format string, sizes []int, ok bool) {
	for _, description := range formats {
		if rest, found := strings.CutPrefix(description, fmt.Sprint(id, ":")); found {
			fields := strings.Split(rest, ":")
			for i := 1; i < len(fields)-1; i++ {
				size, err := strconv.ParseUint(fields[i], 10, 20)
				if sizes = append(sizes, int(size)); err != nil {
					return "", nil, false
				}
			}
			return unescape.Replace(fields[len(fields)-1]), sizes, true
		}
	}
	return "", nil, false
}

var openCLConversion = regexp.MustCompile(`%%|(%[-+ #0]*\d*(?:\.\d*)?)(?:v(\d\d?))?(hh|hl|h|l)?([diouxXfFeEgGaAcsp])`)

// printOpenCL turns each conversion, a vector's too, into C's.
func printOpenCL(format string, values [][]byte) string {
	return openCLConversion.ReplaceAllStringFunc(format, func(spec string) string {
		if spec == "%%" || len(values) == 0 {
			return spec[:1]
		}
		parts, value := openCLConversion.FindStringSubmatch(spec), values[0]
		values = values[1:]
		scalar := parts[1] + strings.TrimPrefix(parts[3], "hl") + parts[4]
		if parts[4] == "s" {
			return printf(scalar, new(arguments(value)))
		}
		count, _ := strconv.Atoi(parts[2])
		elements := make([]string, max(count, 1))
		size := len(value) / len(elements)
		if count == 3 { // which takes the room of four
			size = len(value) / 4
		}
		for i := range elements {
			elements[i] = printf(scalar, new(arguments(le.AppendUint64(nil, widen(value[i*size:][:size], parts[4])))))
		}
		return strings.Join(elements, ",")
	})
}

// widen makes a word of an element, as C's promotions would.
func widen(element arguments, verb string) uint64 {
	format := map[int]*minifloat.Format{2: minifloat.F16, 4: minifloat.F32}[len(element)]
	word := element.word()
	if format != nil && strings.ContainsAny(verb, "fFeEgGaA") {
		return math.Float64bits(format.Decode(uint32(word)))
	}
	return word
}
