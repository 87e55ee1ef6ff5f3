"""Makes the storage of a CPU tensor device memory, from its first use there until it is freed."""

from __future__ import annotations

import os
import weakref
from typing import NamedTuple

import torch

from . import hip


class Mapping(NamedTuple):
    host: int
    size: int
    device: int
    watcher: weakref.ref[torch.UntypedStorage]


# PyTorch keeps a storage's Python object for as long as the storage, so its id is a key.
_mappings: dict[int, Mapping] = {}
# A forked child frees tensors too, and cannot call the library.
os.register_at_fork(after_in_child=_mappings.clear)


def _unmap(key: int) -> None:
    mapping = _mappings.pop(key)
    hip.call("hipHostUnregister" if mapping.device == mapping.host else "wavesimUnmapTensor", mapping.device)


def device_address(tensor: torch.Tensor, same_as_host: bool = False) -> int:
    """Returns where kernels find a tensor. A script that hands them a data_ptr() needs that to be the same."""
    with torch._C.DisableTorchFunction():
        pointer: int = tensor.data_ptr()
        if pointer == 0:
            return 0
        storage = tensor.untyped_storage()
    key, host, size = id(storage), storage.data_ptr(), storage.nbytes()
    mapping = _mappings.get(key)
    if mapping is None or (mapping.host, mapping.size) != (host, size) or same_as_host and mapping.device != host:
        if mapping is not None:
            _unmap(key)
        if same_as_host:
            hip.call("hipHostRegister", host, size, 0)
        device = host if same_as_host else hip.result_of("wavesimMapTensor", host, size)
        mapping = _mappings[key] = Mapping(host, size, device, weakref.ref(storage, lambda _: _unmap(key)))
    return mapping.device + pointer - mapping.host
