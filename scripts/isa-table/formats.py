"""The bit layouts of internal/code/isa/table/formats.txt."""
import pathlib
import re

TABLES = pathlib.Path(__file__).resolve().parents[2] / "internal/code/isa/table"
GFX9 = ["gfx900", "gfx90a", "gfx942", "gfx950"]
GFX11, GFX12 = ["gfx1100", "gfx1151"], ["gfx1201", "gfx1250"]
GROUPS = {"all": GFX9 + GFX11 + GFX12, "gfx9": GFX9, "cdna": GFX9[1:], "gfx11": GFX11, "gfx12": GFX12}
ROLES = "dst cmp carry src0 src1 src2 scale0 scale1 addr data0 data1 base soffset sampler imm attr param target export".split()
EXTENSION_CODES = {"sdwa": 0xF9, "dpp": 0xFA, "dpp8": 0xE9}


class Format:
    def __init__(self, name, size, fields, fixed):
        self.name, self.size, self.fields, self.fixed = name, size, fields, fixed

    def put(self, bits, name, value):
        for i, position in enumerate(self.fields[name]):
            bits = bits & ~(1 << position) | (value >> i & 1) << position
        return bits

    def get(self, bits, name):
        return sum((bits >> position & 1) << i for i, position in enumerate(self.fields[name]))

    def bytes(self, bits):
        return bits.to_bytes(self.size, "little")

    def modifiers(self):
        return [name for name in self.fields if name not in ROLES + ["is", "op", "ignore", "unused"] and "." not in name]

    def extended(self, extension):
        fields = dict(self.fields)
        # The old place of src0 now announces the extension.
        fields["is"] = fields["is"] + fields["src0"]
        for name, positions in extension.fields.items():
            moved = [p + 8 * self.size for p in positions]
            if name == "ignore" or self.size == 8 and "." in name:
                fields["ignore"] = fields.get("ignore", []) + moved
            else:
                fields[name] = moved
        return Format(self.name, self.size + 4, fields, self.put(self.fixed, "src0", EXTENSION_CODES[extension.name]))


def load(target):
    formats = {}
    for line in re.sub(r"\n +", " ", (TABLES / "formats.txt").read_text()).splitlines():
        if not line or line.startswith("#"):
            continue
        name, targets, size, *specs = line.split()
        if not any(target in GROUPS.get(group, [group]) for group in targets.split(",")):
            continue
        f = formats[name] = Format(name, int(size), {}, 0)
        for spec in specs:
            field, pieces, *value = spec.split("=")
            f.fields[field] = [int(low) + i for low, width in re.findall(r"(\d+):(\d+)", pieces) for i in range(int(width))]
            if value:
                f.fixed = f.put(0, field, int(value[0], 0))
    return formats
