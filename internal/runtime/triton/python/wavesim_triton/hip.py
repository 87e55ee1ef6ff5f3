"""The calls to the stand-in HIP library that Triton's own driver does not make."""

from __future__ import annotations

import ctypes
import functools
from pathlib import Path

# The link is in a temporary folder. Triton compiles this path into its launchers, which it caches.
LIBRARY = (Path(__file__).parents[2] / "libamdhip64.so").resolve()

# These are values of hipDeviceAttribute_t.
MAJOR, MINOR, UNITS, THREADS_PER_UNIT, WAVE_SIZE, L2_BYTES = 23, 61, 63, 57, 87, 19


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(LIBRARY))
    loaded.hipGetErrorString.restype = ctypes.c_char_p
    return loaded


def call(name: str, *args: int | ctypes._CArgObject | ctypes.Array[ctypes.c_char]) -> None:
    """Calls a HIP function, with each integer as a whole register."""
    status = getattr(library(), name)(*(ctypes.c_uint64(a) if isinstance(a, int) else a for a in args))
    if status != 0:
        raise RuntimeError(f"{name}: {library().hipGetErrorString(status).decode()}")


def result_of(name: str, *args: int) -> int:
    """Calls a HIP function whose first parameter takes a handle, an address or a number that is not negative."""
    result = ctypes.c_uint64()
    call(name, ctypes.byref(result), *args)
    return result.value


def attribute(number: int) -> int:
    return result_of("hipDeviceGetAttribute", number, 0)


def device_name() -> str:
    name = ctypes.create_string_buffer(256)
    call("hipDeviceGetName", name, len(name), 0)
    return name.value.decode()


def synchronize(device: object = None) -> None:
    call("hipDeviceSynchronize")


class Event:
    """A torch.cuda.Event on the simulated clock."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> None:
        self.handle = result_of("hipEventCreate")
        self.destroy = library().hipEventDestroy

    def __del__(self) -> None:
        self.destroy(ctypes.c_uint64(self.handle))

    def record(self, stream: object = None) -> None:
        call("hipEventRecord", self.handle, 0)

    def synchronize(self) -> None:
        call("hipEventSynchronize", self.handle)

    def wait(self, stream: object = None) -> None:
        self.synchronize()

    def query(self) -> bool:
        self.synchronize()
        return True

    def elapsed_time(self, end_event: Event) -> float:
        milliseconds = ctypes.c_float()
        call("hipEventElapsedTime", ctypes.byref(milliseconds), self.handle, end_event.handle)
        return milliseconds.value
