//go:build reference

package isa

import (
	"bytes"
	"encoding/binary"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
)

var objdumpLine = regexp.MustCompile(`(?m)^\t(.*?) *// [0-9A-F]+:((?: [0-9A-F]{8})+)`)

func TestFixturesPrintAsObjdumpDoes(t *testing.T) {
	for _, name := range fixtures.Targets() {
		target, err := LookupTarget(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, fixture := range fixtures.All() {
			object, err := fixture.Object(name)
			if err != nil {
				t.Fatal(err)
			}
			objdump := exec.Command("llvm-objdump-22", "-d", "-")
			objdump.Stdin = bytes.NewReader(object)
			listing, err := objdump.Output()
			lines := objdumpLine.FindAllStringSubmatch(string(listing), -1)
			if err != nil || len(lines) == 0 {
				t.Fatalf("llvm-objdump found no code in %s for %s: %v", fixture.Name, name, err)
			}
			for _, line := range lines {
				var code []byte
				for word := range strings.FieldsSeq(line[2]) {
					n, _ := strconv.ParseUint(word, 16, 32)
					code = binary.LittleEndian.AppendUint32(code, uint32(n))
				}
				checkVector(t, Arch{Target: target}, vector{source: line[1], code: code, text: line[1]})
			}
		}
	}
}
