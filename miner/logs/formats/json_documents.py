"""JSON that is not one object a line: an array, an API's reply around one, or indented objects in a row."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator

from miner.errors import ConceptMineError
from miner.logs.formats.text import InvalidBytesError
from miner.logs.inputs import CHUNK_BYTES

_COMMENTS = r"(?:\s*+(?://|```)[^\n]*+)*+\s*+"
_SCALAR_OR_FLAT = r'(?:"[^"]*+"|[\w.+-]++|\{[^{}]*+\})'
_OTHER_FIELDS = rf'(?:"\w+"\s*:\s*{_SCALAR_OR_FLAT}\s*,\s*)*?'
_REPLY = rf'\{{\s*{_OTHER_FIELDS}(?:"hits"\s*:\s*\{{\s*{_OTHER_FIELDS})?"(?:rows|hits)"\s*:\s*'
_WRAPPER = r'\{\s*"\w+"\s*:\s*'
_ARRAY = re.compile(rf"{_COMMENTS}(?:{_REPLY})?\[(?=\s*(?:[{{\]]|\Z))")
_WRAPPED_ARRAY = re.compile(rf"{_COMMENTS}{_WRAPPER}\[(?=\s*\{{)")
_LIST_OF_TEXTS = re.compile(r'\s*\[(?=\s*"(?:[^"\\]|\\.)*+"\s*[,\]])')
_NEXT_ARRAY = re.compile(r'(?:"\w+"\s*:\s*|(?<=[\]\n]))\[(?=\s*\{)')
_INDENTED = re.compile(rf"{_COMMENTS}(?=\{{[ \t]*\n)")
_BETWEEN_ITEMS = re.compile(r"(?:[\s,]++|(?://|```)[^\n]*+)*+")
_TWO_OBJECTS = re.compile(r"\s*\{.*\}[ \t]*\n\s*\{")
_LINE_OF_OBJECT = re.compile(rf'{_COMMENTS}\{{\s*"|(?:.*\n){{1,3}}\{{\s*".*\}}[ \t]*(?:\n|\Z)')


def first_item(head: str) -> int | None:
    """Where the items start in a JSON document that begins with `head`. None for any other text."""
    found = _ARRAY.match(head) or _LIST_OF_TEXTS.match(head)
    if found is None and not _TWO_OBJECTS.match(head):
        found = _WRAPPED_ARRAY.match(head)
    found = found or _INDENTED.match(head)
    return found.end() if found else None


def is_json_lines(head: str) -> bool:
    """True also when the first line is the tail of a row, as in a piece of a larger file."""
    return _LINE_OF_OBJECT.match(head) is not None


def item_lines(
    name: str, chunks: Iterable[bytes], start: int, limit: int, bare: str | None
) -> Iterator[bytes]:
    """Each item on a line of its own, in chunks. An item that is only a text becomes the column `bare`."""
    decode = json.JSONDecoder(strict=False).raw_decode
    texts = _texts(name, chunks)
    text, position, has_more = next(texts, ""), start, True
    line = 1
    items: list[str] = []
    while True:
        # Any item within the limit is then whole in `text`.
        while has_more and len(text) - position <= limit + CHUNK_BYTES:
            more = next(texts, None)
            has_more = more is not None
            line += text.count("\n", 0, position)
            text, position = text[position:] + (more or ""), 0
            yield "".join(items).encode()
            items.clear()
        gap = _BETWEEN_ITEMS.match(text, position)
        if gap and gap.end() > position:
            position = gap.end()
            continue
        if position == len(text):
            break
        if text[position] == "]":
            following = _NEXT_ARRAY.search(text, position)
            if following is None:
                break
            position = following.end()
            continue
        try:
            value, end = decode(text, position)
        except (ValueError, RecursionError) as error:
            if not has_more and _is_cut_off(text, error):
                items.append(text[position:].replace("\n", " "))
                break
            line += text.count("\n", 0, position)
            raise ConceptMineError(
                f"{name} line {line}: the item that starts here is not valid JSON, or is too long (the limit "
                f"is {limit >> 20} MB). Mend it, or save the file as JSON Lines, where a bad row is skipped."
            ) from error
        item = json.dumps({bare: value}) if bare and isinstance(value, str) else text[position:end]
        items.append(item.replace("\n", " ") + "\n")
        position = end
    yield "".join(items).encode()


def _is_cut_off(text: str, error: Exception) -> bool:
    """Whether no item ends after the place where parsing failed."""
    return isinstance(error, json.JSONDecodeError) and "}" not in text[error.pos :]


def _texts(name: str, chunks: Iterable[bytes]) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        yield from map(decoder.decode, chunks)
    except UnicodeDecodeError as error:
        raise InvalidBytesError(name, "utf-8") from error
