import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

import closepack
from closepack import devices
from closepack.errors import InputError


def pack_without_a_gpu(body):
    command = [sys.executable, "-m", "closepack", "pack", body, "--group", "P1", "--device", "cuda"]
    hidden = {"CUDA_VISIBLE_DEVICES": "", "NUMBA_ENABLE_CUDASIM": "0"}
    done = subprocess.run(command, env=os.environ | hidden, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr


def test_a_missing_gpu_is_one_clear_error():
    assert ("no NVIDIA GPU" if find_spec("numba_cuda") else "needs the extra") in pack_without_a_gpu("C")


def test_a_prediction_without_a_gpu_starts_no_job(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(InputError, match="^the device `cuda`"):
        closepack.predict("C", name="methane", out=tmp_path, device="cuda", cores=1)
    assert not list((tmp_path / "methane" / "logs").glob("prepare*"))


def test_shapes_are_refused():
    assert "for molecules, not for shapes" in pack_without_a_gpu("cube")


@pytest.mark.parametrize(("device", "message"), [("cuda", "needs the extra"), ("gpu", "choose cpu or cuda")])
def test_the_api_refuses_before_it_reads_the_molecule(monkeypatch, device, message):
    monkeypatch.setattr(devices, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=message):
        closepack.pack("no such molecule", "P1", device=device)
