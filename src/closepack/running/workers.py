"""Workers that keep the libraries loaded, which saves each workflow job more than a second.

A worker imports what a script imports and then forks, so a job still has a process of its own.
"""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

from closepack.fingerprint import imported_modules

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_idle: list[Connection] = []


def _new_worker() -> Connection:
    ours, theirs = multiprocessing.Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=theirs.fileno(), env=os.environ | _ONE_THREAD
        )
    # Handlers run last first. Waiting puts the jobs' CPU time on the run's account.
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours


def run_script(
    script: Path, variables: Mapping[str, str], watch: Callable[[int], AbstractContextManager]
) -> None:
    """Run a Python script inside `watch(its process ID)`. Several threads may call this at once."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _new_worker()
    worker.send((script, Path.cwd(), variables))
    with watch(worker.recv()):
        worker.send("start")
        status = worker.recv()
    _idle.append(worker)
    if status:
        raise subprocess.CalledProcessError(status, str(script))


def _job(requests: Connection, script: Path, folder: Path, variables: Mapping[str, str]) -> None:
    requests.recv()  # or a quick job could be gone before it is watched
    os.chdir(folder)
    os.environ.update(variables)
    runpy.run_path(str(script), run_name="__main__")


def _serve(requests: Connection) -> None:
    import_module("snakemake.iocontainers")  # for the lines that Snakemake puts before each script
    while True:
        script, folder, variables = requests.recv()
        for module in imported_modules(script):
            import_module(module)
        if "numba" in sys.modules:  # it would set itself up anew in each job
            import_module("numba.core.registry").cpu_target.target_context.refresh()
        job = multiprocessing.get_context("fork").Process(
            target=_job, args=(requests, script, folder, variables)
        )
        job.start()
        requests.send(job.pid)
        job.join()
        requests.send(job.exitcode)


if __name__ == "__main__":
    connection = Connection(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # or a job's own programs could read the requests
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        _serve(connection)
    os._exit(0)  # unloading the libraries takes longer than most jobs
