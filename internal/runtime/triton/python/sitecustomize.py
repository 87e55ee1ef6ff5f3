"""Runs as any Python starts under wavesim exec, and waits for Triton and PyTorch to be imported."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence
from types import ModuleType


class Adapters:
    """An import hook that follows the import of a package with that of its adapter."""

    def __init__(self) -> None:
        self.waiting = {"torch": "wavesim_triton.cuda", "triton": "wavesim_triton.driver"}
        self.searching: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self.waiting or name in self.searching:
            return None
        self.searching.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching.remove(name)
        if spec is None or spec.loader is None or spec.origin is None:
            return None
        load = spec.loader.exec_module

        def load_and_adapt(module: ModuleType) -> None:
            load(module)
            importlib.import_module(self.waiting[name]).install()

        spec.loader.exec_module = load_and_adapt  # type: ignore[method-assign]
        return spec


def run_hidden_sitecustomize() -> None:
    """Runs the sitecustomize that Python would have found without this one."""
    here = os.path.dirname(__file__)
    # A wavesim exec within another has a copy of this file before or after it.
    others = [p for p in sys.path if p != here and not os.path.isdir(os.path.join(p, "wavesim_triton"))]
    spec = importlib.machinery.PathFinder.find_spec(__name__, others)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sys.meta_path.insert(0, Adapters())
run_hidden_sitecustomize()
