"""Compiles the Triton kernel of a file for gfx942: compile.py FILE FOLDER.

The file's LAUNCH gives the kernel's argument types, its constants and Triton's options.
"""

import json
import pathlib
import runpy
import sys

import triton
from triton.backends.compiler import GPUTarget


def main(path: str, folder: pathlib.Path) -> None:
    kernel, types, settings = runpy.run_path(path)["LAUNCH"]
    constants = {name: value for name, value in settings.items() if name in kernel.arg_names}
    options = {name: value for name, value in settings.items() if name not in constants}
    signature = dict(zip(kernel.arg_names, types.split() + ["constexpr"] * len(constants), strict=True))
    # What Triton's launcher would find out: sizes are multiples of 16, and buffers are aligned and small.
    known = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
    attributes = {(i,): known if name[0] == "*" else known[:1] for i, name in enumerate(types.split())}
    source = triton.compiler.ASTSource(kernel, signature, constants, attributes)
    compiled = triton.compile(source, GPUTarget("hip", "gfx942", 64), options)
    (folder / "kernel.hsaco").write_bytes(compiled.asm["hsaco"])
    (folder / "kernel.json").write_text(json.dumps(compiled.metadata._asdict(), default=vars))


if __name__ == "__main__":
    main(sys.argv[1], pathlib.Path(sys.argv[2]))
