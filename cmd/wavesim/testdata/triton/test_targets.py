"""Kernels that must give PyTorch's results on every chip."""

import math

import pytest
import torch
import triton
import triton.language as tl
from kernels import attention, layer_norm, matmul, softmax, vector_add
from triton.tools.tensor_descriptor import TensorDescriptor

close = torch.testing.assert_close


def test_vector_add():
    a, b, total = torch.rand(3, 2500)
    vector_add[(3,)](a, b, total, 2500, BLOCK=1024)
    close(total, a + b, atol=0, rtol=0)


def test_softmax_and_layer_norm():
    x, gain, bias = torch.rand(37, 200), torch.rand(200), torch.rand(200)
    y = torch.empty_like(x)
    softmax[(37,)](x, y, 200, BLOCK=256)
    close(y, x.softmax(1))
    layer_norm[(37,)](x, gain, bias, y, 200, BLOCK=256)
    close(y, torch.nn.functional.layer_norm(x, (200,), gain, bias))


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16])
def test_matmul(dtype):
    a, b, c = torch.randint(-4, 4, (128, 96)).to(dtype), torch.randint(-4, 4, (96, 64)).to(dtype), torch.empty(128, 64)
    matmul[(2, 4)](a, b, c, 64, 96, TILE=32, STEP=32)
    close(c, a.float() @ b.float(), atol=0, rtol=0)


def test_attention():
    q, k, v = torch.rand(3, 128, 32, dtype=torch.half) - 0.5
    out = torch.empty(128, 32)
    attention[(4,)](q, k, v, out, 128, TILE=32, HEAD=32)
    close(out, (q.float() @ k.float().T / math.sqrt(32)).softmax(1) @ v.float(), atol=1e-3, rtol=0)


@triton.jit
def scan_and_count(x, sums, counts):
    i = (tl.program_id(2) * 2 + tl.program_id(1)) * 256 + tl.arange(0, 256)
    values = tl.load(x + i)
    tl.store(sums + i, tl.cumsum(values, 0))
    tl.atomic_add(counts + values, 1)


def test_scans_and_atomics_in_a_grid_of_three_dimensions():
    x = torch.randint(0, 16, (6, 256), dtype=torch.int32)
    sums, counts = torch.empty_like(x), torch.zeros(16, dtype=torch.int32)
    scan_and_count[(1, 2, 3)](x, sums, counts)
    close(sums, x.cumsum(1).int())
    close(counts, x.flatten().bincount().int())


@triton.jit
def double_tile(source, target):
    tl.store(target + tl.arange(0, 16)[:, None] * 32 + tl.arange(0, 32), 2 * source.load([16, 32]))


def test_tensor_descriptors():
    x, y = torch.rand(24, 64), torch.empty(16, 32)
    double_tile[(1,)](TensorDescriptor.from_tensor(x, [16, 32]), y)
    close(y, torch.cat([2 * x[16:, 32:], torch.zeros(8, 32)]))
