//go:build reference

package isa

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// llvmMC asks llvm-mc about many instructions at a time.
type llvmMC struct {
	t    *testing.T
	arch Arch
	// true16 asks for registers with .l and .h where they are not the default.
	true16 bool
}

func (m llvmMC) run(mode, input string) (stdout, stderr string, survived bool) {
	args := []string{"-triple=amdgcn-amd-amdhsa", "-mcpu=" + m.arch.Target.String(), mode}
	if m.arch.Wave64 {
		args = append(args, "-mattr=+wavefrontsize64")
	}
	if m.true16 {
		args = append(args, "-mattr=+real-true16")
	}
	var out, diagnostics bytes.Buffer
	cmd := exec.Command("llvm-mc-22", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &diagnostics
	cmd.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	if err := cmd.Run(); cmd.ProcessState == nil {
		m.t.Fatalf("llvm-mc-22: %v", err)
	}
	// It exits with 1 if it rejects any line.
	return out.String(), diagnostics.String(), cmd.ProcessState.Exited() && cmd.ProcessState.ExitCode() <= 1
}

var errorLine = regexp.MustCompile(`^<stdin>:(\d+):\d+: error`)

// assemble returns nil for each text that LLVM rejects.
func (m llvmMC) assemble(texts []string) [][]byte {
	// The labels keep the answers apart, as some errors do not stop an encoding from being printed.
	var input []byte
	for i, text := range texts {
		input = fmt.Appendf(input, "line%d: %s\n", i, text)
	}
	out, diagnostics, survived := m.run("-show-encoding", string(input))
	if !survived {
		m.t.Fatalf("llvm-mc-22 crashed: %.500s", diagnostics)
	}
	rejected := map[int]bool{}
	for line := range strings.Lines(diagnostics) {
		if match := errorLine.FindStringSubmatch(line); match != nil {
			n, _ := strconv.Atoi(match[1])
			rejected[n-1] = true
		}
	}
	codes, digits := make([][]byte, len(texts)), strings.NewReplacer("0x", "", ",", "")
	for i, answer := range strings.Split("\n"+out, "\nline")[1:] {
		if rejected[i] || texts[i] == "" {
			continue
		}
		_, list, _ := strings.Cut(answer, "encoding: [")
		list, _, _ = strings.Cut(list, "]")
		if list == "" {
			m.t.Fatalf("llvm-mc neither assembled nor rejected %q", texts[i])
		}
		codes[i], _ = hex.DecodeString(digits.Replace(list)) // nil where it needs a relocation
		if strings.Contains(list, "A") {
			codes[i] = nil
		}
	}
	return codes
}

// disassemble returns the first instruction of each code, or "" where LLVM finds none or finds fault with it.
func (m llvmMC) disassemble(codes [][]byte) []string {
	texts := m.commentedText(codes)
	for i, text := range texts {
		if strings.Contains(text, "/*") || strings.Contains(text, ";") {
			texts[i] = ""
		}
	}
	return texts
}

// crashed is the text of a code on which llvm-mc dies.
const crashed = "/* llvm-mc crashes */"

// commentedText returns the first instruction of each code with LLVM's comments, or "" where it finds none.
func (m llvmMC) commentedText(codes [][]byte) []string {
	const markText = "s_sleep 0x7777"
	mark, _ := assemble(m.arch, markText)
	var input []byte
	for _, code := range codes {
		for _, block := range [][]byte{code, mark} {
			input = fmt.Appendf(input, "[% #x]", block)
		}
		input = append(input, '\n')
	}
	out, _, survived := m.run("-disassemble", string(input))
	texts := strings.Split(out, "\t"+markText+"\n")
	texts = texts[:len(texts)-1]
	for i, text := range texts {
		text, _, _ = strings.Cut(text, "\n")
		texts[i] = strings.TrimSpace(text)
	}
	switch rest := codes[len(texts):]; {
	case survived && len(rest) > 0:
		m.t.Fatalf("llvm-mc gave %d answers to %d questions", len(texts), len(codes))
	case survived:
		return texts
	case len(rest) == 1:
		return append(texts, crashed)
	}
	// The culprit is among the answers that were still in its output buffer.
	rest := codes[len(texts):]
	suspects := min(len(rest)/2, 128)
	return slices.Concat(texts, m.commentedText(rest[:suspects]), m.commentedText(rest[suspects:]))
}
