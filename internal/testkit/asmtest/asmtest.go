// Package asmtest makes kernels from a few lines of assembly, for tests.
package asmtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/asm"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
)

// Source wraps instructions as a kernel named "kernel", keeping their line
// numbers. It gets the registers that they name, s[0:1] points to its
// arguments, and s2 is its workgroup's id in x. Settings are .amdhsa_ directives
// without that prefix, such as "group_segment_fixed_size 1024", and replace the defaults.
func Source(target, instructions string, settings ...string) string {
	const vgprs = "alignto(max(.amdgcn.next_free_vgpr, 4), 4)"
	defaults := []string{"user_sgpr_kernarg_segment_ptr 1", "next_free_vgpr " + vgprs, "next_free_sgpr .amdgcn.next_free_sgpr"}
	if p, err := codeobj.ParseProcessor(target); err == nil && p.Has(isa.AGPRs) {
		defaults = append(defaults, "accum_offset "+vgprs)
	}
	for _, setting := range defaults {
		if name, _, _ := strings.Cut(setting, " "); !strings.Contains(strings.Join(settings, " "), name+" ") {
			settings = append(settings, setting)
		}
	}
	return fmt.Sprintf("kernel: %s\n.globl kernel\n.type kernel,@function\n.rodata\n.p2align 6\n.amdhsa_kernel kernel\n.amdhsa_%s\n.end_amdhsa_kernel\n",
		instructions, strings.Join(settings, "\n.amdhsa_"))
}

// Kernel assembles Source as kernel.s, and fails the test if it cannot.
func Kernel(t testing.TB, target, instructions string, settings ...string) *asm.Program {
	t.Helper()
	program, err := asm.Assemble("kernel.s", []byte(Source(target, instructions, settings...)), asm.Options{Target: target})
	if err != nil {
		t.Fatal(err)
	}
	return program
}
