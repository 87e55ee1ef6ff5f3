"""Turns one kernel's PC samples, real or simulated, into numbers for a model."""

from __future__ import annotations

import functools
import re

import numpy as np
import pandas as pd

# The first pattern that matches gives an instruction's class. A wave that has ended waits for its stores.
CLASSES = {
    "memory wait": r"s_waitcnt.*vmcnt|s_wait_loadcnt|s_endpgm",
    "other wait": r"s_wait",
    "barrier": r"s_barrier",
    "matrix": r"v_(s?mfma|s?wmma)",
    "transcendental": r"v_(exp|log|rcp|rsq|sqrt|sin|cos)",
    "valu": r"v_",
    "lds": r"ds_",
    "load": r"(global|flat|buffer|scratch)_load",
    "store": r"(global|flat|buffer|scratch)_",
    "scalar load": r"s_(buffer_)?load",
    "branch": r"s_c?branch",
    "scalar": r"",
}
REASONS = [
    "WAITCNT",
    "ARBITER_NOT_WIN",
    "ARBITER_WIN_EX_STALL",
    "BARRIER_WAIT",
    "ALU_DEPENDENCY",
    "NO_INSTRUCTION_AVAILABLE",
    "INTERNAL_INSTRUCTION",
    "SLEEP_WAIT",
]
# Numbers in an instruction's text. Each is averaged over the samples that have it, and is 0 if none has.
OPERANDS = {
    "dwords of an access": r"(?:global|flat|buffer)_\w+_dword(?:x(\d))?",
    "bits of an LDS access": r"ds_\w+_b(\d+)",
    "loads left in flight": r"s_waitcnt.*vmcnt\((\d+)",
}
PIPES = {"valu": 0, "matrix": 1, "lds": 2, "scalar": 4, "buffer": 5, "flat": 6}
COLUMNS = ["instruction", "issued", "reason", "wave_count", "exec_mask", "pipes_issued", "pipes_stalled"]


@functools.cache
def class_of(instruction: str) -> str:
    return next(name for name, pattern in CLASSES.items() if re.match(pattern, instruction))


@functools.cache
def operands_of(instruction: str) -> list[float]:
    matches = (re.match(pattern, instruction) for pattern in OPERANDS.values())
    return [float(match[1] or 1) if match else np.nan for match in matches]


def features(samples: pd.DataFrame) -> dict[str, float]:
    """Gives the features that the samples' columns allow. A CSV has no pipes, and host-trap samples have no states."""
    found: dict[str, float] = {}
    states, places = {}, {}
    if "issued" in samples:
        states["issued"] = issued = samples.issued.to_numpy(bool)
    if "reason" in samples:
        reasons = samples.reason.to_numpy(str)
        stalled = ~issued if "issued" in samples else np.ones(len(samples), bool)
        stalls = {reason: stalled & (reasons == reason) for reason in REASONS}
        found |= {f"{name} of stalls": chosen.sum() / max(stalled.sum(), 1) for name, chosen in stalls.items()}
        if "issued" in samples:
            states |= stalls
    if "instruction" in samples:
        codes, texts = pd.factorize(samples.instruction)
        classes = np.array([class_of(text) for text in texts])[codes]
        places = {f"at {name}": classes == name for name in CLASSES}
        operands = pd.DataFrame(np.array([operands_of(text) for text in texts])[codes], columns=list(OPERANDS))
        found |= {name: float(np.nan_to_num(operands[name].mean())) for name in OPERANDS}
    shares = {name: float(chosen.mean()) for name, chosen in (states | places).items()}
    for state in states.keys() & {"issued", "ARBITER_NOT_WIN", "ARBITER_WIN_EX_STALL", "ALU_DEPENDENCY"}:
        shares |= {f"{state} {place}": float((states[state] & here).mean()) for place, here in places.items()}
    found |= shares

    if "wave_count" in samples:
        # A share times the resident waves is how many of a CU's waves are in that state: a rate, or a queue's length.
        found["waves"] = waves = float(samples.wave_count.mean())
        found |= {f"waves {name}": waves * share for name, share in shares.items()}
    if "issued at load" in shares:
        one = 1 / len(samples)
        found["wait for a load"] = shares["at memory wait"] / (shares["issued at load"] + one)
        found["wait for LDS"] = shares["at other wait"] / (shares["issued at lds"] + one)
    if "exec_mask" in samples:
        found["lanes"] = float(np.bitwise_count(samples.exec_mask.to_numpy(np.uint64)).mean())
    for column in samples.columns.intersection(["pipes_issued", "pipes_stalled"]):
        masks = samples[column].to_numpy()
        found |= {f"{column} {pipe}": float((masks >> bit & 1).mean()) for pipe, bit in PIPES.items()}
    if "pipes_issued" in samples and "instruction" in samples:
        found["dwords a slot"] = found["dwords of an access"] * (
            found["pipes_issued flat"] + found["pipes_issued buffer"]
        )
    return dict(sorted(found.items()))
