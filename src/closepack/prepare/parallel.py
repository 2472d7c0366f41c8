"""Independent tasks on several cores. Each has one thread, so results are the same on any number."""

import multiprocessing
import operator
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def _end_with_parent() -> None:
    """An orphan would hold the run's output open, and the launcher would wait for ever."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_all(tasks: Sequence[Callable[[], Result]], workers: int) -> list[Result]:
    if min(workers, len(tasks)) <= 1:
        return [task() for task in tasks]
    # A workflow script has no main guard, so a spawned worker would run it again.
    with ProcessPoolExecutor(
        min(workers, len(tasks)), multiprocessing.get_context("fork"), _end_with_parent
    ) as pool:
        return list(pool.map(operator.call, tasks))
