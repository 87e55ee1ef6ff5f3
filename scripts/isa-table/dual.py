"""Lines for the halves of VOPD and VOPD3, which llvm-mc takes only in pairs."""

# The operations by opcode. In VOPD, those from 16 on exist only as the second half.
GFX11 = """fmac_f32 fmaak_f32 fmamk_f32 mul_f32 add_f32 sub_f32 subrev_f32 mul_dx9_zero_f32 mov_b32 cndmask_b32
    max_f32 min_f32 dot2acc_f32_f16 dot2acc_f32_bf16 - - add_nc_u32 lshlrev_b32 and_b32""".split()
GFX1201 = [name.replace("max_", "max_num_").replace("min_", "min_num_") for name in GFX11]
GFX1250 = GFX1201[:12] + """- - - - add_nc_u32 lshlrev_b32 bitop2_b32 fma_f32 sub_nc_u32 lshrrev_b32 ashrrev_i32 max_i32 min_i32
    - - - - - - - fma_f64 add_f64 mul_f64 max_num_f64 min_num_f64""".split()


def dual_lines(target):
    for code, name in enumerate({"gfx1201": GFX1201, "gfx1250": GFX1250}.get(target, GFX11)):
        if name == "-":
            continue
        kind = {"f32": "f32", "f64": "f64", "f16": "pkf16", "bf16": "pkbf16"}.get(name.split("_")[-1], "b32")
        rest = {
            "fmaak_f32": " src1:f32:v src2:f32:k", "fmamk_f32": " src1:f32:k src2@src1:f32:v",
            "fma_f32": " src1:f32:v src2:f32:v", "fma_f64": " src1:f64:v src2:f64:v",
            "mov_b32": "", "cndmask_b32": " src1:b32:v src2:mask:%s:unwritten" % ("S" if target == "gfx1250" else "s"),
        }.get(name, f" src1:{kind}:v") + (" accumulates" if "ac" in name else "")
        forms = [] if kind == "f64" or name in ("bitop2_b32", "fma_f32") else ["own"]
        if target == "gfx1250" and ":k" not in rest:
            forms.append(triple_form(name, kind))
        operands = f"dst:{'b64' if kind == 'f64' else 'b32'}:v src0:{kind}:vSlik{rest}"
        yield "v_dual_" + name, "VOPDY" if "own" in forms else "VOPD3Y", code, " | ".join([operands] + forms)


def triple_form(name, kind):
    words = ["vopd3"]
    if kind != "b32" or name == "cndmask_b32":
        words.append("negs=012" if name.startswith("fma_") else "negs=01")
    if kind == "f64":
        words.append("first_only")
    if name in ("bitop2_b32", "max_i32", "min_i32"):
        words.append("second_only")
    return " ".join(words + ["bitop3"] * (name == "bitop2_b32"))
