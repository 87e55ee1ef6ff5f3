"""Lines for image and export instructions, whose operands change size."""
import re

from probe import find_form, width


def describe_export(formats, native, code):
    flags = formats[native].modifiers()
    name = "export" if "policy" in formats["SMEM"].fields else "exp"
    if not (yield [name + " mrt0 off, off, off, off " + " ".join(flags)])[0]:
        return None
    return name, native, code, "target:target export:export | own " + " ".join(flags)


def describe_image(formats, native, code):
    form = yield from find_form(formats[native], code)
    if not form:
        return None
    name, parts = form.name, form.name.split("_")
    if "bvh" in name:
        kind, a16 = parts[1] + "_dual" * ("dual" in parts), "" if {"dual", "bvh8"} & set(parts) else " a16"
        return name, native, code, f"dst:b32x{width(form.operands[0])}:v addr:{kind} base:b32x4:s | own{a16} set={form.fixed_bits():#x}"
    # What the address holds besides coordinates: see image.go.
    address = [p for p in parts if p in ("o", "b", "c", "d", "g16")]
    if "resinfo" in parts:
        address.append("only_lod")
    elif {"l", "cl", "mip"} & set(parts):
        address.append("lod")
    role = "data0" if re.search("store|atomic", name) else "dst"
    rule = "gather" if re.search("gather4|msaa", name) else "image"
    operands = [f"{role}:b32:v:{rule}", "addr:" + "+".join(["image"] + address), "base:b32x8:s"]
    operands += ["sampler:b32x4:s"] * (form.text.count(" s[") - 1)
    if "atomic" in name:
        operands.append("returns=%d" % width(form.operands[0]))
    d16 = any((yield [form.replace(0, "v[0:1]" if rule == "gather" else "v0") + " d16"]))
    modifiers = [m for m in form.f.modifiers() if m != "d16" or d16]
    return name, native, code, " ".join(operands) + " | own " + " ".join(modifiers)
