"""Find one form's operands and modifiers by changing one field at a time."""
import itertools
import re

from formats import ROLES
from mc import LITERAL, Refusal

LISTS = ("op_sel", "op_sel_hi", "neg_lo", "neg_hi", "neg")
IMPLIED = ("dpp_ctrl", "row_mask", "bank_mask", "bound_ctrl", "fi", "dpp8")
SPELLINGS = {
    "glc": "glc|sc0", "slc": "slc|nt", "scc": "scc|sc1", "omod": "mul", "signed_offset": "offset", "flat_offset": "offset",
    "offset": "offset(?!:swizzle)", "swizzle": "offset:swizzle", "swap_bound_ctrl": "bound_ctrl", "swap_fi": "fi",
    "policy": "th|scope", "buffer_offset": "offset", "src_byte": "byte_sel", "dst_byte": "byte_sel",
}
MODIFIER = re.compile(r" (\w+:|(glc|slc|dlc|scc|sc0|sc1|nt|gds|lds|tfe|clamp|high|unorm|a16|nv|scale_offset|matrix_._reuse|offen|idxen|done)\b)")
NOTATIONS = {"hwreg(": "hwreg", "sendmsg(": "sendmsg", "depctr_": "depctr", "cnt(": "waitcnt", "instid": "delay", "gpr_idx(": "gpr_idx"}


def split(text):
    """Return an instruction's mnemonic, operands and modifiers."""
    found = MODIFIER.search(text)
    head, tail = (text[: found.start()], text[found.start() :]) if found else (text, "")
    name, _, operands = head.partition(" ")
    return name, [o.strip() for o in re.split(r", (?![^(]*\))", operands) if o.strip()], tail


def width(operand):
    found = re.search(r"\[(\d+):(\d+)\]", operand)
    return int(found[2]) - int(found[1]) + 1 if found else 2 if operand in ("vcc", "exec") else 1


def registers(prefix, first, count):
    return f"{prefix}{first}" if count == 1 else f"{prefix}[{first}:{first + count - 1}]"


def seeds(f, code):
    """Yield encodings of an opcode, of which one should be valid."""
    bits = f.put(f.fixed, "op", code)
    choices = {name: [256 + 32 * (i + 1), 0] for i, name in enumerate(["src0", "src1", "src2", "scale0", "scale1"]) if len(f.fields.get(name, [])) == 9}
    gfx11, gfx12 = "dlc" in f.fields, "policy" in f.fields
    if f.name in ("FLAT", "GLOBAL", "SCRATCH", "MUBUF"):
        choices.update({"policy": [4, 0]} if gfx12 else {"glc": [1, 0]})
    if f.name in ("FLAT", "GLOBAL") and gfx12:
        choices["base"] = [0, 0x7C]
    if f.name == "TENSOR":
        choices.update(src1=[8], src2=[16], base=[20])
        bits |= 0x7C << 56 | 1 << 22 | 1
    if f.name == "FLAT" and gfx11:
        bits |= 0x7C << 48
    if f.name in ("DS", "MUBUF"):
        choices.update({name: [0, 1] for name in ("gds", "lds") if name in f.fields})
    if f.name == "MUBUF":
        choices["offen"] = [1, 0]
        if gfx11:
            choices.update(slc=[0, 1], dlc=[0, 1])
    if f.name == "SOP1":
        choices["src0"] = [0, 0x7D]
    if f.name == "SOPK":
        choices["dst"] = [0, 0x7C]
    if f.name == "SCALED" and "cbsz" in f.fields:
        bits |= 1 << 75
    if f.name in ("SCALED", "SCALE16") and "neg_lo" in f.fields:
        choices["matrix_b_fmt"] = [0, 7]
        bits |= 0x100 << 50
    if f.name == "VOP3P" and "index_key" in f.fields:
        choices["op_sel_hi"] = [0, 3, 7]
        choices["src2"].append(256)
    if f.name == "MTBUF":
        choices.update(offen=[1], format=[1])
    if "soffset.has_reg" in f.fields:
        choices.update({"soffset.has_reg": [1, 0], "soffset.has_imm": [1, 0]})
    if "dmask" in f.fields:
        choices.update(dmask=[1, 3, 15], r128=[0, 1], dim=[0, 6], **({"unorm": [0, 1]} if "unorm" in f.fields else {}))
    if "addr.on" in f.fields:
        choices["addr.on"] = [1]
    if "dst_sel" in f.fields:
        choices["dst_sel"] = [0, 6]
    if f.name == "VOP3" and "dst.hi" in f.fields:
        choices["dst"] = [0, 0x7E]
    if "dpp_ctrl" in f.fields:
        choices["dpp_ctrl"] = [0x101, 0x151]
    for values in itertools.product(*choices.values()):
        for name, value in zip(choices, values):
            bits = f.put(bits, name, value)
        yield bits


class Form:
    def __init__(self, f, bits, text):
        self.f, self.bits, self.text = f, bits, text
        self.mnemonic, self.operands, self.tail = split(text)
        self.name = re.sub(r"(_e32|_e64|_sdwa|_dpp)+$", "", self.mnemonic)
        self.fields, self.classes, self.kinds, self.modifiers = {}, {}, {}, []
        self.ignored = self.checked = 0

    def flip(self, name, value):
        return self.f.bytes(self.bits ^ self.f.put(0, name, value))

    def replace(self, i, operand):
        return self.mnemonic + " " + ", ".join(self.operands[:i] + [operand] + self.operands[i + 1 :]) + self.tail

    def find_fields(self):
        names = [n for n in self.f.fields if n in ROLES]
        for name, text in zip(names, (yield [self.flip(n, {"param": 2, "imm": 9}.get(n, 8)) for n in names])):
            mnemonic, operands, _ = split(text)
            if mnemonic == self.mnemonic and len(operands) == len(self.operands):
                changed = [i for i, o in enumerate(operands) if o.strip("-|") != self.operands[i]]
                # The carry field shares a bit with op_sel, which changes a true16 source.
                if len(changed) == 1 and not (name == "carry" and self.operands[changed[0]].endswith(".l")):
                    self.fields.setdefault(changed[0], []).append(name)

    def find_classes(self):
        for i, operand in enumerate(self.operands):
            if i not in self.fields or not re.fullmatch(r"[vsa](\d+|\[.*\])(\.l)?|null|m0", operand):
                continue
            n = width(operand)
            tests = {
                "v": registers("v", 160 if n > 4 else 16, n), "h": "v16.l", "a": registers("a", 160, n), "s": registers("s", 16, n),
                "m": "m0", "e": "exec" if n > 1 else "exec_lo", "n": "null", "x": "src_scc", "l": "src_lds_direct", "i": "1", "k": "0x1234",
                "one": "1.0", "f16": "0x3c00", "bf16": "0x3f80", "b64": "0x3ff0000000000000", "minus": "-1", "b16": "0xffff", "half": "1.5",
                "splat": "0x3c003c00",
            }
            got = dict(zip(tests, (yield [self.replace(i, t) for t in tests.values()])))
            letters = {c for c in "vhasmenxlik" if got[c] or re.search("constant bus|invalid op_sel", got[c] if isinstance(got[c], str) else "")}
            if got["i"] and len(got["i"]) > self.f.size and hex(LITERAL) not in self.text:
                letters.remove("i")  # it became a literal
            field = self.fields[i][0]
            inline, *acc = yield [self.f.bytes(self.f.put(self.bits, field, 242))] + [self.flip(a, 1) for a in [field + ".acc"] if a in self.f.fields]
            # LLVM lacks the returning AGPR forms of two atomics, which the one bit gives like all others.
            if acc and (split(acc[0])[1][i : i + 1] == ["a" + operand[1:]] != [operand] or (yield from self.takes_agprs_without_result(field))):
                letters.add("a")
            self.classes[i] = letters - {"v"} if "h" in letters else letters
            self.kinds[i] = {k for k in ("f16", "bf16", "b64") if got[k] and got[k] == got["one"]}
            if got["b16"] and got["b16"] == got["minus"] or "0x3c00" in inline:
                self.kinds[i].add("16")
            if got["splat"] and len(got["splat"]) == self.f.size < len(got["one"]):
                self.kinds[i].add("splat")
            if got["half"] and got["half"][-4:] == b"\0\0\xf8\x3f":
                self.kinds[i].add("f64")

    def takes_agprs_without_result(self, field):
        if "atomic" not in self.name or "glc" not in self.f.fields:
            return False
        text, = yield [self.f.bytes(self.f.put(self.f.put(self.bits, "glc", 0), field + ".acc", 1))]
        return re.search(r", a[\d\[]", text)

    def round_trips(self, codes):
        """Return the text of each code, or "" where the assembler does not give the code back."""
        texts = yield codes
        again = yield [t or "none" for t in texts]
        back = yield [a or b"\xff" * 4 for a in again]
        return [t if a and b == t and t != self.text and split(t)[0] == self.mnemonic else "" for t, a, b in zip(texts, again, back)]

    def find_modifiers(self):
        for kind, sign in (("neg", "-"), ("abs", "|"), ("sext", "sext(")):
            sources = [(i, n) for i, names in sorted(self.fields.items()) for n in names if f"{n}.{kind}" in self.f.fields]
            texts = yield from self.round_trips([self.flip(f"{n}.{kind}", 1) for _, n in sources])
            having = "".join(n[-1] for (i, n), t in zip(sources, texts) if t and split(t)[1][i].startswith(sign))
            if having:
                self.modifiers.append(f"{kind}s={having}" if kind == "neg" else f"{kind}={having}")
        names = [n for n in self.f.modifiers() if n not in IMPLIED]
        flips = [(n, 1 << b) for n in names for b in (range(len(self.f.fields[n])) if n in LISTS else [0, 1][: len(self.f.fields[n])])]
        texts = dict(zip(flips, (yield from self.round_trips([self.flip(n, v) for n, v in flips]))))
        printed = dict(zip(flips, (yield [self.flip(n, v) for n, v in flips])))
        printed = {flip: t if t != self.text and split(t)[0] == self.mnemonic else "" for flip, t in printed.items()}
        for name in names:
            if word := self.modifier_word(name, texts, ""):
                self.modifiers.append(word)
            elif name not in LISTS and self.is_shown(name, self.tail):
                self.modifiers.append(name + "!")
            elif word := self.modifier_word(name, printed, "?"):
                self.modifiers.append(word)

    @staticmethod
    def is_shown(name, text):
        return re.search(r" (%s)\b" % SPELLINGS.get(name, name), text)

    def modifier_word(self, name, texts, mark):
        """Return the table's word for a modifier, if the texts with its bits flipped show it."""
        own = [t for (n, _), t in texts.items() if n == name]
        if name in LISTS:
            order = self.list_order(name, own)
            return order and f"{name}{mark}={order}"
        return any(t and self.is_shown(name, t + " " + self.tail) for t in own) and name + mark

    def find_ignored_bits(self):
        """Note where the disassembler differs from the format in the bits that it passes over."""
        used = {"is", "op"} | {names[0] for names in self.fields.values()}
        positions = sorted(set(range(8 * self.f.size)) - {p for name in used for p in self.f.fields[name]})
        own, *texts = yield [self.f.bytes(self.bits ^ flip) for flip in [0] + [1 << p for p in positions]]
        for position, text in zip(positions, texts):
            if position not in self.f.fields.get("ignore", []):
                self.ignored |= (text == own) << position
            elif not text and not isinstance(text, Refusal):
                self.checked |= 1 << position

    def list_order(self, name, texts):
        """Say which bit each element of a list such as op_sel:[0,1] stands for."""
        def elements(text):
            found = re.search(r" %s:\[(.*?)\]" % name, text)
            return found[1].split(",") if found else []

        order = []
        for bit, text in enumerate(texts):
            now = elements(text)
            order = order or ["-"] * len(now)
            value = str(self.f.get(self.bits, name) >> bit & 1 ^ 1)
            order = [str(bit) if now[i : i + 1] == [value] else old for i, old in enumerate(order)]
        if order == list("01--") and self.operands[0].endswith(".l"):
            order[3] = "3"  # LLVM prints this bit for v_fmac_f16, but does not read it back
        return "".join(order)

    def find_notation(self):
        """Name the way in which the operand in the imm field is written."""
        small, large, negative = yield [self.f.bytes(self.f.put(self.bits, "imm", v)) for v in (1, 0x45)] + [self.replace(self.imm_index(), "-1")]
        if re.search("branch|s_call|subvector_loop", self.name):
            return "branch"
        if self.name == "s_version":
            return "version"
        for sign, notation in NOTATIONS.items():
            if sign in small:
                return notation
        if "0x1" in small:
            return "hex" if negative else "uhex"
        return "number" if "0x45" in large else "optional"

    def imm_index(self):
        return next((i for i, names in self.fields.items() if "imm" in names), 0)

    def fixed_bits(self):
        """Return the bits that are set although no operand or modifier asks for them."""
        used = {n for names in self.fields.values() for n in names} | {m.split("=")[0] for m in self.modifiers}
        bits = self.bits & ~self.f.fixed
        for name in self.f.fields:
            if name != "op_sel_hi" and (name in used or name in IMPLIED or name == "op" or name.split(".")[0] in used):
                bits = self.f.put(bits, name, 0) if "." not in name or name.split(".")[1] in ("on", "has_reg", "has_imm") else bits
        return bits


def find_form(f, code, accept=lambda form: True, suffix=""):
    candidates = list(seeds(f, code))
    texts = [t for t in dict.fromkeys((yield [f.bytes(b) for b in candidates])) if t]
    # Without op_sel_hi in the text, the assembler shows its default.
    texts = [re.sub(r" op_sel_hi:\S+", "", t) for t in texts]
    # Some forms print no suffix, yet need one to be chosen.
    asked = [t if re.match(r"\S*_(e64|sdwa|dpp)\b", t) else re.sub(r"^\S+", r"\g<0>" + suffix, t) for t in texts]
    for text, assembled in zip(texts, (yield asked)):
        if len(assembled or "") not in (f.size, f.size + 4, f.size + 8):
            continue
        form = Form(f, int.from_bytes(assembled[: f.size], "little"), text)
        if f.get(form.bits, "op") == code and form.bits & f.fixed == f.fixed and accept(form):
            yield from form.find_fields()
            yield from form.find_classes()
            yield from form.find_modifiers()
            yield from form.find_ignored_bits()
            form.constant = next((i for i, o in enumerate(form.operands) if o in (hex(LITERAL), f"lit64({LITERAL:#x})")), None)
            return form
    return None
