"""Texts of any length to triples, and any number of triples to text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from discovery.neural.batches import by_length
from discovery.triples.coverage import left_out
from discovery.triples.form import Triple, linearise
from discovery.triples.model import TripleModel
from discovery.triples.pieces import passages_of

BATCH_SIZE = 32
# A text that leaves something out is written again with this many beams, and the fullest is kept.
BEAMS = 3

OnProgress = Callable[[int, int], None]


@dataclass
class Extraction:
    triples: list[Triple] = field(default_factory=list)
    unparsed: int = 0
    """The pieces of output that were no triple."""
    unsupported: int = 0
    """The triples that were dropped because the text does not name their subject or object."""
    unread: int = 0
    """The passages that the model cannot read."""


@dataclass(frozen=True)
class Description:
    text: str
    left_out: list[Triple]


def extract(model: TripleModel, texts: Sequence[str], on_progress: OnProgress) -> list[Extraction]:
    passages = [passages_of(text) for text in texts]
    distinct = dict.fromkeys(passage for each in passages for passage in each)
    readable = [passage for passage in distinct if model.can_read(passage)]
    outputs: dict[str, tuple[list[Triple], int]] = {}
    for rows in _batches([len(passage) for passage in readable], BATCH_SIZE, on_progress):
        batch = [readable[row] for row in rows]
        outputs.update(zip(batch, model.extract(batch), strict=True))

    extractions = [Extraction() for _ in texts]
    for extraction, own in zip(extractions, passages, strict=True):
        for passage in own:
            triples, unparsed = outputs.get(passage, ([], 0))
            unsupported = left_out(triples, passage)
            extraction.triples += [triple for triple in triples if triple not in unsupported]
            extraction.unparsed += unparsed
            extraction.unsupported += len(unsupported)
            extraction.unread += passage not in outputs
        extraction.triples = list(dict.fromkeys(extraction.triples))
    return extractions


def describe(
    model: TripleModel, groups: Sequence[Sequence[Sequence[Triple]]], on_progress: OnProgress
) -> list[Description]:
    """A text for each group, which comes in small pieces. Those that the model cannot read are left out."""
    pieces = [[tuple(piece) for piece in group] for group in groups]
    distinct = dict.fromkeys(piece for own in pieces for piece in own)
    readable = [piece for piece in distinct if model.can_read(triples=piece)]
    described = {piece: Description("", list(piece)) for piece in distinct}
    for rows in _batches([len(linearise(piece)) for piece in readable], BATCH_SIZE, on_progress):
        batch = [readable[row] for row in rows]
        described.update(zip(batch, _fullest(model, batch), strict=True))
    return [_joined([described[piece] for piece in own]) for own in pieces]


def _fullest(model: TripleModel, groups: Sequence[Sequence[Triple]]) -> list[Description]:
    best = [
        Description(text, left_out(group, text))
        for group, (text,) in zip(groups, model.describe(groups), strict=True)
    ]
    if short := [row for row, description in enumerate(best) if description.left_out]:
        for row, texts in zip(short, model.describe([groups[row] for row in short], BEAMS), strict=True):
            candidates = [*(Description(text, left_out(groups[row], text)) for text in texts), best[row]]
            best[row] = min(candidates, key=lambda candidate: len(candidate.left_out))
    return best


def _joined(parts: Sequence[Description]) -> Description:
    text = " ".join(part.text for part in parts if part.text)
    return Description(text, [triple for part in parts for triple in part.left_out])


def _batches(lengths: Sequence[int], size: int, on_progress: OnProgress) -> Iterator[list[int]]:
    for number, rows in enumerate(by_length(lengths, size)):
        on_progress(number * size, len(lengths))
        yield rows
