"""Writes a store of this release's format for tests/compatibility/, with what the public API reads from it.

Run it before a format's first release. Never replace the store of a released format: later releases must
go on reading it.
"""

import json
import shutil
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

import conceptmine
from conceptmine import Library, discover, keyphrases
from conceptmine.demonstration import ARTICLES, CLICKS
from conceptmine.storage import FORMAT_VERSION, open_store
from streaming.models import MODELS
from streaming.rules import read_rules, update_rules
from streaming.store import keys_of

FOLDER = Path(__file__).parent.parent / "tests" / "compatibility"
STORE = "store.db"
# These two keep the archive small.
LEAST_WORD_COUNT = 8
TAUGHT_ARTICLES = 20
UNFILED = {"id": "new", "title": "A hybrid sedan", "text": "The car's engine and battery save fuel."}


def build(folder: Path) -> None:
    """The inputs stay beside the store, so that the bundled sample is free to change."""
    clicks, articles = shutil.copy(CLICKS, folder), shutil.copy(ARTICLES, folder)
    store = folder / STORE
    conceptmine.mine(clicks, articles=articles, store=store)
    training = conceptmine.train(store=store)
    if not training.accepted:
        raise SystemExit(f"The trained model was not installed: {training}")
    print(*training.notes, sep="\n")
    _forget_earlier_model(store)
    _decide(store)
    conceptmine.train_topics(articles, store=store)
    discover.vectors(articles, min_count=LEAST_WORD_COUNT, store=store)
    taught = pl.read_ndjson(articles).head(TAUGHT_ARTICLES)
    keyphrases.train(taught.with_columns(gold=pl.col("title").str.split(" ").list.head(2)), store=store)
    keyphrases.teach(taught, lambda question: " " in question.mention.phrase, questions=3, store=store)
    conceptmine.tag(articles, store=store)


def _forget_earlier_model(store: Path) -> None:
    """A model takes 1 MB. The shipped one, which takes no room, becomes the one to roll back to."""
    with open_store(store) as opened:
        (earlier,) = read_rules(opened).earlier_models
        update_rules(opened, lambda rules: replace(rules, earlier_models=(replace(earlier, key=None),)))
        opened.delete(MODELS, opened.get(MODELS, keys_of(earlier.key)))


def _decide(store: Path) -> None:
    with Library(store) as library:
        library.add_patterns("{} for sale near me")
        library.add_to_dictionary("air fryer")
        library.add_to_block_list("horror*")
        library.approve("robot vacuums")
        library.block("christmas movies")
        library.rename("family suvs", "Big family cars")
        library.merge("animated movies for kids", "animated movies")
        library.block("ski resorts")
        library.undo()
        library.block("pasta dishes")
        library.reset("pasta dishes")
        library.import_concepts(
            [{"concept": "garden sheds", "titles": ["A Cedar Shed"], "doc_ids": ["p001"]}]
        )
    edge = {"concept": "tool sheds", "broader": "garden sheds", "entity": "Keter Manor", "topic": "home"}
    conceptmine.import_taxonomy([edge], store=store)


def read(store: Path) -> Any:
    """What the store holds, as JSON. What a release works out afresh, and may improve, is left out."""
    with Library(store) as library:
        concepts = library.export().drop("broader")
        shown = map(library.show, library.export(["published", "approved", "blocked"])["id"].sort().head(12))
        edges = conceptmine.export_taxonomy(store=store).filter(source="imported")
        found = {
            "concepts": concepts.sort("id").to_dicts(),
            "evidence": [{"queries": each.queries, "titles": each.titles} for each in shown],
            "days": library.counts_by_day("space heaters"),
            "decisions": library.decisions(),
            "block list": library.block_list(),
            "dictionary": library.dictionary(),
            "patterns": [pattern for pattern in library.patterns() if pattern.origin != "seed"],
            "imported edges": edges.sort(pl.col(pl.String)).to_dicts(),
            "related words": list(discover.related("battery", store=store).replacements),
        }
    return msgspec.json.decode(msgspec.json.encode(found))


def main() -> None:
    name = FOLDER / f"format-{FORMAT_VERSION}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        build(folder)
        expected = read(folder / STORE)
        with closing(sqlite3.connect(folder / STORE)) as connection:
            connection.execute("VACUUM")
        with tarfile.open(name.with_suffix(".tar.xz"), "w:xz") as archive:
            for file in (STORE, CLICKS.name, ARTICLES.name):
                archive.add(folder / file, file)
    name.with_suffix(".json").write_text(_one_record_a_line(expected), "utf-8")
    print(f"Wrote {name}.tar.xz, of {name.with_suffix('.tar.xz').stat().st_size:,} bytes, and {name}.json")


def _one_record_a_line(parts: dict[str, list[object]]) -> str:
    def listed(records: list[object]) -> str:
        return ",\n".join(json.dumps(record, ensure_ascii=False) for record in records)

    return "{\n" + ",\n".join(f'"{name}": [\n{listed(each)}\n]' for name, each in parts.items()) + "\n}\n"


if __name__ == "__main__":
    main()
