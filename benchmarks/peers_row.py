"""A row of the table of peers."""

from typing import NamedTuple


class Row(NamedTuple):
    """CPU seconds for one job. Where the peer `gave_up`, it would have needed more than `theirs`."""

    job: str
    ours: float
    theirs: float
    difference: str
    gave_up: bool = False
