"""One call of wavesim run."""

from __future__ import annotations

import os
import subprocess
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import _arguments, _result


class Error(Exception):
    """The simulator has refused the call, or could not be started."""


class KernelError(Error):
    """The kernel has faulted, hung or failed a check."""


def run(
    file: str | os.PathLike[str],
    *arguments: _arguments.Argument,
    grid: int | Sequence[int] | None = None,
    block: int | Sequence[int] | None = None,
    kernel: str | None = None,
    chip: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, int | float | str] | None = None,
    functional: bool = False,
    flags: Sequence[str] = (),
    command: str | os.PathLike[str] = "wavesim",
) -> _result.Result:
    """Launches a kernel of any file that wavesim run takes, and leaves its results in the writable arrays.

    An int is passed as i32, a float as f32, a NumPy scalar as its own type, bytes as a struct and None as a
    null pointer. overrides are chip parameters, as for --set, and flags are any others of wavesim run.
    """
    line = [os.fspath(command), "run", *flags]
    for name, sizes in {"--grid": grid, "--block": block}.items():
        if sizes is not None:
            line += [name, ",".join(map(str, sizes)) if isinstance(sizes, Sequence) else str(sizes)]
    for name, value in {"--kernel": kernel, "--chip": chip}.items():
        if value is not None:
            line += [name, os.fspath(value)]
    for key, setting in (overrides or {}).items():
        line += ["--set", f"{key}={setting}"]
    line += ["--functional"] if functional else ["-f", "parquet"]
    with tempfile.TemporaryDirectory(prefix="wavesim-") as name:
        folder = Path(name)
        report = _call([*line, *_arguments.flags(arguments, folder), "-d", name, "-o", "run", "--", os.fspath(file)])
        _arguments.read_back(arguments, folder)
        return _result.read(folder / "run", report, functional or "--functional" in flags)


def _call(line: Sequence[str]) -> str:
    try:
        done = subprocess.run(line, capture_output=True, encoding="utf-8", errors="replace", check=False)
    except OSError as error:
        raise Error(f"cannot run {line[0]}: {error.strerror}; put wavesim on PATH, or give command=") from error
    if done.returncode != 0:
        kind = KernelError if done.returncode == 1 else Error
        raise kind(done.stderr.strip() or f"wavesim ended with status {done.returncode}")
    # The files that it names are about to be deleted.
    if said := _without_paths(done.stderr):
        warnings.warn(said, stacklevel=3)
    return _without_paths(done.stdout)


def _without_paths(text: str) -> str:
    return "\n".join(line for line in text.splitlines() if not line.startswith("wrote ")).strip()
