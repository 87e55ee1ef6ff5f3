"""Ask llvm-mc many questions in few runs.

A probe is a generator. It yields a list of questions, each bytes to
disassemble or text to assemble, and is sent the list of answers.
"""
import os
import re
import subprocess

MARK = "s_sleep 63"
# The number that follows every question, in case it takes a literal.
LITERAL = 0x1234


class Refusal(str):
    """The assembler's error message, or why a disassembly is of no use. It is false, unlike any answer."""

    def __bool__(self):
        return False


# Unlike "", these do not say that the bytes are no instruction.
CRASHED, INVALID_OPERAND = Refusal(), Refusal()


class MC:
    def __init__(self, target, features=""):
        self.command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=" + target, "-mattr=" + features]
        self.mark = self.assemble([MARK])[0]

    def run(self, flag, lines):
        quick_crashes = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        return subprocess.run(self.command + [flag], input="\n".join(lines) + "\n", capture_output=True, text=True, env=quick_crashes)

    def assemble(self, texts):
        done = self.run("-show-encoding", [f"line{i}: {text}" for i, text in enumerate(texts)])
        if done.returncode < 0:
            return self.halve(self.assemble, texts, Refusal("crash"))
        errors = {int(n) - 1: Refusal(m) for n, m in re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.M)}
        # The labels keep the answers apart, as some errors do not stop an encoding from being printed.
        codes = [re.findall(r"encoding: \[(.*)\]", part) for part in re.split(r"^line\d+:", done.stdout, flags=re.M)[1:]]
        return [errors[i] if i in errors else bytes(int(b, 16) for b in codes[i][0].split(",")) for i in range(len(texts))]

    def disassemble(self, codes):
        def block(code):
            return "[0x" + code.hex(" ").replace(" ", " 0x") + "]"

        tail, mark = LITERAL.to_bytes(8, "little"), block(self.mark)
        done = self.run("-disassemble", [block(code + tail) + mark for code in codes])
        if done.returncode < 0:
            return self.halve(self.disassemble, codes, CRASHED)
        texts = [part.strip().split("\n")[0].strip() for part in done.stdout.split("\t" + MARK + "\n")[:-1]]
        assert len(texts) == len(codes)
        return [INVALID_OPERAND if "/*" in text else text for text in texts]

    @staticmethod
    def halve(ask, questions, crashed):
        if len(questions) == 1:
            return [crashed]
        return ask(questions[: len(questions) // 2]) + ask(questions[len(questions) // 2 :])

    def answer(self, probes):
        """Run the probes side by side, and return what each returns."""
        results, waiting = [None] * len(probes), dict.fromkeys(range(len(probes)))
        while waiting:
            asked = {}
            for i, answers in waiting.items():
                try:
                    asked[i] = probes[i].send(answers)
                except StopIteration as stop:
                    results[i] = stop.value
            questions = list(dict.fromkeys(q for qs in asked.values() for q in qs))
            texts, codes = [q for q in questions if isinstance(q, str)], [q for q in questions if isinstance(q, bytes)]
            known = dict(zip(texts + codes, self.assemble(texts) + self.disassemble(codes)))
            waiting = {i: [known[q] for q in qs] for i, qs in asked.items()}
        return results
