package lanes

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// A Path is one implementation of the kernels.
type Path uint8

// The paths. A processor that has one has those before it.
const (
	Portable Path = iota
	AVX2
	AVX512
)

var pathNames = []string{"portable", "avx2", "avx512"}

func (p Path) String() string { return pathNames[p] }

const setting = "WAVESIM_LANES"

// Selected is the path in use: the one that WAVESIM_LANES names, or else the
// best that the processor has. ErrSetting says why a setting was not obeyed.
var Selected, ErrSetting = choose(os.Getenv(setting), bestPath())

func choose(name string, best Path) (Path, error) {
	if name == "" {
		return best, nil
	}
	available := pathNames[:best+1]
	if i := slices.Index(available, name); i >= 0 {
		return Path(i), nil
	}
	return best, fmt.Errorf("%s is %q; this processor has %s", setting, name, strings.Join(available, ", "))
}
