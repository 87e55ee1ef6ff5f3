package argspec

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
)

func npyFile(version byte, dictionary, hexData string) []byte {
	file := append([]byte("\x93NUMPY"), version, 0)
	file = binary.LittleEndian.AppendUint16(file, uint16(len(dictionary)+1))
	if version > 1 {
		file = append(file, 0, 0)
	}
	data, _ := hex.DecodeString(hexData)
	return slices.Concat(file, []byte(dictionary+"\n"), data)
}

func dictionary(descr, fortranOrder, shape string) string {
	return "{'descr': " + descr + ", 'fortran_order': " + fortranOrder + ", 'shape': " + shape + ", }"
}

func tempNPY(t *testing.T, file []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "n=3.npy")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFilesBecomeLittleEndianAndRowMajor(t *testing.T) {
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"float16":    {npyFile(1, dictionary("'<f2'", "False", "(2,)"), "003c0040"), "003c0040"},
		"version 2":  {npyFile(2, dictionary("'|b1'", "False", "(2,)"), "0100"), "0100"},
		"version 3":  {npyFile(3, dictionary("'<i2'", "False", "()"), "0102"), "0102"},
		"big-endian": {npyFile(1, dictionary("'>u4'", "False", "(1, 2)"), "0102030405060708"), "0403020108070605"},
		"complex":    {npyFile(1, dictionary("'>c8'", "False", "(1,)"), "0102030405060708"), "0403020108070605"},
		"Fortran":    {npyFile(1, dictionary("'|u1'", "True", "(2, 3, 2)"), "00060208040a01070309050b"), "000102030405060708090a0b"},
		"Python 2":   {npyFile(1, dictionary("'|u1'", "False", "(1L, 2L)"), "0102"), "0102"},
		"key order":  {npyFile(1, `{"shape":(1,),"fortran_order":False,"descr":"u1"}`, "07"), "07"},
		"empty":      {npyFile(1, dictionary("'<f4'", "True", "(0, 3)"), ""), ""},
	} {
		if _, got := contents(t, tempNPY(t, c.file), 0, 0); hex.EncodeToString(got) != c.want {
			t.Errorf("%s gave %x; want %s", name, got, c.want)
		}
	}
}

func TestBadFilesAreRefusedBeforeFilling(t *testing.T) {
	good := npyFile(1, dictionary("'<f4'", "False", "(2,)"), "0000000000000000")
	for want, file := range map[string][]byte{
		"not a NumPy file":    []byte("1.0, 2.0, 3.0\n"),
		"ends inside":         good[:20],
		"needs 8 bytes":       good[:len(good)-1],
		"version 4":           npyFile(4, "", ""),
		"the limit is":        []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"),
		"lacks descr":         npyFile(1, "{}", ""),
		`type "|O"`:           npyFile(1, dictionary("'|O'", "False", "(2,)"), ""),
		"view(numpy.uint8)":   npyFile(1, dictionary("[('x', '<f4')]", "False", "(2,)"), ""),
		"up to 64 whole numb": npyFile(1, dictionary("'<f4'", "False", "(-2,)"), ""),
		"at most 64 GiB":      npyFile(1, dictionary("'<f4'", "False", "(4294967296, 4294967296)"), ""),
	} {
		if _, err := Parse(tempNPY(t, file)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "n=3.npy") {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestAnotherLibraryReadsWhatIsSaved(t *testing.T) {
	var theirs bytes.Buffer
	if err := npy.Write(&theirs, []float32{0, 1, 2, 3}); err != nil {
		t.Fatal(err)
	}
	columns := npyFile(1, dictionary("'>f4'", "True", "(2, 2)"), "00000000400000003f80000040400000")
	for spec, shape := range map[string][]int{"f32:4=iota": {4}, tempNPY(t, theirs.Bytes()): {4}, tempNPY(t, columns): {2, 2}} {
		arg, buffer := contents(t, spec, 0, 0)
		var saved bytes.Buffer
		if err := arg.WriteNPY(&saved, buffer); err != nil {
			t.Fatal(err)
		}
		if offset := saved.Len() - len(buffer); offset%64 != 0 {
			t.Errorf("%s: the data starts at %d, which is not aligned", spec, offset)
		}
		reader, err := npy.NewReader(&saved)
		if err != nil {
			t.Fatal(err)
		}
		var got []float32
		if err := reader.Read(&got); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got, []float32{0, 1, 2, 3}) || !slices.Equal(reader.Header.Descr.Shape, shape) {
			t.Errorf("%s was saved as %v, %v", spec, reader.Header, got)
		}
	}
}

func FuzzNPY(f *testing.F) {
	f.Add(npyFile(1, dictionary("'>i2'", "True", "(2, 2)"), "0001000200030004"))
	f.Add(npyFile(2, dictionary("'<c8'", "False", "()"), "0001000200030004"))
	f.Fuzz(func(t *testing.T, file []byte) {
		r := bytes.NewReader(file)
		header, err := readHeader(r)
		if err != nil || header.bytes > int64(r.Len()) {
			return
		}
		if err := header.readElements(r, make([]byte, header.bytes)); err != nil {
			t.Fatal(err)
		}
		saved, err := readHeader(bytes.NewReader(header.header()))
		if err != nil || saved.dtype != header.dtype || !slices.Equal(saved.shape, header.shape) {
			t.Errorf("%+v was saved as %+v (%v)", header, saved, err)
		}
	})
}
