"""Turn what the probes find about an opcode into its line of the table."""
import re

from probe import find_form, width

VECTOR = ("VOP1", "VOP2", "VOPC", "VOP3", "VOP3P", "VINTRP")
BUFFERS = ("MUBUF", "MTBUF")


def wide_code(formats, native, code):
    """Return the format and opcode of an instruction's _e64 form."""
    gfx11 = "VOPDX" in formats
    if native == "VINTRP":
        return formats["INTERP3"], code
    return formats["VOP3"], code + {"VOPC": 0, "VOP2": 0x100, "VOP1": 0x180 if gfx11 else 0x140}[native]


def belongs(native, name):
    """Tell apart the formats that share their identifying bits."""
    matrix = name.startswith(("v_mfma", "v_smfmac")) and "ld_scale" not in name
    if native in ("MFMA", "VOP3P", "SCALED", "SCALE16"):
        scaled = "SCALE16" if name.startswith("v_wmma_scale16") else "SCALED" if name.startswith(("v_mfma_scale", "v_wmma_scale")) else None
        return native == (scaled or ("MFMA" if matrix else "VOP3P"))
    if native in BUFFERS:
        return (native == "MTBUF") == name.startswith("tbuffer")
    return (native in ("VINTRP", "INTERP3", "VINTERP")) == name.startswith("v_interp")


def is_wave_matrix(name):
    return name.startswith(("v_wmma", "v_swmmac")) and "ld_scale" not in name


def describe(formats, native, code):
    f = formats[native]
    own = yield from find_form(f, code, lambda form: belongs(native, form.name))
    if not own:
        return None
    forms = {"own": own}

    def same(form):
        return form.name == own.name

    if f.size == 4 and native in VECTOR:
        forms["e64"] = yield from find_form(*wide_code(formats, native, code), same, "_e64")
    for key, base in list(forms.items()):
        for extension in ("sdwa", "dpp", "dpp8"):
            if base and native in VECTOR[:5] and extension in formats and (base.f.size == 4 or "dpp8" in formats):
                name = ("e64_" if base.f.size == 8 else "") + extension
                forms[name] = yield from find_form(base.f.extended(formats[extension]), base.f.get(base.bits, "op"), same, "_" + name.rstrip("8"))
    forms = {key: form for key, form in forms.items() if form}
    widest = forms.get("e64", own)
    operands = []
    for i in range(len(widest.operands)):
        operands.append((yield from describe_operand(native, own, widest, i)))
    if own.name == "s_endpgm":
        operands = ["imm:optional"]
    facts = yield from traits(native, own, "VOPDX" in formats)
    if "policy" in formats["GLOBAL"].fields and any("h" in letters for letters in widest.classes.values()) and keeps_op_sel(native, own.name):
        facts.append("whole_op_sel")
    sections = [" ".join(operands + facts)]
    for key, form in forms.items():
        suffix = form.mnemonic[len(form.name) + 1 :]
        words = [suffix if key == "own" and suffix else key] + (["bare"] if key != "own" and not suffix else []) + form.modifiers
        if key == "sdwa" and not form.operands:
            form.ignored = 0  # a stray bit gives the same text, but of the plain form
        masks = {"set": form.fixed_bits(), "ignore": form.ignored, "check": form.checked}
        words += [f"{word}={mask:#x}" for word, mask in masks.items() if mask]
        sections.append(" ".join(words))
    return own.name, native, code, " | ".join(sections)


def role_of(native, form, i):
    names, name, operand = form.fields.get(i, []), form.name, form.operands[i]
    if native in ("VOPC", "VOP3", "VOP2", "VOP1") and "cmp" in names:
        return "cmp" if native == "VOPC" else "dst"
    if "param" in names and not operand.startswith("v"):
        return "param"
    if operand == "m0":
        return "src0"
    if "imm" in names and not re.match(r"s[\d\[]|null", operand):
        return "imm"
    if native == "SOPK" and re.search("cmpk|setreg|waitcnt|fork", name):
        return "src0"
    if "data0" in names and re.search("store|atomic", name):
        return "data0"
    assert names, f"{form.text}: no field holds {operand}"
    return names[0]


def describe_operand(native, own, form, i):
    name, operand = form.name, form.operands[i]
    if i == form.constant:
        kind = "b32" if native == "SOPK" else name[-3:]
        return f"src{0 if native == 'SOPK' else i - 1}:{kind}:k"
    if native == "SMEM" and "prefetch" in name and operand.startswith("0x"):
        return "offset:" + ("unsigned_offset" if "buffer" in name else "signed_offset")
    if native == "SCRATCH" and operand == "off":
        return "addr:b32:v:scratch"
    role = role_of(native, form, i)
    if role == "imm" and native == "SMEM":
        return "imm:number"
    if operand == "m0":
        return "src0:b32:mi"  # LLVM assembles other sources here into constants
    if role == "imm":
        return "imm:" + (yield from form.find_notation())
    if role in ("attr", "param"):
        return f"{role}:{role}"
    if native == "SMEM" and role == "soffset" and "prefetch" not in name:
        return "soffset:" + ("scalar_offset" if (yield [form.replace(i, "-4").split(" offset")[0]])[0] else "buffer_offset")
    letters = form.classes[i] | own.classes.get(i, set())
    kinds = form.kinds[i] | own.kinds.get(i, set())
    kind = value_type(form, role, width(operand), letters, kinds)
    if form.constant is not None and role == "src1" and i == 3:
        role = "src2@src1"
    if native == "DS" and role == "addr" and "gws" in name:
        role = "data0@addr"
    if name == "s_get_barrier_state":
        letters -= set("xik")  # which LLVM lets stand for its destination
    if name.endswith("sr_pk_fp4_f32") and role == "src0":
        letters = {"v"}  # LLVM assembles constants here into code that it cannot decode
    if "async_to_lds" in name and role == "dst":
        role = "data0@dst"  # the address in LDS
    if native == "GLOBAL" and role == "base" and "lds" in form.modifiers:
        letters.add("e")  # which LLVM allows once lds is given
    text = "".join(c for c in "vhasmenxlik" if c in letters)
    # The capital stands for every scalar register of the operand's width.
    text = re.sub("smen?x" if width(operand) == 1 else "sen?x", "S", text)
    return ":".join([role, kind, text] + size_rule(native, form, role))


def value_type(form, role, dwords, letters, kinds):
    name = form.name
    if role in ("cmp", "carry") or role == "src2" and name.startswith("v_") and not letters & set("vhai"):
        return "mask"
    named = re.findall(r"_(bf|[fiub])(8|16|24|32|64)(?=_|$)", name)
    last = "".join(named[-1]) if named else "b32"
    signs = next((m for m in form.modifiers if m.startswith("negs=")), "")
    floating = role[-1] in signs or name.startswith(("v_mfma_f", "v_dot2_f32"))
    if not role.startswith("src"):
        kind = "b16" if "h" in letters else "b32"
    elif is_wave_matrix(name):
        result = re.search(r"(b?f\d\d|i32)_\d+x", name)[1]
        kind = result.replace("i32", "b32") if role == "src2" and name.startswith("v_wmma") else "b32"
    elif "splat" in kinds:
        kind = "splatf16"
    elif dwords == 2 and name.endswith("pk_fp4_f32"):
        kind = "pkf32"
    elif kinds & {"f16", "bf16"}:
        kind = ("" if "16" in kinds else "pk") + ("f16" if "f16" in kinds else "bf16")
    elif "b64" in kinds:
        kind = "f64" if floating or "f64" in kinds or form.constant is not None else "i64" if re.search("_i64(_i32)?$", name) and "bfe" not in name or name == "s_bfe_i64" else "b64"
    elif "16" in kinds or letters == {"h"} and not floating:
        kind = "b16"
    elif "i" not in letters and form.f.name not in ("MFMA", "SCALED") and floating:
        kind = "f16" if "h" in letters else "f32"
    elif name.startswith("v_pk_"):
        kind = "pkf32" if dwords == 2 else "pkb16"
    else:
        kind = "f32" if "i" in letters and (floating or last == "f32" and not signs and form.f.name in ("VOP2", "VOPDX", "VOPDY")) else "b32"
    natural = 2 if kind in ("f64", "i64", "b64", "pkf32") else 1
    if kind == "b32" and dwords == 2 and "i" not in letters:
        return "b64"
    return kind if dwords == natural else f"{kind}x{dwords}"


def size_rule(native, form, role):
    name, gfx12 = form.name, "index_key" in form.f.fields or "policy" in form.f.fields
    if name in ("ds_read_b96_tr_b6", "ds_load_tr6_b96", "global_load_tr6_b96") and role == "dst":
        return ["unaligned"]
    if re.match("global_load_tr_", name) and role == "dst":
        return ["wave"]
    if native == "FLAT" and "base" in sum(form.fields.values(), []) and role in ("addr", "base"):
        return ["global" if role == "addr" else "trailing"]
    if native == "TENSOR" and role in ("src2", "base"):
        return ["trailing"]
    if native in ("FLAT", "GLOBAL", "SCRATCH") and role == "dst":
        return ["returned"] if "atomic" in name else ["loaded"] if "lds" in form.modifiers else []
    if native in ("GLOBAL", "SCRATCH") and role in ("addr", "base") and name != "tensor_save":
        return [native.lower() if role == "addr" else "optional"]
    if native in BUFFERS and role in ("addr", "dst", "data0"):
        return ["buffer"] if role == "addr" else ["loaded"] if {"lds", "tfe", "tfe?"} & set(form.modifiers) else []
    if name.endswith("f8f6f4") and role in ("src0", "src1"):
        return ["cbsz" if role == "src0" else "blgp"]
    if is_wave_matrix(name) and (role in ("dst", "src2") or gfx12 and role in ("src0", "src1")):
        return ["wave"]
    return []


def keeps_op_sel(native: str, name: str) -> bool:
    """Tell whether LLVM takes op_sel without real-true16. It does not on what was once VOP1, VOP2 or VOPC."""
    if native == "VOP1":
        return bool(re.fullmatch("v_cvt_.*_(fp8|bf8|bf16)", name))
    return native in ("VOP3", "VINTERP") and not re.fullmatch("v_(and|x?or|cndmask|.sh.rev|min|max|mul_lo)_[biu]16", name)


def traits(native, form, gfx11):
    """Facts that no single field shows. The reference tests check them."""
    name, found = form.name, []
    if "atomic" in name and native in ("SMEM", "MUBUF"):
        found.append("returns=%d" % (width(form.operands[0]) // (2 if "cmpswap" in name else 1)))
    if re.search("_load_lds_|_async_.*_lds_", name):
        found.append("to_lds")
    if name in ("v_mov_b16", "v_swap_b16"):
        found.append("halves_only")
    if name.startswith("v_div_fmas"):
        found.append("reads=vcc")
    if name.startswith(("v_movrel", "v_swaprel")) or native in ("VINTRP", "INTERP3"):
        found.append("reads=m0")
    if gfx11 and re.fullmatch("v_(lshl|lshr|ashr)rev_.64", name) and not (yield [name + " v[0:1], s0, s[2:3]"])[0]:
        found.append("one_scalar")
    if not gfx11 and name == "v_writelane_b32":
        found.append("free_m0")
    return found
