"""`doctor`: whether the settings, the servers and the permissions will do. It changes nothing."""

import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import TIMEOUT_MAX, Thread
from typing import Any

from conceptmine.checks.check import Check, Checks, failed
from conceptmine.checks.kafka import check_kafka
from conceptmine.checks.search import check_index, check_search_store
from conceptmine.checks.settings import check_settings, check_tokens, check_variables
from conceptmine.checks.sqlite import check_sqlite_store
from conceptmine.search.address import StoreUrl
from conceptmine.settings import BadSettings, Settings, load_settings
from conceptmine.storage import StoreLocation
from miner.errors import ConceptMineError

COMMANDS = ("mine", "stream", "replay", "tag", "serve")
# A healthy server answers each question within a second, and a person is waiting.
TIMEOUT_SECONDS = 10.0


def doctor(
    *,
    store: StoreLocation = None,
    index: str | None = None,
    commands: Collection[str] = (),
    timeout: float = TIMEOUT_SECONDS,
    config: Path | None = None,
    **named: Any,
) -> list[Check]:
    """Check what these `commands` need, or else all that is configured. `named` are settings.

    A server has `timeout` seconds for each check.
    """
    if unknown := set(commands).difference(COMMANDS):
        raise ConceptMineError(f"There are no checks for {min(unknown)}. Choose from {', '.join(COMMANDS)}.")
    if not 0 < timeout <= TIMEOUT_MAX:
        raise ConceptMineError(f"The timeout must be a number of seconds above 0, not {timeout}.")
    try:
        place = store if store is None or isinstance(store, str) else str(store)
        settings = load_settings(config, store=place, **named)
    except BadSettings as error:
        return [*(Check("settings", "fix", fault) for fault in error.faults), *check_variables()]
    except ConceptMineError as error:
        return [failed("settings", error), *check_variables()]
    parts = _parts(settings, index, commands, timeout)
    running = [_started(subject, part, timeout) for subject, part in parts.items()]
    return [*check_settings(config), *check_variables(), *(check for part in running for check in part)]


def _parts(
    settings: Settings, index: str | None, commands: Collection[str], timeout: float
) -> dict[str, Callable[[], Checks]]:
    if not commands:
        commands = ["mine", "tag", "serve", *(["stream"] if settings.kafka_servers else [])]
    parts: dict[str, Callable[[], Checks]] = {}
    if "serve" in commands:
        parts["tokens"] = lambda: check_tokens(settings)
    if set(commands) != {"replay"}:
        check_store = check_search_store if isinstance(settings.store, StoreUrl) else check_sqlite_store
        parts["store"] = lambda: check_store(settings, is_streamed="stream" in commands)
    if index or (settings.index_url and {"mine", "stream", "tag"}.intersection(commands)):
        parts["index"] = lambda: check_index(settings, index, is_tagged="tag" in commands)
    if {"stream", "replay"}.intersection(commands):
        parts["kafka"] = lambda: check_kafka(settings, commands, timeout)
    return parts


def _started(subject: str, part: Callable[[], Checks], timeout: float) -> Checks:
    """Runs on a thread of its own, so that servers that do not answer are waited for all at once."""
    found: SimpleQueue[tuple[Check | Exception | None, float]] = SimpleQueue()

    def run() -> None:
        try:
            for check in part():
                found.put((check, time.monotonic()))
        except (ConceptMineError, OSError) as error:
            found.put((failed(subject, error), time.monotonic()))
        except Exception as error:
            found.put((error, time.monotonic()))
        found.put((None, time.monotonic()))

    def results(last_heard: float) -> Iterator[Check]:
        while True:
            try:
                check, last_heard = found.get(timeout=max(last_heard + timeout - time.monotonic(), 0))
            except Empty:
                advice = "Check the address and any firewall, or allow more with --timeout."
                yield Check(subject, "fix", f"No answer within {timeout:g} seconds. {advice}")
                return
            if isinstance(check, Exception):
                raise check
            if check is None:
                return
            yield check

    Thread(target=run, daemon=True).start()
    return results(time.monotonic())
