"""Each kernel of the standard dataset's families computes what NumPy does."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import wavesim

OBJECTS = Path(__file__).parents[2] / "fixtures/objects/families"
TYPES = {"half": np.float16, "float": np.float32, "double": np.float64}
random = np.random.default_rng(1)


class Variant:
    def __init__(self, name):
        self.name = name
        self.type = next((TYPES[word] for word in name.split("_") if word in TYPES), np.float32)

    def __getitem__(self, parameter):
        return int(re.search(parameter + r"(\d+)", self.name)[1])

    def values(self, *shape):
        return random.uniform(-1, 1, shape).astype(self.type)

    def run(self, grid, *arguments):
        file = OBJECTS / (self.name.split("_")[0] + ".hipfb")
        wavesim.run(file, *arguments, kernel=self.name, grid=grid, block=256, functional=True)


def words(below, count):
    return random.integers(below, size=count, dtype=np.uint32)


def gemm(v):
    tile = v["side"] * (32 if "matrix" in v.name else 16)
    a, bt = v.values(128, 64), v.values(256, 64)
    c = np.zeros((128, 256), np.result_type(v.type, np.float32))
    v.run(c.size // tile**2, a, bt, c, 64)
    return c, a.astype(float) @ bt.T


def attention(v):
    q, k, vt = v.values(128, v["width"]), v.values(48, v["width"]), v.values(v["width"], 48)
    out = np.zeros(q.shape, np.float32)
    v.run(2, q, k, vt, out, 48)
    weights = np.exp(q.astype(float) @ k.T)
    return out, weights @ vt.T / weights.sum(axis=1, keepdims=True)


def perceptron(v):
    x, w = v.values(128, v["width"]), v.values(v["width"], v["width"]) / 4
    want = np.maximum(np.maximum(x.astype(float) @ w.T, 0) @ w.T, 0)
    v.run(2, x, w, 2)
    return x, want


def stencil(v):
    field, out = v.values(48, 1056), np.zeros((48, 1056), v.type)
    v.run(4 * 16 // v["rows"], field, out)
    cross = sum(np.roll(field, away, axis) for away in range(-v["radius"], v["radius"] + 1) for axis in (0, 1))
    return out[16:-16, 16:-16], (cross - field)[16:-16, 16:-16] / (4 * v["radius"] + 1)


def sparse(v):
    lengths, offsets, values, x = words(65, 256), words(999, (256, 64)), v.values(256, 64), v.values(512)
    products = values * x[np.arange(256)[:, None] + (offsets & 255)] * (np.arange(64) < lengths[:, None])
    if v["ell"]:
        offsets, values = (table.reshape(4, 64, 64).swapaxes(1, 2).copy() for table in (offsets, values))
    y = np.zeros(256, np.float32)
    v.run(v["lanes"], lengths, offsets, values, x, y, 255)
    return y, products.sum(axis=1)


def reduction(v):
    values, sums = v.values(2, 5 * 256), np.zeros(2, np.float32)
    v.run(2, values, sums, 5)
    return sums, values.sum(axis=1)


def scan(v):
    data = v.values(2, 3 * 256 * v["items"])
    want = data.cumsum(axis=1, dtype=float)
    v.run(2, data, 3)
    return data, want


def histogram(v):
    data, counts = words(2**32, 2 * 3 * 256), np.zeros(256, np.uint32)
    v.run(2, data, counts, 3, 255)
    return counts, np.bincount(data.view(np.uint8), minlength=256)


def transpose(v):
    matrices = v.values(4, v["side"], v["side"])
    out = np.zeros_like(matrices)
    v.run(2, matrices, out, 2)
    return out, matrices.swapaxes(1, 2)


def elementwise(v):
    a, b, out = (v.values(2 * 3 * 256 * v["width"]) for _ in range(3))
    v.run(2, a, b, out, 3)
    return out, {"scale": 3 * a, "triad": a + 3 * b, "swiglu": a / (1 + np.exp(-a)) * b}[v.name.split("_")[1]]


def nbody(v):
    bodies, pulls = v.values(256, 4), v.values(256, 4)
    v.run(1, bodies, pulls, 96)
    apart = bodies[None, :96, :3].astype(float) - bodies[:, None, :3]
    strength = bodies[:96, 3] * ((apart**2).sum(axis=2) + 0.01) ** -1.5
    return pulls[:, :3], (apart * strength[:, :, None]).sum(axis=1)


def sort(v):
    keys = words(1000, (2, v["size"]))
    want = np.sort(keys)
    v.run(2, keys)
    return keys, want


def search(v):
    table, keys = np.sort(words(9999, 512)), 9999 - words(5000, 512 * v["together"])
    want = np.searchsorted(table, keys, side="right") - 1
    v.run(2, table, keys, 512)
    return keys, want


def fractal(v):
    points, steps = random.random((256, 2), np.float32), np.zeros(256, np.uint32)
    v.run(1, points, steps, 8)
    c, z, want = points[:, 0] * 1.5 - 1 + 1j * points[:, 1], np.zeros(256, complex), np.zeros(256)
    for _ in range(8 // v["steps"]):
        inside = abs(z) <= 2
        want += inside * v["steps"]
        for _ in range(v["steps"]):
            z = np.where(inside, z * z + c, z)
    return steps, want


FAMILIES = [gemm, attention, perceptron, stencil, sparse, reduction, scan, histogram, transpose, elementwise]
FAMILIES += [nbody, sort, search, fractal]


def test_every_family_is_checked():
    assert {file.stem for file in OBJECTS.iterdir()} == {family.__name__ for family in FAMILIES}


@pytest.mark.parametrize("family", FAMILIES)
def test_every_variant_equals_numpy(family):
    info = subprocess.check_output(["wavesim", "info", OBJECTS / f"{family.__name__}.hipfb"], text=True)
    names = set(re.findall(rf"^{family.__name__}_\w+$", info, re.MULTILINE))
    assert len(names) > 1
    for name in sorted(names):
        got, want = family(Variant(name))
        np.testing.assert_allclose(got, want, atol=5e-3, err_msg=name)
