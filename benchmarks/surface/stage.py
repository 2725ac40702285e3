"""What runs need and are not timed for: inputs, libraries and servers. Each is made on first use."""

import random
import secrets
import shlex
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import get_args
from zlib import crc32

import conceptmine
from benchmarks.measuring import Cost, run
from benchmarks.surface.cases import LIBRARY_ARTICLES, LIBRARY_CLICKS, Case, Job, Language, Shape, Size
from benchmarks.surface.inputs import Maker, read_rows, write_rows
from tools.servers import Elasticsearch, Kafka
from tools.streams import Topic

STORE = "store.db"
PARTITIONS = 6
BULK = 1_000
# The textbook miner takes long to train, and mines as fast with fewer labels.
TEXTBOOK_LABELS = 300


def command(template: str, job: Job, **others: object) -> Cost:
    words = [word.format(**vars(job), **others) for word in shlex.split(template)]
    return run("-m", "conceptmine", "--store", job.store, *words, folder=Path(job.folder))


class Stage:
    def __init__(self, shared: Path, kept: Path, seed: int, resources: ExitStack) -> None:
        """Inputs and libraries go into `kept`, and those that are there already are used."""
        self._shared, self._kept, self._seed, self._resources = shared, kept, seed, resources
        self._scratch = resources.enter_context(tempfile.TemporaryDirectory())
        self._makers = {language: Maker(shared / "data", language, seed) for language in get_args(Language)}
        self._on_server: dict[Path, str] = {}

    def job(self, case: Case, *, warming_up: bool = False) -> Job:
        """With a store of its own if the feature writes."""
        return self._job(case, warming_up, own_store=case.feature.writes)

    def job_beside(self, case: Case, *, warming_up: bool = False) -> Job:
        """For what changes no store, as the feature's reference does not."""
        job = self._job(case, warming_up, own_store=False)
        return (
            replace(job, prepared=str(self._textbook()))
            if case.reference.function == "textbook_miner"
            else job
        )

    def store(self, case: Case, *, own: bool) -> str:
        source = self._prepared(case) / STORE
        if case.store == "sqlite":
            return (
                shutil.copy(source, self._folder()) if own and source.exists() else self._unless_new(source)
            )
        if not own and source in self._on_server:
            return self._on_server[source]
        url = self._new_url()
        if source.exists():
            conceptmine.copy_store(source, url)
        return url if own else self._on_server.setdefault(source, url)

    def _unless_new(self, store: Path) -> str:
        return str(store if store.exists() else self._folder() / STORE)

    def _job(self, case: Case, warming_up: bool, own_store: bool) -> Job:
        feature, prepared = case.feature, self._prepared(case)
        job = Job(str(self._folder()), self.store(case, own=own_store), case.language, prepared=str(prepared))
        if case.library_size:
            names = [row["concept"] for row in read_rows(prepared / "concepts.jsonl")]
            job = replace(job, concept=names[0], other_concept=names[-1])
        if feature.input:
            # Other rows than those that are timed, so that no cache knows them.
            shape = (
                replace(feature.input, usual=feature.input.usual // 3 or 1) if warming_up else feature.input
            )
            size = "usual" if warming_up and case.input_size == "tenfold" else case.input_size
            job = replace(job, input=str(self._input(shape, case.language, size, other=warming_up)))
        if case.interface == "kafka":
            messages = Path(job.input).read_bytes().splitlines() if feature.delivery == "topic" else []
            topics = {"topic": self._topic(messages), "empty_topic": self._topic([])}
            job = replace(job, servers=self._kafka.address, **topics)
        return replace(job, index=self._index(job)) if feature.delivery == "index" else job

    def _input(self, shape: Shape, language: Language, size: Size, other: bool = False) -> Path:
        name = f"{shape.method}-{language}-{shape.count(size)}{'-other' if other else ''}-{self._seed}.jsonl"
        make = getattr(self._makers[language], shape.method)
        return self._keep(name, lambda path: write_rows(path, make(shape.count(size), random.Random(name))))

    def _prepared(self, case: Case) -> Path:
        """A folder with the store that the case starts from, if any."""
        feature, library = case.feature, self._library(case.language, case.library_size)

        def prepare(folder: Path) -> None:
            shutil.copytree(library, folder)
            own_input = feature.input and self._input(feature.input, case.language, "usual")
            job = Job(str(folder), STORE, case.language, str(own_input))
            command(feature.before, job, articles=self._input(LIBRARY_ARTICLES, case.language, "usual"))

        return (
            self._keep(f"{library.name}-{crc32(feature.before.encode())}", prepare)
            if feature.before
            else library
        )

    def _library(self, language: Language, size: Size | None) -> Path:
        def fill(folder: Path) -> None:
            folder.mkdir()
            if size is not None:
                store = folder / STORE
                conceptmine.mine(self._input(LIBRARY_CLICKS, language, size), store=store)
                # Other articles than those that a case tags, which would count as unchanged.
                conceptmine.tag(self._input(LIBRARY_ARTICLES, language, size, other=True), store=store)
                with conceptmine.Library(store) as library:
                    names = [each.concept for each in library.list_concepts(limit=10)]
                write_rows(
                    folder / "concepts.jsonl", [{"concept": name} for name in names if "/" not in name]
                )

        return self._keep(f"library-{language}-{size}-{self._seed}", fill)

    def _textbook(self) -> Path:
        def train(folder: Path) -> None:
            folder.mkdir()
            labels, tools = folder / "labels.jsonl", self._shared / "tools"
            write_rows(labels, read_rows(self._shared / "data/uccm/train.jsonl")[:TEXTBOOK_LABELS])
            run(tools / "textbook_miner.py", "train", labels, folder / "model")
            (folder / "tools").symlink_to(tools)

        return self._keep("textbook", train)

    def _keep(self, name: str, make: Callable[[Path], None]) -> Path:
        path = self._kept / name
        if not path.exists():
            make(draft := self._folder() / name)
            shutil.move(draft, path)
        return path

    def _folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def _topic(self, messages: list[bytes]) -> str:
        topic = Topic(self._kafka, PARTITIONS)
        topic.send(messages)
        return topic.name

    def _index(self, job: Job) -> str:
        url, rows = self._new_url(), iter(read_rows(job.input))
        name = url.rpartition("/")[2]
        while batch := list(islice(rows, BULK)):
            lines = [line for row in batch for line in ({"index": {"_id": row["id"]}}, row)]
            self._search_server.request("POST", f"/{name}/_bulk?refresh", lines)
        return url

    def _new_url(self) -> str:
        return f"{self._search_server.address}/run-{secrets.token_hex(4)}"

    @cached_property
    def _search_server(self) -> Elasticsearch:
        return self._resources.enter_context(Elasticsearch(tuned_for_speed=True))

    @cached_property
    def _kafka(self) -> Kafka:
        return self._resources.enter_context(Kafka(tuned_for_speed=True))
