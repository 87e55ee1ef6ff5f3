// Command gensupport rewrites the last section of the emulator's manual from
// the instruction table. go generate runs it in internal/emu.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
)

const (
	manual = "../../docs/emulator.md"
	marker = "<!-- The rest is written by scripts/gensupport. -->\n"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("gensupport: ")
	old, err := os.ReadFile(manual)
	if err != nil {
		log.Fatal(err)
	}
	kept, _, found := strings.Cut(string(old), marker)
	if !found {
		log.Fatalf("%s lacks the line %s", manual, marker)
	}
	text := kept + marker + counts() + reasons("Approximate", emu.Approximate) + reasons("Refused", emu.Refused)
	if err := os.WriteFile(manual, []byte(text), 0o666); err != nil {
		log.Fatal(err)
	}
}

func counts() string {
	text := "\n| Target | Instructions | Exact | Approximate | Refused |\n|---|--:|--:|--:|--:|\n"
	for _, target := range isa.Targets() {
		ops, count := isa.Opcodes(target), map[emu.Fidelity]int{}
		for _, op := range ops {
			count[emu.SupportFor(target, op.Name).Fidelity]++
		}
		text += fmt.Sprintf("| %v | %d | %d | %d | %d |\n", target, len(ops), count[emu.Exact], count[emu.Approximate], count[emu.Refused])
	}
	return text
}

func reasons(heading string, fidelity emu.Fidelity) string {
	names := map[string][]string{}
	for _, target := range isa.Targets() {
		for _, op := range isa.Opcodes(target) {
			if s := emu.SupportFor(target, op.Name); s.Fidelity == fidelity {
				names[s.Why] = append(names[s.Why], op.Name)
			}
		}
	}
	text := "\n### " + heading + "\n\n| Instructions | Why |\n|---|---|\n"
	for _, why := range slices.Sorted(maps.Keys(names)) {
		text += "| " + summarize(names[why]) + " | " + why + " |\n"
	}
	return text
}

// summarize lists mnemonics. Very many that share their first two words become one entry.
func summarize(names []string) string {
	slices.Sort(names)
	families := map[string][]string{}
	for _, name := range slices.Compact(names) {
		words := strings.SplitN(name, "_", 3)
		if words[0] == "image" {
			words = words[:1]
		}
		family := strings.Join(words[:min(len(words), 2)], "_")
		families[family] = append(families[family], name)
	}
	var entries []string
	for _, family := range slices.Sorted(maps.Keys(families)) {
		const fewEnoughToList = 20
		if members := families[family]; len(members) <= fewEnoughToList {
			entries = append(entries, "`"+strings.Join(members, "`, `")+"`")
		} else {
			entries = append(entries, fmt.Sprintf("%d of `%s_*`", len(members), family))
		}
	}
	return strings.Join(entries, ", ")
}
