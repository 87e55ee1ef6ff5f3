"""Makes the storage of a CPU tensor device memory, from its first launch until it is freed."""

from __future__ import annotations

import copy
import weakref
from typing import NamedTuple

import torch
from triton.runtime.jit import TensorWrapper
from triton.tools.tensor_descriptor import TensorDescriptor

from . import hip


class Mapping(NamedTuple):
    host: int
    size: int
    device: int
    unmap: weakref.finalize[[int], torch.UntypedStorage]


# PyTorch keeps a storage's Python object for as long as the storage, so its id is a key.
_mappings: dict[int, Mapping] = {}


def _unmap(key: int) -> None:
    hip.call("wavesimUnmapTensor", _mappings.pop(key).device)


def _mapping_of(storage: torch.UntypedStorage) -> Mapping:
    key, host, size = id(storage), storage.data_ptr(), storage.nbytes()
    mapping = _mappings.get(key)
    if mapping is not None and (mapping.host, mapping.size) == (host, size):
        return mapping
    if mapping is not None:
        mapping.unmap()  # it has been resized
    device = hip.result_of("wavesimMapTensor", host, size)
    mapping = _mappings[key] = Mapping(host, size, device, weakref.finalize(storage, _unmap, key))
    mapping.unmap.atexit = False
    return mapping


def on_device(argument: object) -> object:
    """Returns a kernel's argument with each tensor in it replaced by its device address."""
    if isinstance(argument, torch.Tensor):
        with torch._C.DisableTorchFunction():
            pointer = argument.data_ptr()
            if pointer == 0:
                return 0
            mapping = _mapping_of(argument.untyped_storage())
        return mapping.device + pointer - mapping.host
    if isinstance(argument, tuple):
        return tuple(map(on_device, argument))
    if isinstance(argument, TensorWrapper):
        return on_device(argument.base)
    if isinstance(argument, TensorDescriptor):
        descriptor = copy.copy(argument)
        descriptor.base = on_device(argument.base)
        return descriptor
    return argument
