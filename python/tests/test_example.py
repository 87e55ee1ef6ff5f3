"""The worked example, on a dataset that builds in seconds."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CAPTURES = ROOT.parent / "shared/rocprofv3/captures"
SPEC = """
runs = 40
test_share = 0.3
[draw]
"compute_units xcds shader_engines" = [[2, 1, 1]]
infinity_cache.bytes = 0
[sampling]
intervals = 256
every_wave = true
[generator]
bottlenecks = ["latency", "bandwidth", "bank_conflicts", "valu"]
min_strength = 0.7
instructions = 10000
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    (folder / "spec.toml").write_text(SPEC)
    subprocess.run(["wavesim", "dataset", folder / "spec.toml", "-d", folder], check=True)
    return folder


def example(*arguments):
    script = ROOT / "python/examples/best_change.py"
    return subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True)


def test_the_model_beats_the_plain_rule_on_unseen_kernels(data):
    model, rule = map(float, re.findall(r"the best change in ([\d.]+)%", example(data).stdout))
    assert model >= 75 and model > rule


def test_it_reads_simulated_and_real_captures_alike(data, tmp_path):
    subprocess.run(["wavesim", "demo", "fma_loop", "--scale", "1", "-d", tmp_path], check=True)
    real = [CAPTURES / "mi300x-vcopy-16m/ps_file_results.json", CAPTURES / "sdk-docs/pc_sampling_host_trap.csv"]
    loop, vcopy, host_trap = example(data, tmp_path / "fma_loop_results.json", *real).stdout.splitlines()
    assert re.match(r"fma_loop \(\d+ samples\): valu ", loop)
    assert re.match(r"vecCopy.* \(390 samples\): (bandwidth|latency) ", vcopy)
    assert re.match(r"pc_sampling_host_trap.csv \(79 samples\): (bandwidth|latency) ", host_trap)


def test_bad_input_is_named(data, tmp_path):
    assert "is not a finished dataset" in example(tmp_path).stderr
    absent = example(data, "absent.json")
    assert absent.returncode == 2 and "absent.json" in absent.stderr and "Traceback" not in absent.stderr
