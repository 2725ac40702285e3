"""Texts as token ids: Chinese by the character, other scripts in pieces of words.

A text is learned as `START label form text END`, so that sampling can set the label and the form.
"""

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from discovery.gpt.verse import FREE, common_forms, form_of
from miner.errors import ConceptMineError
from miner.text import UNSPACED

FILE = "vocabulary.json"
UNKNOWN = "[unknown]"
# The output layer costs as much as the rest of the model, so the rarest characters are left out of it.
COVERED_SHARE = 0.999
WORD_PIECES = 2000
# With more labels than this, the rarest go unused.
MOST_LABELS = 1000
HEADER_TOKENS = 3

# Pieces stay within a word, and words are bounded so that one endless word cannot slow learning.
_WORD = rf" ?(?:(?![{UNSPACED}])\p{{L}}){{1,30}}|[\s\S]"


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, labels: Sequence[str], forms: dict[str, int]) -> None:
        self._tokenizer, self.labels, self.forms = tokenizer, list(labels), forms
        self.unknown: int = tokenizer.token_to_id(UNKNOWN)
        # Control tokens lie beyond the tokenizer's ids, so no text can spell one.
        self.end: int = tokenizer.get_vocab_size()
        self._start = self.end + 1
        self._continued: int = self.end + 2
        self._label_ids = {label: id_ for id_, label in enumerate([None, *labels], self._continued + 1)}
        self._form_ids = {form: id_ for id_, form in enumerate(forms, max(self._label_ids.values()) + 1)}
        self.size = max(self._form_ids.values()) + 1

    @classmethod
    def learn(cls, texts: Sequence[str], labels: Sequence[str | None]) -> "Vocabulary":
        alphabet = _common_characters(texts)
        tokenizer = Tokenizer(models.BPE(unk_token=UNKNOWN))
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_WORD), "isolated")
        tokenizer.decoder = decoders.Fuse()
        trainer = trainers.BpeTrainer(
            vocab_size=len(alphabet) + WORD_PIECES,
            min_frequency=2,
            special_tokens=[UNKNOWN],
            initial_alphabet=alphabet,
            limit_alphabet=len(alphabet),
            show_progress=False,
        )
        tokenizer.train_from_iterator(texts, trainer)
        common = Counter(label for label in labels if label).most_common(MOST_LABELS)
        return cls(tokenizer, [label for label, _ in common], common_forms(texts))

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        saved = json.loads((folder / FILE).read_bytes())
        return cls(Tokenizer.from_str(json.dumps(saved["tokenizer"])), saved["labels"], saved["forms"])

    def as_json(self) -> str:
        tokenizer = json.loads(self._tokenizer.to_str())
        return json.dumps({"labels": self.labels, "forms": self.forms, "tokenizer": tokenizer})

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(self.as_json())

    def header(self, label: str | None, form: str) -> list[int]:
        label_id = self._label_ids.get(label, self._label_ids[None])
        return [self._start, label_id, self._form_ids.get(form, self._form_ids[FREE])]

    def windows(self, text: str, label: str | None, context: int) -> list[list[int]]:
        """A text in rows of at most `context` tokens. After the first, `CONTINUED` stands for the form."""
        ids = [*self._tokenizer.encode(text).ids, self.end]
        header, room = self.header(label, form_of(text)), context - HEADER_TOKENS
        later = [*header[:-1], self._continued]
        return [
            [*(later if start else header), *ids[start : start + room]] for start in range(0, len(ids), room)
        ]

    def is_continued(self, window: Sequence[int]) -> bool:
        return window[HEADER_TOKENS - 1] == self._continued

    def encode_prefix(self, prefix: str) -> list[int]:
        unknown = [each for each in dict.fromkeys(prefix) if self._tokenizer.token_to_id(each) is None]
        if unknown:
            raise ConceptMineError(
                f"The model cannot read {', '.join(map(repr, unknown[:10]))} in the prefix: "
                "its corpus had too few of them, or none."
            )
        return list(self._tokenizer.encode(prefix).ids)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode([id_ for id_ in ids if id_ < self.end]))

    def never_written(self) -> list[int]:
        return [self.unknown, *range(self.end + 1, self.size)]

    def punctuation(self) -> list[int]:
        """With spaces and line breaks."""
        tokens: dict[str, int] = self._tokenizer.get_vocab()
        return [id_ for token, id_ in tokens.items() if unicodedata.category(token[-1])[0] in "PZC"]


def _common_characters(texts: Sequence[str]) -> list[str]:
    counts = Counter[str]()
    for text in texts:
        counts.update(text)
    alphabet, still_needed = [], COVERED_SHARE * counts.total()
    for character, count in counts.most_common():
        # A capital or a digit is rare, but costs little and may begin a prefix.
        if still_needed > 0 or character.isascii():
            alphabet.append(character)
        still_needed -= count
    return alphabet
