"""Lines and verse forms. `7x4` is the form of four lines of seven characters."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

FREE = "free"
# A form is learned if this share of the texts have it, and at least so many.
MIN_FORM_SHARE, MIN_FORM_TEXTS = 0.005, 10
# Shorter lines recur by chance. A Chinese character counts as a word.
MIN_COPIED_WORDS = 4

_LINE_END = re.compile(r"\s*(?:[，。？！；、：\n]|[,.?!;:](?![0-9]))[\s，。？！；、：,.?!;:]*")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def lines_in(text: str) -> list[str]:
    """Classical verse is printed without line breaks, so a line ends at any stop or comma."""
    return [line for line in _LINE_END.split(text) if line]


def form_of(text: str) -> str:
    lengths = [len(line) for line in lines_in(text)]
    return f"{lengths[0]}x{len(lengths)}" if len(lengths) > 1 and len(set(lengths)) == 1 else FREE


def common_forms(texts: Sequence[str]) -> dict[str, int]:
    """How many texts have each form, the commonest first. Those in a rare form count as `FREE`."""
    least = max(MIN_FORM_SHARE * len(texts), MIN_FORM_TEXTS)
    counts = Counter(map(form_of, texts)).most_common()
    forms = {form: count for form, count in counts if count >= least and form != FREE}
    return forms | {FREE: len(texts) - sum(forms.values())}


def can_begin(form: str, prefix: str) -> bool:
    if form == FREE:
        return True
    length, count = map(int, form.split("x"))
    *whole, begun = _LINE_END.split(prefix)
    return len(whole) < count and len(begun) <= length and all(len(line) == length for line in whole)


def forms_for(prefix: str, forms: dict[str, int]) -> dict[str, int]:
    """The forms to write in when none is asked for: verse, if most of the corpus is and the prefix fits."""
    fitting = {form: count for form, count in forms.items() if form != FREE and can_begin(form, prefix)}
    is_verse = forms[FREE] < sum(forms.values()) / 2
    return fitting if is_verse and fitting else {FREE: 1}


class KnownLines:
    """Hashes of a corpus's lines, to tell when a sample repeats one."""

    def __init__(self, hashes: NDArray[np.uint64]) -> None:
        self.hashes = hashes

    @classmethod
    def of(cls, texts: Iterable[str]) -> "KnownLines":
        return cls(np.unique(_hashes(line for text in texts for line in lines_in(text))))

    def copied_in(self, text: str, prefix: str = "") -> list[str]:
        """The lines of `text` that the corpus has, but for those that the `prefix` gave."""
        given = lines_in(prefix)
        lines = [line for line in lines_in(text) if line not in given]
        lines = [line for line in lines if len(_WORD.findall(line)) >= MIN_COPIED_WORDS]
        hashes = _hashes(lines)
        are_known = np.searchsorted(self.hashes, hashes, "right") > np.searchsorted(self.hashes, hashes)
        return [line for line, is_known in zip(lines, are_known, strict=True) if is_known]


def _hashes(lines: Iterable[str]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2s(line.lower().encode(), digest_size=8).digest() for line in lines)
    return np.frombuffer(b"".join(digests), "<u8")
