"""Derive internal/code/isa/table/gfx9.txt and gfx11.txt from llvm-mc-22.

Usage: python3 -B scripts/isa-table [gfx9|gfx11]
"""
import re
import sys

import formats
from describe import describe
from graphics import describe_export, describe_image
from mc import MC

# Larger opcodes are other formats' identifying bits.
OPCODES = {"SOP2": range(0x60), "SOPK": range(0x1D), "VOP2": range(0x3E), "VOP3": range(0x380)}
# The VOPD opcodes from 16 on exist only as the second half.
DUAL = """fmac_f32 fmaak_f32 fmamk_f32 mul_f32 add_f32 sub_f32 subrev_f32 mul_dx9_zero_f32 mov_b32 cndmask_b32
    max_f32 min_f32 dot2acc_f32_f16 dot2acc_f32_bf16 - - add_nc_u32 lshlrev_b32 and_b32""".split()


def dual_lines():
    for code, name in enumerate(DUAL):
        kind = {"f32": "f32", "f16": "pkf16", "bf16": "pkbf16"}.get(name.split("_")[-1], "b32")
        rest = {
            "fmaak_f32": " src1:f32:v src2:f32:k", "fmamk_f32": " src1:f32:k src2@src1:f32:v",
            "mov_b32": "", "cndmask_b32": " src1:b32:v src2:mask:s:unwritten",
        }.get(name, f" src1:{kind}:v") + (" accumulates" if "ac" in name else "")
        if name != "-":
            yield "v_dual_" + name, "VOPDY", code, f"dst:b32:v src0:{kind}:vSlik{rest} | own"


def lines_of(target):
    layouts = formats.load(target)
    probes = []
    for name, f in layouts.items():
        if name.isupper() and not name.startswith("VOPD"):
            special = {"MIMG": describe_image, "EXP": describe_export}.get(name, describe)
            probes += [special(layouts, name, code) for code in OPCODES.get(name, range(1 << len(f.fields["op"])))]
    found = [line for line in MC(target, "+real-true16" if target == "gfx1100" else "").answer(probes) if line]
    narrow = {name for name, native, _, _ in found if native not in ("VOP3", "INTERP3")}
    found = [line for line in found if line[1] not in ("VOP3", "INTERP3") or line[0] not in narrow]
    return found + (list(dual_lines()) if "VOPDY" in layouts else [])


def without(letter, text):
    return re.sub(r"(:\w+:\w*?)%s" % letter, r"\1", text)


def write(group):
    """Targets share a line if they differ only in what the loader knows: who has AGPRs and lds_direct."""
    targets, rows = formats.GROUPS[group], {}
    for column, target in enumerate(targets):
        for name, native, code, text in lines_of(target):
            variants = rows.setdefault((native, name), [])
            row = next((r for r in variants if without("l", r[0]) == text or r[1][1:] == ["-"] * 3 and without("l", r[0]) == without("a", text)), None)
            if row is None:
                row = [text, ["-"] * len(targets)]
                variants.append(row)
            elif "l" not in "".join(re.findall(r":\w+:(\w+)", row[0])):
                row[0] = text
            row[1][column] = str(code)
    order = list(formats.load(targets[-1])) + ["EXP", "VINTRP"]
    with open(formats.TABLES / f"{group}.txt", "w") as out:
        print("# Derived from llvm-mc 22 by scripts/isa-table. docs/isa.md explains the columns.", file=out)
        print("# name, format, opcode on", " ".join(targets) + ", operands | forms", file=out)
        for (native, name), variants in sorted(rows.items(), key=lambda item: (order.index(item[0][0]), item[0][1])):
            for text, codes in variants:
                print(f"{name:30} {native:7}", *(f"{c:>3}" for c in codes), text.strip(), file=out)


for group in sys.argv[1:] or ["gfx9", "gfx11"]:
    write(group)
