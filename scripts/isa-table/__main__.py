"""Derive internal/code/isa/table/gfx9.txt, gfx11.txt and gfx12.txt from llvm-mc-22.

Usage: python3 -B scripts/isa-table [gfx9|gfx11|gfx12]
"""
import re
import sys

import formats
from describe import describe
from dual import dual_lines
from graphics import describe_export, describe_image
from mc import MC

# Larger opcodes are other formats' identifying bits.
OPCODES = {"SOP2": range(0x60), "SOPK": range(0x1D), "VOP2": range(0x3E), "VOP3": range(0x380)}


def lines_of(target):
    layouts = formats.load(target)
    probes = []
    for name, f in layouts.items():
        if name.isupper() and not name.startswith("VOPD"):
            special = {"MIMG": describe_image, "SAMPLE": describe_image, "EXP": describe_export}.get(name, describe)
            probes += [special(layouts, name, code) for code in OPCODES.get(name, range(1 << len(f.fields["op"])))]
    found = [line for line in MC(target, "+real-true16" if "VOPDY" in layouts else "").answer(probes) if line]
    narrow = {name for name, native, _, _ in found if native not in ("VOP3", "INTERP3")}
    found = [line for line in found if line[1] not in ("VOP3", "INTERP3") or line[0] not in narrow]
    return found + (list(dual_lines(target)) if "VOPDY" in layouts else [])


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
    order = list(formats.load(targets[-1])) + ["EXP", "VINTRP", "VINTERP", "LDSDIR", "MTBUF", "MIMG", "SAMPLE"]
    with open(formats.TABLES / f"{group}.txt", "w") as out:
        print("# Derived from llvm-mc 22 by scripts/isa-table. docs/isa.md explains the columns.", file=out)
        print("# name, format, opcode on", " ".join(targets) + ", operands | forms", file=out)
        for (native, name), variants in sorted(rows.items(), key=lambda item: (order.index(item[0][0]), item[0][1])):
            for text, codes in variants:
                print(f"{name:30} {native:7}", *(f"{c:>3}" for c in codes), text.strip(), file=out)


for group in sys.argv[1:] or ["gfx9", "gfx11", "gfx12"]:
    write(group)
