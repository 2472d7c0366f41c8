"""The clock and the molecule that benchmarks share."""

import time
from pathlib import Path

ANTHRACENE = Path(__file__).parent.parent / "config" / "molecules" / "anthracene.xyz"


def timed(work, *arguments):
    """Return the result and the CPU seconds."""
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def timed_each(work, inputs):
    """Return the results and their mean CPU seconds. The first input only warms up, and gives no result."""
    work(inputs[0])
    results, seconds = timed(list, map(work, inputs[1:]))
    return results, seconds / len(results)
