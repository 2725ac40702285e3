"""The folder of a trained model: transformers' own files, and a card that says which run made them."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from miner.errors import ConceptMineError

CARD = "conceptmine.json"
CHECKPOINT = "checkpoint.safetensors"
LOCK = ".training.lock"
# Files are written here first, and moved up when they are whole.
DRAFTS = ".training.drafts"

Kind = Literal["generate", "triples"]
TRAINING_COMMANDS: dict[Kind, str] = {
    "generate": "conceptmine generate train CORPUS",
    "triples": "conceptmine triples train PAIRS",
}


class Card(msgspec.Struct, frozen=True):
    kind: Kind
    data: str
    """A digest of what the run learns from."""
    settings: dict[str, int | float | str | None]
    steps: int
    step: int = 0
    """How many of the `steps` the saved weights have had."""
    spellings: dict[str, list[str]] = {}
    """The names and predicates that a T5 has learned from."""

    @property
    def is_finished(self) -> bool:
        return self.step == self.steps


def digest(rows: Iterable[object]) -> str:
    whole = hashlib.blake2s(digest_size=16)
    for row in rows:
        whole.update(msgspec.json.encode(row))
    return whole.hexdigest()


def read_card(folder: Path) -> Card | None:
    if not (folder / CARD).is_file():
        return None
    try:
        return msgspec.json.decode((folder / CARD).read_bytes(), type=Card)
    except msgspec.DecodeError as error:
        raise damaged(folder, error) from error


def write_card(folder: Path, card: Card) -> None:
    draft = drafts_in(folder) / CARD
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(card)))
    draft.replace(folder / CARD)


def drafts_in(folder: Path) -> Path:
    (folder / DRAFTS).mkdir(exist_ok=True)
    return folder / DRAFTS


def trained_card(folder: Path, kind: Kind) -> Card:
    """The card of a model that can be used, though its training may be unfinished."""
    card = read_card(folder)
    if card is not None and card.kind != kind:
        raise ConceptMineError(f"{folder} holds a model for `conceptmine {card.kind}`, not for `{kind}`.")
    if card is None or card.step == 0:
        raise ConceptMineError(
            f"There is no trained model in {folder}. Train one with `{TRAINING_COMMANDS[kind]}`, "
            "or name its folder with --model."
        )
    return card


def progress_in(folder: Path, wanted: Card) -> Card:
    """How far the `wanted` run has come in this folder. A folder that holds anything else is refused."""
    if folder.exists() and not folder.is_dir():
        raise ConceptMineError(f"{folder} is a file. Name a new or empty folder with --model.")
    found = read_card(folder)
    if found is not None and msgspec.structs.replace(found, step=0) == wanted:
        return found
    # A run that stopped before its first checkpoint has left nothing worth keeping.
    disposable = {LOCK, DRAFTS, CARD} if found is None or found.step == 0 else set()
    if all(path.name in disposable for path in folder.glob("*")):
        return wanted
    if found is None:
        raise ConceptMineError(
            f"{folder} already holds other files. Name a new or empty folder with --model."
        )
    state = "a model" if found.is_finished else "an unfinished model"
    raise ConceptMineError(
        f"{folder} holds {state} that was trained {_difference(found, wanted)}. "
        "Name another folder with --model, or remove that one."
    )


def damaged(folder: Path, error: Exception) -> ConceptMineError:
    cause = str(error).partition("\n")[0]
    return ConceptMineError(f"The model in {folder} is damaged ({cause}). Restore it, or train a new one.")


def _difference(found: Card, wanted: Card) -> str:
    if found.kind != wanted.kind:
        return f"for `conceptmine {found.kind}`"
    if found.data != wanted.data:
        return "on other data"
    changed = {name: value for name, value in found.settings.items() if wanted.settings.get(name) != value}
    options = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in changed.items())
    return f"with {options or 'other settings'}"
