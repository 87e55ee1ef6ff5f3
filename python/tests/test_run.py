from pathlib import Path

import numpy as np
import pytest
import wavesim

FIXTURES = Path(__file__).parents[2] / "fixtures"
SAXPY = FIXTURES / "objects/gfx942/saxpy.hsaco"


def saxpy(*arguments, **options):
    return wavesim.run(SAXPY, *arguments, grid=16, block=(256,), **options)


def vectors():
    return np.arange(4096, dtype=np.float32), np.ones(4096, np.float32)


@pytest.mark.filterwarnings("error")
def test_results_and_tables():
    x, y = vectors()
    result = saxpy(2.5, x, y, 4096, chip="mi300a", flags=["--every-wave"])
    np.testing.assert_array_equal(y, 2.5 * x + 1)
    (summary,) = result.summary.to_dict("records")
    assert summary["kernel"] == "saxpy"
    assert len(result.samples) == summary["samples"] > 0
    assert result.totals["WAITCNT"].sum() == summary["wave_cycles.WAITCNT"] > 0
    assert result.totals.set_index("text").executed["s_endpgm"] == 4096 // 64
    assert set(result.samples.code_object_offset) <= set(result.totals.offset)
    assert "saxpy" in repr(result)
    assert "wavesim-" not in repr(result)


def test_a_view_gets_its_own_elements_and_a_read_only_array_is_an_input():
    x, _ = vectors()
    x.flags.writeable = False
    whole = np.ones((64, 128), np.float32)
    result = saxpy(np.float32(2), x, whole[:, ::2], np.int32(4096), functional=True)
    np.testing.assert_array_equal(whole[:, ::2].ravel(), 2 * x + 1)
    assert (whole[:, 1::2] == 1).all()
    assert result.samples.empty
    assert list(result.summary) == ["kernel", "wave_instructions"]


def test_a_slower_chip_takes_longer():
    fast, slow = (saxpy(1.0, *vectors(), 4096, overrides={"dram.latency": n}).summary.cycles[0] for n in (500, 2000))
    assert slow > fast + 1500


def test_a_triton_folder_brings_its_block():
    a, b = (np.random.default_rng(seed).random((128, 128)).astype(np.float16) for seed in (1, 2))
    c = np.zeros((128, 128), np.float32)
    wavesim.run(FIXTURES / "triton/gfx942/matmul", a, b, c, 128, 128, grid=(1, 1))
    np.testing.assert_allclose(c, a.astype(float) @ b.astype(float), rtol=1e-5)


def test_errors_say_what_is_wrong():
    x, y = vectors()
    with pytest.raises(wavesim.KernelError, match="past the end of argument 2"):
        saxpy(1.0, x, y[:100], 4096)
    assert (y == 1).all()
    with pytest.raises(wavesim.Error, match="takes 4 arguments") as refused:
        saxpy(1.0, x)
    assert refused.type is wavesim.Error
    with pytest.raises(TypeError, match="argument 1 is a list"):
        saxpy(1.0, [1.0], y, 1)
    with pytest.raises(ValueError, match="arguments 1 and 2 share memory"):
        saxpy(1.0, y, y, 4096)
    with pytest.raises(wavesim.Error, match="cannot run no-wavesim"):
        saxpy(1.0, x, y, 4096, command="no-wavesim")
