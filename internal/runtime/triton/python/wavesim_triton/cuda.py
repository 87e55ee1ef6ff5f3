"""Lets a script ask PyTorch for "cuda". Its tensors stay on the CPU, whose memory the simulated GPU shares."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Mapping, Sequence
from types import FrameType, SimpleNamespace
from typing import TypeGuard, cast

import torch
from torch.overrides import TorchFunctionMode

from . import hip
from .tensors import device_address

CPU = torch.device("cpu")

# On a GPU these add up 16-bit floats in 32 bits. On a CPU the first two lose a digit,
# which fails a right kernel, and the products can take seventy times as long.
WIDENED = (torch.nn.functional.layer_norm, torch.layer_norm, torch.matmul, torch.Tensor.matmul, torch.mm, torch.bmm)
HALVES = (torch.float16, torch.bfloat16)


def _is_half(value: object) -> TypeGuard[torch.Tensor]:
    return isinstance(value, torch.Tensor) and value.dtype in HALVES


def _widened(value: object) -> object:
    return value.float() if _is_half(value) else value


def _on_cpu(value: object) -> object:
    if isinstance(value, torch.device):
        return CPU if value.type == "cuda" else value
    return CPU if isinstance(value, str) and value.partition(":")[0] == "cuda" else value


def _is_script(frame: FrameType) -> bool:
    # The code that Triton generates to look at arguments is in no module.
    return frame.f_globals.get("__name__", "triton").partition(".")[0] not in ("torch", "triton", __package__)


class CudaIsCpu(TorchFunctionMode):
    def __torch_function__(
        self,
        func: Callable[..., object],
        types: object,
        args: Sequence[object] = (),
        kwargs: Mapping[str, object] | None = None,
    ) -> object:
        kwargs = dict(kwargs or {})
        if func is torch.Tensor.cuda:
            return args[0]
        if func is torch.Tensor.data_ptr and _is_script(sys._getframe(1)):
            # This fails for a second storage over the same array, whose addresses are then mapped already.
            with contextlib.suppress(RuntimeError):
                device_address(args[0], same_as_host=True)
        if getattr(func, "__self__", None) is torch.Tensor.is_cuda:
            return True
        if func in WIDENED and args and _is_half(args[0]) and not kwargs.keys() & {"out", "out_dtype"}:
            wide = func(*map(_widened, args), **{name: _widened(value) for name, value in kwargs.items()})
            return cast(torch.Tensor, wide).to(args[0].dtype)
        if func is torch.Tensor.to or func is torch._C._nn._parse_to:
            args = [_on_cpu(a) for a in args]
        if "device" in kwargs and func is not torch.device:
            kwargs["device"] = CPU if isinstance(kwargs["device"], int) else _on_cpu(kwargs["device"])
        return func(*args, **kwargs)


def _within_mode(function: Callable[..., object]) -> Callable[..., object]:
    def call(*args: object) -> object:
        with CudaIsCpu():
            return function(*args)

    return call


class Stream:
    """A torch.cuda.Stream. Every launch has ended when it returns, so all streams are one."""

    cuda_stream = 0

    def __init__(self, device: object = None, priority: int = 0) -> None:
        self.device = CPU

    def synchronize(self) -> None:
        hip.synchronize()

    def wait_stream(self, stream: Stream) -> None:
        hip.synchronize()

    def wait_event(self, event: hip.Event) -> None:
        event.synchronize()


def _properties(device: object = None) -> SimpleNamespace:
    return SimpleNamespace(
        name=hip.device_name(),
        major=hip.attribute(hip.MAJOR),
        minor=hip.attribute(hip.MINOR),
        total_memory=hip.result_of("hipDeviceTotalMem", 0),
        multi_processor_count=hip.attribute(hip.UNITS),
        max_threads_per_multi_processor=hip.attribute(hip.THREADS_PER_UNIT),
        warp_size=hip.attribute(hip.WAVE_SIZE),
        L2_cache_size=hip.attribute(hip.L2_BYTES),
    )


def _refuse(*args: object) -> None:
    raise RuntimeError("wavesim: this call needs PyTorch for a real GPU; docs/triton.md lists what a script may use")


def install() -> None:
    CudaIsCpu().__enter__()
    backward, set_default_device = torch.autograd.function.BackwardCFunction.apply, torch.set_default_device
    # A mode is off within the call that it handles, and so in all that Tensor.backward runs.
    torch.autograd.function.BackwardCFunction.apply = _within_mode(backward)
    torch.set_default_device = lambda device: set_default_device(_on_cpu(device))
    vars(torch.cuda).update(
        is_available=lambda: True,
        device_count=lambda: 1,
        current_device=lambda: 0,
        set_device=lambda device: None,
        get_device_name=lambda device=None: hip.device_name(),
        get_device_capability=lambda device=None: (hip.attribute(hip.MAJOR), hip.attribute(hip.MINOR)),
        get_device_properties=_properties,
        is_current_stream_capturing=lambda: False,
        synchronize=hip.synchronize,
        Event=hip.Event,
        Stream=Stream,
        current_stream=Stream,
        default_stream=Stream,
        set_stream=lambda stream: None,
        stream=contextlib.nullcontext,
        device=contextlib.nullcontext,
        # Whatever else PyTorch would do on a GPU starts with this.
        _lazy_init=_refuse,
    )
    # Scripts reach the active device's module through its type.
    vars(torch.cpu).setdefault("set_stream", lambda stream: None)
