"""When a chore is due. The longer it takes, the less often it is done."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

# No chore takes more than about a tenth of a worker's time.
REST_PER_SECOND_WORKED = 10
LONGEST_REST_SECONDS = 600


class Pace:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._due_at = 0.0

    def is_due(self) -> bool:
        return time.monotonic() >= self._due_at

    @contextmanager
    def running(self) -> Iterator[None]:
        started = time.monotonic()
        yield
        ended = time.monotonic()
        rest = min(REST_PER_SECOND_WORKED * (ended - started), LONGEST_REST_SECONDS)
        self._due_at = ended + max(self._seconds, rest)
