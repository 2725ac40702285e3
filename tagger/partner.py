"""Tagging on two cores: in a long run, a second process takes every other article.

It is a new interpreter that is sent the model. A fork could hang on the locks of polars' threads, and
`multiprocessing` would run the caller's script again. It ends when its input does, so it outlives nobody.
"""

import gc
import os
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import IO

import msgspec
import polars as pl

from tagger.allocation import without_cycle_collection
from tagger.packing import pack, unpack
from tagger.snapshot import Snapshot, TagModel
from tagger.tagging import BATCH_ARTICLES, Tagger
from tagger.tags import ArticleTags

# A run that has taken this long is likely to repay the second or two that a partner needs to start.
PATIENCE_SECONDS = 1.0
# Fewer articles than this are tagged about as soon as they are sent.
LEAST_SHARED = 50
# A partner needs less memory than its parent. Beside one that has needed more, the two might pass 2 GB.
MOST_MEGABYTES = 1_000
SIZE_BYTES = 8
COLUMNS = ("id", "title", "text", "url", "topic")


class Partner:
    """The second process. If it has died, its methods raise OSError or EOFError."""

    def __init__(self, tagger: Tagger) -> None:
        command = [sys.executable, "-P", "-m", __name__, repr(float(tagger.min_score))]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._starter = ThreadPoolExecutor(1)
        self.started: Future[None] = self._starter.submit(self._start, tagger.snapshot.model)

    def ask(self, articles: pl.DataFrame) -> None:
        columns = {name: articles[name].to_list() for name in COLUMNS if name in articles.columns}
        _send(self._requests, msgspec.msgpack.encode(columns))

    def answer(self) -> list[ArticleTags]:
        return msgspec.msgpack.decode(_receive(self._answers), type=list[ArticleTags])

    def close(self) -> None:
        self._process.kill()
        self._starter.shutdown()
        with suppress(OSError):
            self._requests.close()
        self._answers.close()
        self._process.wait()

    def _start(self, model: TagModel) -> None:
        _send(self._requests, pack(replace(model, openings=b"")))
        _receive(self._answers)


class PairedTagger:
    """Gives the tags that its tagger would, with a partner or without. For one thread. Close it after use."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._partner: Partner | None = None
        self._may_start = not tagger.is_semantic
        self._seconds = 0.0

    @without_cycle_collection()
    def tag(self, articles: pl.DataFrame) -> list[ArticleTags]:
        tags: list[ArticleTags] = []
        for batch in articles.iter_slices(2 * BATCH_ARTICLES):
            start = time.perf_counter()
            shared = self._share(batch) if len(batch) >= LEAST_SHARED else None
            tags += shared or self._tagger.tag(batch)
            self._seconds += time.perf_counter() - start
        return tags

    def close(self) -> None:
        if self._partner:
            self._partner.close()
        self._partner = None

    def _share(self, articles: pl.DataFrame) -> list[ArticleTags] | None:
        """None if there is no partner, or none that is ready."""
        try:
            if self._may_start and self._seconds >= PATIENCE_SECONDS:
                self._may_start = False
                self._partner = Partner(self._tagger) if _has_room() else None
            if not self._partner or not self._partner.started.done():
                return None
            self._partner.started.result()
            ours, theirs = articles.gather_every(2), articles.gather_every(2, offset=1)
            self._partner.ask(theirs.with_columns(pl.Series("topic", self._tagger.topics(theirs), pl.String)))
            tags = self._tagger.tag(ours)
            tags += self._partner.answer()
        except (OSError, EOFError):
            self.close()
            return None
        tags[::2], tags[1::2] = tags[: len(ours)], tags[len(ours) :]
        return tags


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
    with without_cycle_collection():
        tagger = Tagger(Snapshot("", "", unpack(_receive(requests), TagModel)), min_score=min_score)
        gc.freeze()
    # The first article loads the lexicon and scipy, which the parent should not wait for.
    tagger.tag(pl.DataFrame({"id": [""], "title": ["Ready"], "text": ["It is ready."]}))
    _send(answers, b"ready")
    while True:
        columns = msgspec.msgpack.decode(_receive(requests))
        articles = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
        _send(answers, msgspec.msgpack.encode(tagger.tag(articles)))


if __name__ == "__main__":
    with suppress(EOFError):
        _serve(sys.stdin.buffer, sys.stdout.buffer, float(sys.argv[1]))
