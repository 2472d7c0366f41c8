import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytestmark = pytest.mark.skipif(find_spec("numba_cuda") is None, reason="the cuda extra is not installed")


def run(program, **variables):
    command = [sys.executable, Path(__file__).with_name("gpu_programs.py"), program]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_simulator_agrees_with_the_cpu():
    tolerances = {"repair": 1e-12, "compression": 1e-5, "screening": 5e-3, "multipoles": 1e-3}
    results = run("simulate", NUMBA_ENABLE_CUDASIM="1")
    assert {name.split()[0] for name in results} == set(tolerances)
    for name, (on_cpu, on_gpu) in results.items():
        assert all(0.01 < abs(value) < 1000 for value in on_cpu), name
        assert on_gpu == pytest.approx(on_cpu, rel=0, abs=tolerances[name.split()[0]]), name


def test_every_kernel_compiles_for_the_arguments_of_real_launches_but_a_race_does_not():
    kernels = run("compile_for_sm_90", NUMBA_ENABLE_CUDASIM="0")
    assert "readonly array" in kernels.pop("_writes_to_shared_1")["error"]
    assert set(kernels) == {"repair_batch_8", "compress_batch_8", "relax_batch_1"}
    for facts in kernels.values():
        assert "error" not in facts, facts["error"]
        assert 8 * facts.pop("parameters") <= 4096  # what every GPU and driver allows
        assert facts == {"signatures": 1, "local_arrays": 0, "cubin": "ELF"}


@given(st.integers(1, 10**7), st.integers(10**3, 10**8), st.integers(10**9, 10**11))
def test_a_launch_fits_in_memory_and_has_no_idle_block(poses, bytes_per_thread, free):
    from closepack.kernels.gpu.launch import launch_shape

    blocks, threads = launch_shape(poses, bytes_per_thread, free)
    assert 1 <= threads <= 32 and 0 <= (blocks - 1) * threads < poses
    assert blocks * threads * bytes_per_thread <= min(free / 4, 2**32)
