"""Tagging on two cores: in a long run, a second process takes the batches that it has time for.

It is a new interpreter that is sent the model. A fork could hang on the locks of polars' threads, and
`multiprocessing` would run the caller's script again. It ends when its input does, so it outlives nobody.
"""

import gc
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from threading import Lock
from typing import IO

import msgspec
import polars as pl

from tagger.packing import pack, unpack
from tagger.snapshot import Snapshot, TagModel
from tagger.tagging import Tagger
from tagger.tags import ArticleTags

# A run that has taken this long is likely to repay the second or two that a partner needs to start.
PATIENCE_SECONDS = 0.5
# With two batches waiting, a partner is not idle while its parent tags one.
BACKLOG = 3
# Each read of a pipe waits its turn for the interpreter's lock. This is Linux's limit for any user.
PIPE_BYTES = 1 << 20
# The batches that may wait for an earlier one's tags.
MOST_PENDING = 8
# A partner needs less memory than its parent. Beside one that has needed more, the two might pass 2 GB.
MOST_MEGABYTES = 1_000
SIZE_BYTES = 8

Tags = list[ArticleTags]


def tag_all(
    tagger: Tagger, batches: Iterable[pl.DataFrame]
) -> Generator[tuple[pl.DataFrame, Tags], None, None]:
    """Each batch in turn, with what `tagger.tag` gives for it. Close it if it is not run to its end."""
    pending: deque[tuple[pl.DataFrame, Tags | Future[Tags]]] = deque()
    partner, seconds, may_start = None, 0.0, not tagger.is_semantic
    with ExitStack() as resources:
        for batch in batches:
            if may_start and seconds >= PATIENCE_SECONDS:
                may_start = False
                partner = resources.enter_context(closing(Partner(tagger))) if _has_room() else None
            start = time.perf_counter()
            pending.append(
                (batch, partner.tag(batch) if partner and partner.has_time() else tagger.tag(batch))
            )
            seconds += time.perf_counter() - start
            while pending and (len(pending) > MOST_PENDING or _is_ready(pending[0][1])):
                yield _finished(*pending.popleft())
        yield from (_finished(*each) for each in pending)


def _is_ready(tags: Tags | Future[Tags]) -> bool:
    return isinstance(tags, list) or tags.done()


def _finished(batch: pl.DataFrame, tags: Tags | Future[Tags]) -> tuple[pl.DataFrame, Tags]:
    return batch, tags if isinstance(tags, list) else tags.result()


class Partner:
    """The second process, and threads that wait for it. If the process dies, they do its work."""

    def __init__(self, tagger: Tagger) -> None:
        command = [sys.executable, "-P", "-m", __name__, repr(float(tagger.min_score))]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, pipesize=PIPE_BYTES
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._tagger, self._threads, self._turn = tagger, ThreadPoolExecutor(BACKLOG), Lock()
        self._asked: deque[Future[Tags]] = deque(maxlen=BACKLOG)
        self._started = self._threads.submit(
            lambda: self._ask(pack(replace(tagger.snapshot.model, openings=b"")))
        )

    def has_time(self) -> bool:
        is_up = self._started.done() and self._process.poll() is None
        return is_up and sum(not each.done() for each in self._asked) < BACKLOG

    def tag(self, articles: pl.DataFrame) -> Future[Tags]:
        self._asked.append(self._threads.submit(self._tag, articles))
        return self._asked[-1]

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._process.kill()
        self._threads.shutdown()
        with suppress(OSError):
            self._requests.close()
        self._answers.close()
        self._process.wait()

    def _tag(self, articles: pl.DataFrame) -> Tags:
        with_topics = articles.with_columns(pl.Series("topic", self._tagger.topics(articles), pl.String))
        try:
            return msgspec.msgpack.decode(self._ask(with_topics.write_ipc(None).getvalue()), type=Tags)
        except (OSError, EOFError):
            return self._tagger.tag(articles)

    def _ask(self, message: bytes) -> bytes:
        with self._turn:
            _send(self._requests, message)
            return _receive(self._answers)


def _has_room() -> bool:
    """Whether there is a second core, and memory to spare. Only Linux is asked."""
    if sys.platform != "linux":
        return False
    import resource

    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return len(os.sched_getaffinity(0)) > 1 and megabytes <= MOST_MEGABYTES


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(SIZE_BYTES))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(SIZE_BYTES))
    if not size or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def _serve(requests: IO[bytes], answers: IO[bytes], min_score: float) -> None:
    tagger = Tagger(Snapshot("", "", unpack(_receive(requests), TagModel)), min_score=min_score)
    # The first article loads the lexicon and scipy, which the parent should not wait for.
    tagger.tag(pl.DataFrame({"id": [""], "title": ["Ready"], "text": ["It is ready."]}))
    gc.freeze()
    _send(answers, b"ready")
    while True:
        _send(answers, msgspec.msgpack.encode(tagger.tag(pl.read_ipc(_receive(requests)))))


if __name__ == "__main__":
    with suppress(EOFError):
        _serve(sys.stdin.buffer, sys.stdout.buffer, float(sys.argv[1]))
