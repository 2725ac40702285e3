"""A title, a text or a query as a run of words."""

import re
from itertools import accumulate, chain

from tagger.terms import HAN, HAS_HAN, REMEMBERED_SPELLINGS, WORDS, Word

_KANA = "\u3040-\u309f", "\u30a0-\u30fa\u30fc-\u30ff"
_UNSPACED = HAN + "".join(_KANA)
# Each piece takes the white space before it, so that the pieces add up to the text.
_PIECE = re.compile(
    r"[^\S\n]*+(?:"
    + "|".join(
        [
            r"[A-Za-z]++(?![\w'’\u0300-\u036f+#])",
            r"[xX](?=\d)",  # 2x4
            r"(?:(?<![\w.])\.)?\d+(?:[.,/]\d+)*",  # 3/4, .5
            *(f"[{script}]+" for script in (HAN, *_KANA)),
            rf"[^\W\d_{_UNSPACED}](?:[^\W_{_UNSPACED}]|[\u0300-\u036f])*(?:['’][A-Za-z]+|\+\+|#)?",
            r"\S|\n",
        ]
    )
    + ")"
)
_CHUNK = re.compile(r"[^\S\n]*+(?:\S+|\n)")
# A longer stretch without a space seldom comes again.
REMEMBERED_CHARACTERS = 24


class _Chunks(dict[str, tuple[Word, ...]]):
    """The words of each stretch between spaces, so that `(1998),` is split once."""

    def __missing__(self, chunk: str) -> tuple[Word, ...]:
        pieces = _PIECE.findall(chunk)
        is_chinese = not chunk.isascii() and HAS_HAN.search(chunk)
        words = tuple(map(WORDS.__getitem__, _cut_chinese(pieces) if is_chinese else pieces))
        if len(chunk) <= REMEMBERED_CHARACTERS and not is_chinese:
            if len(self) >= REMEMBERED_SPELLINGS:
                self.clear()
            self[chunk] = words
        return words


_CHUNKS = _Chunks()
_NO_WORDS = [()] * len(Word._fields)


class Passage:
    """`terms`, `roots` and `keys` have an item for each word, and `shapes` a character."""

    __slots__ = ("_ends", "_key", "keys", "roots", "shapes", "sizes", "terms", "text", "words")
    terms: tuple[str, ...]
    roots: tuple[str, ...]
    keys: tuple[str, ...]
    sizes: tuple[int, ...]

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = list(chain.from_iterable(map(_CHUNKS.__getitem__, _CHUNK.findall(text.rstrip()))))
        columns = zip(*self.words, strict=False) if self.words else _NO_WORDS
        self.terms, self.roots, shapes, self.sizes, widths, self.keys = columns
        self.shapes = "".join(shapes)
        self._key = "".join(self.keys)
        self._ends: list[int] = list(accumulate(widths))

    def offsets(self, first: int, stop: int) -> tuple[int, int]:
        """Where a span of words starts and ends in the text."""
        return self._ends[first] - self.sizes[first], self._ends[stop - 1]

    def key(self, first: int = 0, stop: int | None = None) -> str:
        """Equal for spans that differ only in case, number, spacing or hyphens."""
        return self._key if stop is None and not first else "".join(self.keys[first:stop])

    def slice(self, first: int, stop: int) -> str:
        start, end = self.offsets(first, stop)
        return self.text[start:end]

    def sentence_around(self, place: int) -> tuple[int, int]:
        stop = self.shapes.find(".", place)
        return self.shapes.rfind(".", 0, place) + 1, len(self.shapes) if stop < 0 else stop


def _cut_chinese(pieces: list[str]) -> list[str]:
    import rjieba

    cut = []
    for piece in pieces:
        if HAS_HAN.match(piece[-1]):
            run = piece.lstrip()
            first, *others = rjieba.cut(run)
            cut += [piece[: -len(run)] + first, *others]
        else:
            cut.append(piece)
    return cut
