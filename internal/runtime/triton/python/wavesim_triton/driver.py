"""Triton's AMD driver, with the parts that ask PyTorch for a GPU replaced."""

from __future__ import annotations

import functools
import importlib
import math
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import TYPE_CHECKING

import triton
import triton.testing
from triton.backends.amd.driver import HIPDriver, HIPLauncher, HIPUtils

from . import hip

if TYPE_CHECKING:
    import torch

# What Triton's driver clears between two timed runs.
FLUSH_BYTES = 256 << 20

Times = float | list[float]


class Launcher(HIPLauncher):
    launches = 0

    def __call__(self, *args: object) -> None:
        # Compiling for a GPU needs no PyTorch, so it is imported only now.
        from .arguments import on_device

        Launcher.launches += 1
        super().__call__(*map(on_device, args))


class Utils(HIPUtils):
    def __init__(self) -> None:
        super().__init__()
        properties = self.get_device_properties  # type: ignore[has-type]
        # Scripts pass the index of the active device, and PyTorch's CPU has none.
        self.get_device_properties = lambda device: properties(device or 0)


class Driver(HIPDriver):
    launcher_cls = Launcher

    def __init__(self) -> None:
        """Leaves the library unloaded, since a process that only compiles has no use for it."""

    @functools.cached_property
    def utils(self) -> Utils:
        return Utils()

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, device: int) -> None:
        hip.call("hipSetDevice", device)

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_device_capability(self, device: int | None = None) -> tuple[int, int]:
        return hip.attribute(hip.MAJOR), hip.attribute(hip.MINOR)

    def get_device_interface(self) -> ModuleType:
        return importlib.import_module("torch").cuda  # type: ignore[no-any-return]

    def get_active_torch_device(self) -> torch.device:
        import torch

        return torch.device("cpu")

    @functools.cached_property
    def flush_buffer(self) -> int:
        return hip.result_of("hipMalloc", FLUSH_BYTES)

    def get_empty_cache_for_benchmark(self) -> int:
        return self.flush_buffer

    def clear_cache(self, cache: int) -> None:
        hip.call("hipMemsetAsync", cache, 0, FLUSH_BYTES, 0)


class NoKernelError(Exception):
    """What is being timed has launched no kernel."""


@functools.cache
def warn_of_host_work() -> None:
    print(
        "wavesim: warning: do_bench gives nan for a function that launches no Triton kernel: "
        "PyTorch's own operators run on the host, and take no simulated time",
        file=sys.stderr,
    )


def only_for_kernels(do_bench: Callable[..., Times]) -> Callable[..., Times]:
    """Stops do_bench after one call of a function that takes no simulated time, which it would repeat for hours."""

    @functools.wraps(do_bench)
    def bench(
        fn: Callable[[], object],
        warmup: float = 25,
        rep: float = 100,
        grad_to_none: Sequence[torch.Tensor] | None = None,
        quantiles: Sequence[float] | None = None,
        return_mode: str = "mean",
    ) -> Times:
        before = Launcher.launches

        def launching() -> None:
            fn()
            if Launcher.launches == before:
                raise NoKernelError

        try:
            return do_bench(launching, warmup, rep, grad_to_none, quantiles, return_mode)
        except NoKernelError:
            warn_of_host_work()
        if quantiles is not None and len(quantiles) > 1:
            return [math.nan] * len(quantiles)
        return [math.nan] if quantiles is None and return_mode == "all" else math.nan

    return bench


def refuse_graphs(*args: object, **kwargs: object) -> Times:
    raise RuntimeError("wavesim: do_bench_cudagraph needs PyTorch for a GPU; use triton.testing.do_bench")


def install() -> None:
    triton.knobs.amd.libhip_path = str(hip.LIBRARY)
    triton.runtime.driver.set_active(Driver())
    triton.testing.do_bench = only_for_kernels(triton.testing.do_bench)
    triton.testing.do_bench_cudagraph = refuse_graphs
