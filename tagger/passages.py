"""A title, a text or a query as a run of words."""

import re
from functools import cached_property
from itertools import accumulate
from operator import itemgetter

from tagger.terms import HAN, HAS_HAN, WORDS, Word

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
_ROOT, _SHAPE, _KEY = (itemgetter(Word._fields.index(name)) for name in ("root", "shape", "key"))


class Passage:
    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces: list[str] = _PIECE.findall(text.rstrip())
        if not text.isascii() and HAS_HAN.search(text):
            self._pieces = _cut_chinese(self._pieces)
        self.words: list[Word] = list(map(WORDS.__getitem__, self._pieces))
        self.shapes = "".join(map(_SHAPE, self.words))
        """One character for each word."""

    @cached_property
    def roots(self) -> list[str]:
        """One for each word, so some are empty."""
        return list(map(_ROOT, self.words))

    @cached_property
    def keys(self) -> list[str]:
        return list(map(_KEY, self.words))

    @cached_property
    def ends(self) -> list[int]:
        """The offset at which each word ends."""
        return list(accumulate(map(len, self._pieces)))

    def offsets(self, first: int, stop: int) -> tuple[int, int]:
        """Where a span of words starts and ends in the text."""
        return self.ends[first] - self.words[first].size, self.ends[stop - 1]

    def key(self, first: int = 0, stop: int | None = None) -> str:
        """Equal for spans that differ only in case, number, spacing or hyphens."""
        return self._whole_key if stop is None and not first else "".join(self.keys[first:stop])

    @cached_property
    def _whole_key(self) -> str:
        return "".join(self.keys)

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
