"""Whether a process is alive, and whether it can do its work."""

import time

# No single step takes this long. A restart helps a process that is stuck, but not one whose server is down.
STUCK_AFTER_SECONDS = 300
STARTING = "starting"


class Health:
    def __init__(self) -> None:
        self._last_beat = time.monotonic()
        self._obstacles = frozenset({STARTING})

    def beat(self, next_in_seconds: float = 0) -> None:
        """A sign of life from the main loop, which may be about to pause for a known time."""
        self._last_beat = time.monotonic() + next_in_seconds

    def report(self, obstacle: str, *, present: bool) -> bool:
        """Name what keeps the process from working, or no longer does. True if that is news."""
        before = self._obstacles
        self._obstacles = before | {obstacle} if present else before - {obstacle}
        return self._obstacles != before

    def is_alive(self) -> bool:
        return time.monotonic() - self._last_beat < STUCK_AFTER_SECONDS

    def obstacles(self) -> list[str]:
        return sorted(self._obstacles) if self.is_alive() else ["stuck"]

    def is_ready(self) -> bool:
        return not self.obstacles()
