"""A kernel's arguments as Triton's launcher takes them from a GPU."""

from __future__ import annotations

import copy

import torch
from triton.runtime.jit import TensorWrapper
from triton.tools.tensor_descriptor import TensorDescriptor

from .tensors import device_address


def on_device(argument: object) -> object:
    """Replaces each tensor in an argument by its device address."""
    if isinstance(argument, torch.Tensor):
        return device_address(argument)
    if isinstance(argument, tuple):
        return tuple(map(on_device, argument))
    if isinstance(argument, TensorWrapper):
        return on_device(argument.base)
    if isinstance(argument, TensorDescriptor):
        descriptor = copy.copy(argument)
        descriptor.base = on_device(argument.base)
        return descriptor
    return argument
