"""What a Triton script may do under wavesim exec. PyTorch's results are the reference."""

import math
import multiprocessing

import pytest
import torch
import triton
import triton.language as tl
from kernels import attention, layer_norm, matmul, softmax, vector_add
from triton.tools.tensor_descriptor import TensorDescriptor

close = torch.testing.assert_close


def rand(*shape, **options):
    return torch.rand(*shape, device="cuda", **options)


def add(a, b, total=None):
    total = torch.empty_like(a) if total is None else total
    vector_add[(triton.cdiv(a.numel(), 1024),)](a, b, total, a.numel(), BLOCK=1024)
    return total


def test_the_device_is_the_chip():
    assert triton.runtime.driver.active.get_current_target().arch == "gfx942"
    assert torch.cuda.is_available()
    assert "MI300X" in torch.cuda.get_device_name()
    assert torch.cuda.get_device_properties(0).multi_processor_count == 304


def test_every_way_to_ask_for_cuda():
    x = torch.ones(4)
    for moved in (x.cuda(), x.to("cuda:0"), x.to(device=torch.device("cuda")), torch.ones(4, device=0)):
        assert moved.is_cuda
        assert moved.device == triton.runtime.driver.active.get_active_torch_device()
        close(moved, x)
    assert torch.nn.Linear(2, 2).to("cuda").cuda().weight.is_cuda
    with pytest.raises(RuntimeError, match="needs PyTorch for a real GPU"):
        torch.cuda.init()


def test_views_are_their_tensors_memory():
    whole = rand(3, 1008)
    want = torch.stack([whole[0], whole[1], whole[0] + whole[1]])
    add(whole[0], whole[1], whole[2])
    close(whole, want)
    close(add(whole[0, 1:], whole[1, :-1]), whole[0, 1:] + whole[1, :-1])


def test_a_resized_tensor_is_followed():
    a = rand(16)
    add(a, a)
    a.resize_(1 << 16).uniform_()
    close(add(a, a), 2 * a)


def test_softmax_and_layer_norm():
    x, gain, bias = rand(37, 200), rand(200), rand(200)
    y = torch.empty_like(x)
    softmax[(37,)](x, y, 200, BLOCK=256)
    close(y, x.softmax(1))
    layer_norm[(37,)](x, gain, bias, y, 200, BLOCK=256)
    close(y, torch.nn.functional.layer_norm(x, (200,), gain, bias))


def test_the_reference_layer_norm_adds_halves_as_a_gpu_does():
    x, bias = rand(2000, 8, dtype=torch.half), torch.zeros(8, dtype=torch.half, requires_grad=True)
    torch.nn.functional.layer_norm(x, (8,), torch.ones_like(bias), bias).backward(x)
    close(bias.grad, x.double().sum(0).half())


def test_attention():
    q, k, v = (rand(128, 64, dtype=torch.half) - 0.5 for _ in range(3))
    out = torch.empty(128, 64)
    attention[(2,)](q, k, v, out, 128, TILE=64, HEAD=64)
    close(out, (q.float() @ k.float().T / math.sqrt(64)).softmax(1) @ v.float(), atol=1e-3, rtol=0)


@triton.jit
def gather(addresses, pair, tiles):
    i = tl.arange(0, 64)
    pointed = tl.load(tl.load(addresses).to(tl.pointer_type(tl.float32)) + i)
    tiles.store([0], pointed + tl.load(pair[0] + i) * tl.load(pair[1] + i))


def test_tensors_in_tables_tuples_and_descriptors():
    a, b, c, out = (rand(64) for _ in range(4))
    add(a, b)
    gather[(1,)](torch.tensor([a.data_ptr()]), (b, c), TensorDescriptor.from_tensor(out, [64]))
    close(out, a + b * c)


def test_a_kernel_in_a_backward_pass():
    class Double(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return add(x, x)

        @staticmethod
        def backward(ctx, gradient):
            assert gradient.is_cuda
            return add(gradient, gradient, torch.empty(64, device="cuda"))

    x, gradient = rand(64, requires_grad=True), rand(64)
    Double.apply(x).backward(gradient)
    close(x.grad, 2 * gradient)


def test_a_changed_input_is_seen():
    a, b = rand(4096), rand(4096)
    # NumPy's write leaves no trace in the tensor.
    for change in (lambda: a.add_(1), lambda: a.numpy().put(4095, 7), lambda: add(a, b, a), lambda: a.copy_(b)):
        for _ in range(5):
            add(a, b)
        change()
        close(add(a, b), a + b, atol=0, rtol=0)


def test_the_autotuner_prefers_the_tile_that_fills_the_chip():
    a, b, c = rand(256, 256, dtype=torch.half), rand(256, 256, dtype=torch.half), torch.empty(256, 256)
    tuned = triton.autotune([triton.Config({"TILE": tile, "STEP": 64}) for tile in (128, 32)], key=["n"])(matmul)
    tuned[lambda meta: (256 // meta["TILE"],) * 2](a, b, c, 256, 256)
    assert tuned.best_config.kwargs["TILE"] == 32
    close(c, a.float() @ b.float())


def test_do_bench_flushes_the_caches_and_sees_simulated_time():
    a, b = rand(1 << 22), rand(1 << 22)
    times = triton.testing.do_bench(lambda: add(a, b), warmup=1, rep=2, return_mode="all")
    assert len(times) > 10
    assert max(times) == pytest.approx(min(times), rel=1e-3)
    peak_bytes_per_ms = 5.3e9  # AMD's figure for the MI300X
    assert 0.3 < 3 * a.nbytes / times[0] / peak_bytes_per_ms < 1
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    add(a, b)
    end.record()
    assert start.elapsed_time(end) < 0.9 * times[0]


def test_perf_report_has_no_time_for_the_hosts_work(capfd):
    @triton.testing.perf_report(triton.testing.Benchmark(["n"], [1024], "f", [add, torch.add], ["gpu", "cpu"], "", {}))
    def report(n, f):
        a = rand(n)
        return triton.testing.do_bench(lambda: f(a, a), warmup=1, rep=1, quantiles=[0.5, 0.2, 0.8])

    ((_, kernel, host),) = report.run(return_df=True).values
    assert kernel > 0
    assert math.isnan(host)
    assert "launches no Triton kernel" in capfd.readouterr().err


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_may_free_tensors():
    tensors = [rand(16)]
    add(tensors[0], tensors[0])
    child = multiprocessing.get_context("fork").Process(target=tensors.clear)
    child.start()
    child.join()
    assert child.exitcode == 0
