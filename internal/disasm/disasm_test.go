package disasm

import (
	"bytes"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/asm"
	"github.com/wavesim/wavesim/internal/codeobj"
)

func listing(t testing.TB, object *codeobj.Object) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, object); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func assemble(t testing.TB, text string) *codeobj.Object {
	t.Helper()
	program, err := asm.Assemble("listing.s", []byte(text), asm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program.Object
}

// checkSame compares all code and data, descriptors among it, and the metadata.
func checkSame(t *testing.T, got, want *codeobj.Object) {
	t.Helper()
	if len(got.Sections) != len(want.Sections) || len(got.Kernels) != len(want.Kernels) || len(got.Relocations) != len(want.Relocations) {
		t.Fatalf("%d sections, %d kernels and %d relocations; want %d, %d and %d", len(got.Sections), len(got.Kernels),
			len(got.Relocations), len(want.Sections), len(want.Kernels), len(want.Relocations))
	}
	for i, s := range want.Sections {
		if g := got.Sections[i]; g.Name != s.Name || g.Address != s.Address || g.Size != s.Size || !bytes.Equal(g.Data, s.Data) {
			t.Errorf("%s (%d bytes at %#x) differs from %s (%d bytes at %#x)", g.Name, g.Size, g.Address, s.Name, s.Size, s.Address)
		}
	}
	for i, r := range want.Relocations {
		if got.Relocations[i] != r {
			t.Errorf("relocation %+v, want %+v", got.Relocations[i], r)
		}
	}
	if !bytes.Equal(bytes.Join(got.Metadata, nil), bytes.Join(want.Metadata, nil)) || got.Processor != want.Processor || got.Version != want.Version {
		t.Error("the metadata, processor or version differs")
	}
}

func eachFixture(t *testing.T, test func(t *testing.T, object *codeobj.Object)) {
	for _, target := range fixtures.Targets() {
		for _, fixture := range fixtures.All() {
			t.Run(target+"/"+fixture.Name, func(t *testing.T) {
				data, err := fixture.Object(target)
				if err != nil {
					t.Fatal(err)
				}
				object, err := codeobj.Parse(fixture.Name, data)
				if err != nil {
					t.Fatal(err)
				}
				test(t, object)
			})
		}
	}
}

func TestFixturesAssembleToTheSameBytes(t *testing.T) {
	eachFixture(t, func(t *testing.T, object *codeobj.Object) {
		text := listing(t, object)
		checkSame(t, assemble(t, text), object)
		if strings.Contains(text, ".long") {
			t.Error("compiled code is printed as .long")
		}
	})
}
