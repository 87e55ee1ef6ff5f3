"""The files of one launch as tables."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path

import pandas as pd


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What a launch did. A functional launch has no samples and no totals."""

    summary: pd.DataFrame
    """One row with the keys of the summary file. Nested ones are joined by dots, as in wave_cycles.WAITCNT."""
    samples: pd.DataFrame
    """One row for each PC sample, with the columns of the Parquet format."""
    totals: pd.DataFrame
    """One row for each instruction that ran: offset, text, comment, executed, and its exact wave-cycles by reason."""
    report: str
    """The profile as the command prints it."""

    def __repr__(self) -> str:
        return self.report


def read(prefix: Path, report: str, functional: bool) -> Result:
    summary = pd.json_normalize(json.loads(Path(f"{prefix}_summary.json").read_bytes())["dispatches"])
    if functional:
        return Result(summary, pd.DataFrame(), pd.DataFrame(), report)
    (dispatch,) = json.loads(Path(f"{prefix}_truth.json").read_bytes())["dispatches"]
    instructions = dispatch["instructions"]
    listing = pd.DataFrame(instructions, columns=["offset", "text", "comment", "executed"]).fillna("")
    cycles = pd.DataFrame([instruction["wave_cycles"] for instruction in instructions]).fillna(0).astype("int64")
    return Result(summary, pd.read_parquet(f"{prefix}_samples.parquet"), listing.join(cycles), report)
