"""Importing a hierarchy: a table of edges, triples that state membership, or the lines of UCCM's taxonomy."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import polars as pl

from conceptmine.curation import apply
from conceptmine.export import unguard_formulas
from conceptmine.storage import StoreLocation, open_store
from conceptmine.triples.reading import groups_in, holds_triples, read_rows
from discovery.triples.membership import EDGE_KINDS as KINDS
from discovery.triples.membership import as_edge
from miner.errors import ConceptMineError
from miner.logs import Input, ReadOptions, read_table
from miner.logs.cleaning import MAX_QUERY_CHARACTERS, MAX_TITLE_CHARACTERS
from miner.logs.formats.text import InvalidBytesError, utf8_chunks
from miner.logs.inputs import File, resolve
from miner.text import tidy
from streaming.concepts import read_families
from streaming.identity import concept_ids
from streaming.imported_edges import save_edges
from streaming.store import Store
from streaming.taxonomy import read_concepts

ROWS = dict.fromkeys(["concept", *KINDS, "score", "place"], pl.String)
LONGEST = {"concept": MAX_QUERY_CHARACTERS, "broader": MAX_QUERY_CHARACTERS} | dict.fromkeys(
    ("entity", "topic"), MAX_TITLE_CHARACTERS
)


@dataclass(frozen=True)
class ImportedTaxonomy:
    concepts: int
    """Those that are approved now. A blocked one stays blocked."""
    edges: int
    new_edges: int


def import_taxonomy(
    rows: Input, *, store: StoreLocation = None, options: ReadOptions | None = None
) -> ImportedTaxonomy:
    """Approve each row's `concept`, and keep its edges to any `entity`, `broader` concept and `topic`.

    The rows may be triples instead. Those that state membership are imported, and the rest are counted.
    """
    table = _read(rows, options or ReadOptions())
    names = pl.concat([table["concept"], table["broader"]]).drop_nulls().unique(maintain_order=True)
    with open_store(store) as opened:
        concepts = _identify(opened, names)
        table = table.with_columns(pl.col("concept", "broader").replace(concepts["name"], concepts["key"]))
        edges = table.unpivot(
            list(KINDS), index=["concept", "score"], variable_name="kind", value_name="other"
        )
        edges = edges.drop_nulls("other").rename({"concept": "concept_id"})
        edges = edges.unique(["kind", "concept_id", "other"], keep="first", maintain_order=True)
        _refuse_cycles(opened, edges, concepts)

        approved = concepts.filter(pl.col("verdict").ne_missing("blocked")).unique("key", keep="first")
        name = pl.coalesce("known", "name")
        apply(opened, approved.select("key", phrase=name, verdict=pl.lit("approved")))
        return ImportedTaxonomy(len(approved), len(edges), save_edges(opened, edges))


def _identify(store: Store, names: pl.Series) -> pl.DataFrame:
    """For each `name`, the `key` that it leads to, any name that is `known` already, and any `verdict`."""
    ids = concept_ids(names).rename("key")
    families = read_families(store, ids)
    rooted = pl.DataFrame({"name": names, "key": ids}).join(families.ids, on="key", maintain_order="left")
    concepts = rooted.select("name", key="root")
    for part in families.records.select("key", known="concept"), families.decisions.select("key", "verdict"):
        concepts = concepts.join(part, on="key", how="left", maintain_order="left")
    return concepts


def _refuse_cycles(store: Store, edges: pl.DataFrame, concepts: pl.DataFrame) -> None:
    new = edges.filter(pl.col("kind") == "broader")
    if new.is_empty():
        return
    library = read_concepts(store)
    sorter = TopologicalSorter[str]()
    for frame in library.imported.filter(pl.col("kind") == "broader"), new:
        for child, parent in frame.select("concept_id", "other").iter_rows():
            sorter.add(parent, child)
    try:
        sorter.prepare()
    except CycleError as error:
        names = dict(
            [*library.concepts.select("id", "concept").rows(), *concepts.select("key", "name").rows()]
        )
        cycle = " → ".join(repr(names[id_]) for id_ in error.args[1])
        raise ConceptMineError(
            f"A concept cannot be broader than itself: {cycle}. Nothing was imported."
        ) from None


def _read(given: Input, options: ReadOptions) -> pl.DataFrame:
    """`concept`, `entity`, `broader`, `topic` and `score`."""
    # Each layout is tried in turn, and a pipe or an iterator can be read only once.
    if isinstance(given, Iterator):
        given = list(given)
    elif isinstance(given, str | os.PathLike):
        copies = [file for file in resolve(given) if isinstance(file, File) and file.spool]
        given = copies[0].path if copies else given
    rows = _read_triples(given, options)
    if rows is None:
        rows = _read_uccm(given, options)
    if rows is None:
        rows = read_table(given, ["concept", *KINDS, "score"], options=options)
    rows = rows.with_columns(tidy(unguard_formulas(pl.col(*LONGEST))).replace("", None))
    score = pl.col("score").fill_null("1").str.replace(",", ".").cast(pl.Float64, strict=False)
    faults = {
        "a concept": pl.col("concept").is_null(),
        "a score from 0 to 1": ~score.fill_null(-1).is_between(0, 1),
    }
    for name, most in LONGEST.items():
        faults[f"its {name} to be at most {most:,} characters"] = pl.col(name).str.len_chars() > most
    for need, is_faulty in faults.items():
        if not (faulty := rows.filter(is_faulty)).is_empty():
            raise ConceptMineError(f"{faulty['place'][0]} needs {need}. Nothing was imported.")
    return rows.select("concept", *KINDS, score)


def _read_triples(given: Input, options: ReadOptions) -> pl.DataFrame | None:
    try:
        rows = read_rows(given, options)
    except ConceptMineError:
        # The reader of edges will say what is wrong.
        return None
    if not holds_triples(rows):
        return None
    triples = [(triple, group.place) for group in groups_in(rows) for triple in group.triples]
    edges = [edge | {"place": place} for triple, place in triples if (edge := as_edge(triple))]
    if not edges:
        raise ConceptMineError(
            "No triple states membership, with a predicate such as `type`, `instance of`, `category` or "
            "`subclass of`. Nothing was imported."
        )
    if others := len(triples) - len(edges):
        message = "Left out %d of %d triples, which state no membership."
        logging.getLogger(__name__).warning(message, others, len(triples))
    return pl.DataFrame(edges, ROWS)


def _read_uccm(given: Input, options: ReadOptions) -> pl.DataFrame | None:
    """Lines of topics, concepts and entities, between tabs and without a header. `|` separates several."""
    files = resolve(given)
    if (
        len(files) != 1
        or not isinstance(file := files[0], File)
        or file.path.suffix.lower() not in (".tsv", ".txt")
    ):
        return None
    try:
        lines = b"".join(utf8_chunks(file, options.encoding)).decode().splitlines()
    except UnicodeDecodeError:
        raise InvalidBytesError(file.name, options.encoding) from None
    filled = [(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    headers = {"concept", options.columns.get("concept", "concept").lower()}
    if not filled or len(filled[0][1]) < 3 or headers & {cell.strip(' "').lower() for cell in filled[0][1]}:
        return None
    rows = []
    for number, cells in filled:
        place = f"{file.name} line {number}"
        if len(cells) < 3:
            raise ConceptMineError(
                f"{place} needs topics, concepts and entities, between tabs. Nothing was imported."
            )
        topics, concepts, *entities = cells
        rows += [
            (concept, entity, None, topic, None, place)
            for concept in concepts.strip("|").split("|")
            for topic in topics.split("|")
            for entity in entities
        ]
    return pl.DataFrame(rows, ROWS, orient="row")
