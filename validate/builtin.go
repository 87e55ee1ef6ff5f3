package validate

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wavesim/wavesim/sampler/record"
)

//go:embed rules/*.toml
var builtinFiles embed.FS

// BuiltinNames lists the built-in rule sets.
func BuiltinNames() []string {
	return []string{"gfx9", "gfx11", "rdna4", "gfx12", "host-trap", "common"}
}

// BuiltinText returns the file of a built-in rule set.
func BuiltinText(name string) ([]byte, error) {
	if !slices.Contains(BuiltinNames(), name) {
		return nil, fmt.Errorf("unknown rule set %q; the choices are %s", name, strings.Join(BuiltinNames(), ", "))
	}
	return builtinFiles.ReadFile("rules/" + name + ".toml")
}

// builtins holds a loader for each built-in set, which compiles it once.
var builtins = map[string]func() (*Rules, error){}

func init() {
	for _, name := range BuiltinNames() {
		builtins[name] = sync.OnceValues(func() (*Rules, error) {
			text, err := BuiltinText(name)
			if err != nil {
				return nil, err
			}
			return Parse(name, text)
		})
	}
}

// generations is searched in order. A telltale matches instructions that no
// generation below has.
var generations = []struct {
	name, target string // the start of its name
	telltale     *regexp.Regexp
}{
	{"gfx12", "gfx125", regexp.MustCompile(`^(s_wait_(load|store|ds|km|alu)|s_barrier_(signal|wait))`)},
	{"rdna4", "gfx12", regexp.MustCompile(`^s_barrier_wait`)},
	{"gfx11", "gfx11", regexp.MustCompile(`^(s_delay_alu|s_clause|v_dual_|v_wmma|(s|global|flat|buffer|ds)_(load|store)_b\d)`)},
	{"gfx9", "gfx9", nil},
}

// canSample tells the GPUs that have PC sampling from a processor's built-in graphics.
func canSample(target string) bool {
	return target == "gfx90a" || strings.HasPrefix(target, "gfx94") || strings.HasPrefix(target, "gfx95") || strings.HasPrefix(target, "gfx12")
}

// builtinFor picks the rule set for samples from a target, which is empty if
// the capture names none. The note says so if the choice is a guess.
func builtinFor(c *record.Capture, target string) (name, note string, err error) {
	if c.Method == record.HostTrap {
		return "host-trap", "", nil
	}
	for _, g := range generations {
		if strings.HasPrefix(target, g.target) {
			return g.name, "", nil
		}
		if target == "" && (g.telltale == nil || slices.ContainsFunc(c.Instructions, func(i record.Instruction) bool { return g.telltale.MatchString(i.Text) })) {
			return g.name, "The capture names no GPU. Its instructions suggest " + g.name + "; --rules picks another set.", nil
		}
	}
	return "", "", fmt.Errorf("there are no built-in rules for %q; give a set with --rules", target)
}
