"""Extracting triples from the user's texts, and describing the user's triples."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl

from conceptmine.texts import read_texts
from conceptmine.triples.reading import Group, read_groups
from discovery.neural.folders import trained_card
from discovery.neural.requirements import require_extra
from discovery.triples.form import linearise
from discovery.triples.pieces import GROUP_TRIPLES, passages_of, small_groups
from discovery.triples.settings import MODEL_FOLDER
from miner.errors import ConceptMineError
from miner.logs import Inputs, ReadOptions
from streaming.ingest import Progress, no_progress

TRIPLES = pl.List(pl.List(pl.String))
EXTRACTED = pl.Schema(
    {"id": pl.String(), "text": pl.String(), "triples": TRIPLES, "linear": pl.String()}
    | dict.fromkeys(["unparsed", "unsupported", "unread"], pl.Int64())
)
DESCRIBED = pl.Schema({"id": pl.String(), "text": pl.String(), "left_out": TRIPLES})
OTHER_LANGUAGE = (
    "its vocabulary lacks that script. For another language, train one from a T5 that knows it: "
    "`conceptmine triples train PAIRS --base NAME`."
)


def extract(
    texts: Inputs,
    *,
    model: str | Path = MODEL_FOLDER,
    options: ReadOptions | None = None,
    progress: Progress = no_progress,
) -> pl.DataFrame:
    """For each text, its `triples`, their `linear` form, and the counts of what was dropped."""
    require_extra()
    trained_card(Path(model), "triples")
    rows = read_texts(texts, options).select("id", "text").to_dicts()

    from discovery.triples import translation
    from discovery.triples.model import TripleModel

    loaded = TripleModel.load(Path(model))
    if not any(loaded.can_read(passage) for row in rows for passage in passages_of(row["text"])):
        raise ConceptMineError(f"The model can read none of these texts: {OTHER_LANGUAGE}")
    found = translation.extract(loaded, [row["text"] for row in rows], partial(progress, "Extracting"))
    for row, each in zip(rows, found, strict=True):
        row.update(vars(each), triples=list(map(list, each.triples)), linear=linearise(each.triples))
    return pl.DataFrame(rows, EXTRACTED)


def describe(
    triples: Inputs,
    *,
    concepts: Sequence[str] = (),
    model: str | Path = MODEL_FOLDER,
    options: ReadOptions | None = None,
    progress: Progress = no_progress,
) -> pl.DataFrame:
    """For each group of triples, a `text`, and the triples that it has `left_out`.

    A concept's exported edges are one group. `concepts` chooses among them by name.
    """
    require_extra()
    trained_card(Path(model), "triples")
    groups = _named(read_groups(triples, options), [concepts] if isinstance(concepts, str) else concepts)
    if not any(group.triples for group in groups):
        raise ConceptMineError("There is no triple or edge to describe.")

    from discovery.triples import translation
    from discovery.triples.model import TripleModel

    loaded = TripleModel.load(Path(model))
    if not any(loaded.can_read(triples=[triple]) for group in groups for triple in group.triples):
        raise ConceptMineError(f"The model can read none of these triples: {OTHER_LANGUAGE}")
    # Given several members at once, the model drops some and relates others to each other.
    pieces = [small_groups(group.triples, 1 if group.of_edges else GROUP_TRIPLES) for group in groups]
    found = translation.describe(loaded, pieces, partial(progress, "Describing"))
    rows = [
        {"id": group.id, "text": each.text, "left_out": list(map(list, each.left_out))}
        for group, each in zip(groups, found, strict=True)
    ]
    return pl.DataFrame(rows, DESCRIBED)


def _named(groups: list[Group], names: Sequence[str]) -> list[Group]:
    wanted = {name.casefold().strip(): name for name in names}
    chosen = [group for group in groups if not wanted or group.id.casefold() in wanted]
    for missing in wanted.keys() - {group.id.casefold() for group in chosen}:
        raise ConceptMineError(f"The edges have no concept named {wanted[missing]!r}.")
    return chosen
