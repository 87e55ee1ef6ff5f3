package lanes

import (
	"fmt"
	"os"
	"strings"
)

// A Path is one implementation of the kernels.
type Path uint8

// The paths.
const (
	Portable Path = iota
	AVX2
	AVX512
	NEON
)

var pathNames = []string{"portable", "avx2", "avx512", "neon"}

func (p Path) String() string { return pathNames[p] }

const setting = "WAVESIM_LANES"

// Selected is the path in use: the one that WAVESIM_LANES names, or else the
// best that the processor has. ErrSetting says why a setting was not obeyed.
var Selected, ErrSetting = choose(os.Getenv(setting), paths())

// choose takes the processor's paths, the best last.
func choose(name string, available []Path) (Path, error) {
	var names []string
	for _, p := range available {
		if names = append(names, p.String()); p.String() == name {
			return p, nil
		}
	}
	best := available[len(available)-1]
	if name == "" {
		return best, nil
	}
	return best, fmt.Errorf("%s is %q; this processor has %s", setting, name, strings.Join(names, ", "))
}
