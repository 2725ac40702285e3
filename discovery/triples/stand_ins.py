"""Names that a model's vocabulary cannot spell.

T5 reads `í`, `<` and all Chinese as one unknown token, so `Martín` would come back as `Martn`. Such a word
goes in as a stand-in, its plain spelling or else a code, and the real word is put back in what comes out.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import count

# A word of an alphabet, a run of Chinese or Japanese, or one sign.
UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"[{UNSPACED}]+|[^\W{UNSPACED}]+|\S")
_CODE = re.compile(r"X\d+X")
# Letters that are no plain letter with an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ı": "i", "ł": "l", "ø": "o", "đ": "d", "ð": "d", "ə": "e", "æ": "ae", "þ": "th"}
    | {"Ł": "L", "Ø": "O", "Đ": "D", "Ə": "E", "Æ": "Ae", "Þ": "Th"}
)
# Punctuation that means the same when it is written plainly, and so need not be put back.
_PLAIN_SIGNS = str.maketrans({"`": "'", "´": "'", "…": "...", "‐": "-", "−": "-", "，": ",", "。": "."})
# With more of its letters behind codes, a text is in a script that the model does not read.
MAX_CODED_SHARE = 0.5


class StandIns:
    """The stand-ins of one example, the same on both its `sides`: the text and the triples."""

    def __init__(self, sides: Sequence[str], can_spell: Callable[[str], bool]) -> None:
        whole = " ".join(sides).translate(_PLAIN_SIGNS)
        is_plain = all(can_spell(character) or character.isspace() for character in set(whole))
        self._stand_ins = {} if is_plain else _choose(whole, sides, can_spell)
        self._originals = {stand_in: piece for piece, stand_in in self._stand_ins.items()}
        self.is_readable = is_plain or self._has_few_codes(whole)

    def hide(self, text: str) -> str:
        return _PIECE.sub(lambda piece: self._stand_ins.get(piece[0], piece[0]), text.translate(_PLAIN_SIGNS))

    def restore(self, text: str) -> str:
        def original(found: re.Match[str]) -> str:
            return self._originals.get(found[0], found[0])

        # Codes come first, since one may stand against a word.
        return _PIECE.sub(original, _CODE.sub(original, text))

    def _has_few_codes(self, text: str) -> bool:
        words = [piece for piece in _PIECE.findall(text) if piece[0].isalpha()]
        coded = [word for word in words if _CODE.fullmatch(self._stand_ins.get(word, ""))]
        return sum(map(len, coded)) <= MAX_CODED_SHARE * sum(map(len, words))


def _choose(whole: str, sides: Sequence[str], can_spell: Callable[[str], bool]) -> dict[str, str]:
    pieces_by_side = [set(_PIECE.findall(side)) for side in sides]
    codes = (code for number in count(1) if (code := f"X{number}X") not in whole)
    stand_ins: dict[str, str] = {}
    for piece in dict.fromkeys(_PIECE.findall(whole)):
        if not all(map(can_spell, piece)):
            plain = without_accents(piece)
            # `Martin` and `Martín` in one text may be two people.
            is_taken = plain in stand_ins.values() or any({piece, plain} <= side for side in pieces_by_side)
            is_word = piece.isalpha() and plain.isalpha() and all(map(can_spell, plain))
            stand_ins[piece] = plain if is_word and not is_taken else next(codes)
    return stand_ins


def without_accents(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.translate(_PLAIN_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
