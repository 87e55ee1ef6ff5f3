package disasm

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/codeobj"
)

// labels holds the addresses that have names.
type labels struct {
	at      map[uint64]*label
	ordered []uint64
}

type label struct {
	symbols []codeobj.Symbol
	local   string   // the name that branches use
	ending  []string // the functions that end here
}

func (l *labels) labelAt(address uint64) *label {
	if l.at[address] == nil {
		l.at[address] = &label{}
	}
	return l.at[address]
}

func (l *labels) nextLabel(after uint64) uint64 {
	if i, _ := slices.BinarySearch(l.ordered, after+1); i < len(l.ordered) {
		return l.ordered[i]
	}
	return math.MaxUint64
}

// localName returns a label of our own for an address.
func (l *labels) localName(address uint64) string {
	at := l.labelAt(address)
	if at.local == "" {
		at.local = fmt.Sprintf(".L%x", address)
	}
	return at.local
}

// nameOf returns an expression for an address, or "" if it is in no section.
func (p *printer) nameOf(address uint64) string {
	if p.object.SectionAt(address) == nil {
		return ""
	}
	if at := p.at[address]; at != nil {
		// A symbol that another library could replace cannot be reached directly.
		if i := slices.IndexFunc(at.symbols, func(s codeobj.Symbol) bool { return !s.IsPreemptible() }); i >= 0 {
			return quoted(at.symbols[i].Name)
		}
	}
	return p.localName(address)
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_.$][\w.$]*$`)
	register   = regexp.MustCompile(`^([vsa]\d+|vcc|exec|scc|m0|null|off)$`)
)

func quoted(name string) string {
	if identifier.MatchString(name) && !register.MatchString(name) {
		return name
	}
	return `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name) + `"`
}

func (p *printer) findLabels() {
	p.at = map[uint64]*label{}
	// Local symbols of different files can share a name. A global one keeps it.
	symbols, taken := slices.Clone(p.object.Symbols), map[string]bool{}
	slices.SortStableFunc(symbols, func(a, b codeobj.Symbol) int { return cmp.Compare(b.Binding, a.Binding) })
	for _, s := range symbols {
		for taken[s.Name] {
			s.Name = fmt.Sprintf("%s.%x", s.Name, s.Address)
		}
		taken[s.Name] = true
		at := p.labelAt(s.Address)
		at.symbols = append(at.symbols, s)
		if p.endsWithinSection(s) {
			end := p.labelAt(s.Address + s.Size)
			end.ending = append(end.ending, quoted(s.Name))
		}
	}
	for _, r := range p.object.Relocations {
		if p.relocations[r.Address] = r; r.Symbol == "" {
			p.nameOf(r.Target)
		}
	}
	for _, k := range p.object.Kernels {
		p.nameOf(k.Entry)
		if k.Start() != k.Entry && p.object.SectionAt(k.Start()) == p.object.SectionAt(k.Entry) {
			p.preloadHeaders[k.Start()] = k
			p.localName(k.Entry)
			p.localName(k.Start())
		}
	}
	p.findCodeLabels()
	p.ordered = slices.Sorted(maps.Keys(p.at))
}

// endsWithinSection reports whether s is a function whose size can follow edits to its code.
func (p *printer) endsWithinSection(s codeobj.Symbol) bool {
	section := p.object.SectionAt(s.Address)
	return section != nil && section.Executable && s.Size > 0 && s.Size <= section.End()-s.Address
}

func (p *printer) printLabels(section *codeobj.Section, address uint64) {
	at := p.at[address]
	if at == nil {
		return
	}
	if address > section.Address {
		for _, name := range at.ending {
			p.printf("\t.size %s, .-%[1]s\n", name)
		}
	}
	if address == section.End() && p.object.SectionAt(address) != nil {
		return // the labels belong to the next section
	}
	if p.kernels[address] != nil && (address-section.Address)%entryAlignment == 0 && section.Align >= entryAlignment {
		p.WriteString("\t.p2align 8\n")
	}
	for _, s := range at.symbols {
		name := quoted(s.Name)
		if s.Kind != codeobj.Label {
			p.WriteString("\n")
		}
		p.declare(s, name)
		if s.Size > 0 && !p.endsWithinSection(s) {
			p.printf("\t.size %s, %d\n", name, s.Size)
		}
		p.printf("%s:\n", name)
	}
	if at.local != "" {
		p.printf("%s:\n", at.local)
	}
}

const entryAlignment = 256
