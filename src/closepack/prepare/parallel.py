"""Independent tasks on several cores. Each has one thread, so results are the same on any number."""

import multiprocessing
import operator
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def run_all(tasks: Sequence[Callable[[], Result]], workers: int) -> list[Result]:
    if min(workers, len(tasks)) <= 1:
        return [task() for task in tasks]
    # A workflow script has no main guard, so a spawned worker would run it again.
    with ProcessPoolExecutor(min(workers, len(tasks)), multiprocessing.get_context("fork")) as pool:
        return list(pool.map(operator.call, tasks))
