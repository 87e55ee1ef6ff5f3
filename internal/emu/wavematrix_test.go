package emu

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// laneBits lists, from the manuals' tables, the bits of k that choose among the
// sixteens of lanes. The other bits count a lane's elements.
func laneBits(arch isa.Arch, name string, bits, depth int) []int {
	switch {
	case strings.HasSuffix(name, "f4"):
		return []int{5 - bit[int](bits == 8)}
	case arch.Target == isa.GFX1250:
		return []int{3 - 2*bit[int](bits == 32)}
	}
	both := map[int][]int{16: {2, 3}, 8: {3, 2}, 4: {3}}[bits]
	if bits == 4 && depth == 32 {
		both = []int{4, 3}
	}
	return both[:min(len(both), arch.Lanes()/32)]
}

func locate(k int, laneBits []int) (group, element int) {
	for at := 7; at >= 0; at-- {
		if i := slices.Index(laneBits, at); i >= 0 {
			group |= k >> at & 1 << i
		} else {
			element = element<<1 | k>>at&1
		}
	}
	return group, element
}

func TestEveryWaveMatrixInstructionFollowsTheManualsLayout(t *testing.T) {
	for _, arch := range []isa.Arch{rigRDNA4, {Target: isa.GFX1201, Wave64: true}, rigCDNA5} {
		for _, op := range isa.Opcodes(arch.Target) {
			parts := matrixMnemonic.FindStringSubmatch(op.Name)
			if parts == nil || SupportFor(arch.Target, op.Name).Fidelity == Refused || arch.Wave64 && op.Name == "v_swmmac_i32_16x16x32_iu4" {
				continue
			}
			t.Run(fmt.Sprint(arch, " ", op.Name), func(t *testing.T) { checkWaveMatrix(t, arch, parts) })
		}
	}
}

func checkWaveMatrix(t *testing.T, arch isa.Arch, parts []string) {
	name, sparse, nameA, nameB, modifiers := parts[0], parts[1] == "swmmac", parts[5], parts[5], ""
	switch {
	case nameA == "f8f6f4":
		nameA, nameB, modifiers = "bf8", "fp6", " matrix_a_fmt:MATRIX_FMT_BF8 matrix_b_fmt:MATRIX_FMT_FP6"
	case nameA == "f4":
		nameA, nameB = "fp4", "fp4"
	case nameA[0] == 'i':
		nameA, nameB, modifiers = "i"+nameA[2:], "i"+nameA[2:], " neg_lo:[1,1,0]"
	case parts[6] != "":
		nameB = parts[6]
	}
	rows, _ := strconv.Atoi(parts[3])
	depth, _ := strconv.Atoi(parts[4])
	nameC, nameD := strings.Replace(parts[2], "bf16f32", "f32", 1), strings.Replace(parts[2], "bf16f32", "bf16", 1)
	a, b, c, d := coderOf(nameA, arch.Target), coderOf(nameB, arch.Target), coderOf(nameC, arch.Target), coderOf(nameD, arch.Target)
	span := func(first, elements int, of elementCoder) string {
		return fmt.Sprintf("v[%d:%d]", first, first+max(elements*of.bits/32/arch.Lanes(), 1)-1)
	}
	const regA, regB, regC, regD, regIndex, regScale = 16, 32, 48, 64, 12, 4
	r, stored := newMemoryRig(t, arch), depth>>bit[int](sparse)
	clear(r.VGPR)
	bitsA := laneBits(arch, name, a.bits, stored)
	bitsB, addend := laneBits(arch, name, b.bits, stored), regC
	operands := []string{span(regD, 16*rows, d), span(regA, rows*stored, a), span(regB, 16*depth, b), span(regC, 16*rows, c)}
	if sparse {
		for i := range bitsB {
			bitsB[i]++
		}
		operands[0], operands[3], addend = span(regD, 16*rows, c), fmt.Sprintf("v[12:%d]", 12+depth/128), regD
	}
	block := map[string]int{"wmma_scale": 32, "wmma_scale16": 16}[parts[1]]
	scale := func(source, line, k int) uint32 {
		return 127 + scramble(source, line, k/max(block, 1))%2*bit[uint32](block != 0)
	}
	if block != 0 {
		operands = append(operands, fmt.Sprintf("v[4:%d]", 3+32/block), fmt.Sprintf("v[6:%d]", 5+32/block))
		for k := 0; k < depth; k += block {
			for lane := range 32 {
				for source := range 2 {
					r.VGPR[regScale+2*source+k/block/4][lane] |= scale(source, lane, k) << (k / block % 4 * 8)
				}
			}
		}
	}
	small := func(matrix, line, k int) float64 { return float64(scramble(matrix, line, k)%3) - 1 }
	// Each four of a sparse row keep one of the first two and one of the last two.
	column := func(row, k int) int { return k<<bit[int](sparse) + int(scramble(9, row, k)%2)*bit[int](sparse) }
	for line := range rows {
		for k := range stored {
			group, element := locate(k, bitsA)
			r.put(a, regA+line/16*8, 16*group+line%16, element, small(0, line, k))
			r.VGPR[regIndex+element/16%2][16*group+line%16] |= uint32(column(line, k)%4) << (2 * element % 32)
		}
		for k := range depth {
			group, element := locate(k, bitsB)
			r.put(b, regB, 16*group+line%16, element, small(1, line%16, k))
		}
	}
	place := func(row, n int) (lane, element int) {
		group, element := locate(row, []int{3, 2}[:arch.Lanes()/32])
		return 16*group + n, element
	}
	want := newMemoryRig(t, arch)
	clear(want.VGPR)
	for row := range rows {
		for n := range 16 {
			lane, element := place(row, n)
			sum := small(2, row, n)
			r.put(c, addend, lane, element, sum)
			for k := range stored {
				sum += math.Ldexp(small(0, row, k)*small(1, n, column(row, k)), int(scale(0, row, k)+scale(1, n, k))-254)
			}
			want.put(d, regD, lane, element, sum)
		}
	}
	r.run(name + " " + strings.Join(operands, ", ") + modifiers)
	for reg := range 16 * rows * d.bits / 32 / arch.Lanes() {
		r.expectLanes(regD+reg, 0, want.VGPR[regD+reg][:arch.Lanes()]...)
	}
}
