"""What every row of the table of peers is made of."""

import time
from pathlib import Path
from typing import NamedTuple

ANTHRACENE = Path(__file__).parent.parent / "config" / "molecules" / "anthracene.xyz"


class Row(NamedTuple):
    """CPU seconds for one job. Where the peer `gave_up`, it would have needed more than `theirs`."""

    job: str
    ours: float
    theirs: float
    difference: str
    gave_up: bool = False


def timed(work, *arguments):
    """Return the result and the CPU seconds."""
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def timed_each(work, inputs):
    """Return the results and their mean CPU seconds. The first input only warms up, and gives no result."""
    work(inputs[0])
    results, seconds = timed(list, map(work, inputs[1:]))
    return results, seconds / len(results)
