"""A kernel's arguments as flags and files of wavesim run."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Argument: TypeAlias = "NDArray[np.generic] | np.generic | int | float | bytes | None"


def flags(arguments: Sequence[Argument], folder: Path) -> list[str]:
    """Writes the arrays into folder, and asks for the writable ones back."""
    result = []
    for index, argument in enumerate(arguments):
        if not isinstance(argument, np.ndarray):
            result += ["--arg", _scalar(index, argument)]
            continue
        for other, earlier in enumerate(arguments[:index]):
            if isinstance(earlier, np.ndarray) and np.shares_memory(argument, earlier):
                raise ValueError(f"arguments {other} and {index} share memory, and each gets its own buffer; copy one")
        path = _path(folder, index)
        np.save(path, np.ascontiguousarray(argument), allow_pickle=False)
        result += ["--arg", str(path)]
        if argument.flags.writeable:
            result += ["--save", f"{index}={_path(folder, index, 'after')}"]
    return result


def read_back(arguments: Sequence[Argument], folder: Path) -> None:
    for index, argument in enumerate(arguments):
        if isinstance(argument, np.ndarray) and argument.flags.writeable:
            argument[...] = np.load(_path(folder, index, "after")).reshape(argument.shape)


def _path(folder: Path, index: int, name: str = "argument") -> Path:
    return folder / f"{name}{index}.npy"


def _scalar(index: int, value: Argument) -> str:
    if value is None:
        return "null"
    if isinstance(value, np.integer | np.floating):
        return f"{value.dtype.kind}{8 * value.dtype.itemsize}={value.item()!r}"
    if isinstance(value, bytes):
        return f"bytes={value.hex()}"
    if isinstance(value, int):
        return f"i32={value:d}"
    if isinstance(value, float):
        return f"f32={value!r}"
    raise TypeError(f"argument {index} is a {type(value).__name__}; give a NumPy array, a number, bytes or None")
