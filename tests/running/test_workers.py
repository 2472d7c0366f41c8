import subprocess
import sys
from contextlib import nullcontext

import pytest

from closepack.running.workers import run_script


def run(folder, source, **variables):
    (folder / "job.py").write_text(source)
    run_script(folder / "job.py", variables, lambda _: nullcontext())


def test_a_job_leaves_nothing_behind_for_the_next(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start = "import os\nfrom closepack.limits import MOST_Z_PRIME\nfrom closepack import limits\n"
    run(tmp_path, start + "limits.MOST_Z_PRIME = os.environ['FIRST']", FIRST="1")
    run(tmp_path, start + "print(MOST_Z_PRIME, os.getenv('FIRST'), file=open('seen', 'w'), flush=True)")
    assert (tmp_path / "seen").read_text() == "8 None\n"


def test_a_job_has_an_empty_input(tmp_path):
    run(tmp_path, "import subprocess; subprocess.run('cat', timeout=20, check=True)")


def test_the_pool_of_a_killed_job_ends_too():
    source = """if True:
        import os, time
        from closepack.prepare.parallel import run_all
        def kill_parent(parent=os.getpid()):
            time.sleep(0.2), os.kill(parent, 9)
        run_all([kill_parent] * 2, 2)
    """
    # The output stays open for as long as any of its processes lives.
    assert subprocess.run([sys.executable, "-c", source], capture_output=True, timeout=20).returncode == -9


@pytest.mark.parametrize(("source", "status"), [("1 / 0", 1), ("import os; os.kill(os.getpid(), 9)", -9)])
def test_a_failed_job_is_reported_and_the_next_one_runs(tmp_path, source, status):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run(tmp_path, source)
    assert failure.value.returncode == status
    run(tmp_path, "pass")
