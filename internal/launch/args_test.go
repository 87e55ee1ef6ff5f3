package launch

import (
	"testing"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/launch/argspec"
)

func TestArgumentsOfAnotherTypeAreWarnedOf(t *testing.T) {
	pointer := func(typeName string) *codeobj.Kernel {
		return &codeobj.Kernel{Name: "k", Args: []codeobj.Arg{{Kind: codeobj.GlobalBuffer, TypeName: typeName}}}
	}
	mangled := &codeobj.Kernel{Name: "_Z1kPKf", Args: []codeobj.Arg{{Kind: codeobj.GlobalBuffer}}} // k(float const*)
	scalar := &codeobj.Kernel{Name: "_Z1kf", Args: []codeobj.Arg{{Kind: codeobj.ByValue}}}
	for _, c := range []struct {
		kernel *codeobj.Kernel
		spec   string
		warns  bool
	}{
		{pointer("float*"), "f64:4", true}, {pointer("float*"), "f32:4", false}, {pointer("float*"), "u8:16", false},
		{pointer("float4*"), "f64:4", true}, {pointer("int*"), "i64:4", true}, {pointer("int*"), "u32:4", false},
		{pointer("particle*"), "f64:4", false}, {pointer(""), "f64:4", false}, {pointer("float*"), "null", false},
		{mangled, "f64:4", true}, {mangled, "f32:4", false}, {scalar, "i32=2", true}, {scalar, "f32=2", false},
	} {
		specs, err := argspec.ParseAll([]string{c.spec})
		if err != nil {
			t.Fatal(err)
		}
		warned := false
		j := Job{Args: ArgsOf(specs, 0), Warn: func(string) { warned = true }}
		if j.warnOfTypes(c.kernel); warned != c.warns {
			t.Errorf("%s for %s %+v: a warning is %v", c.spec, c.kernel.Name, c.kernel.Args[0], warned)
		}
	}
}
