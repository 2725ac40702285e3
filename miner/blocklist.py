"""Lists of words, phrases and wildcard patterns, and the phrases that hold one of them."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from miner.arrays import as_lists, encode, ints, owners
from miner.errors import ConceptMineError
from miner.languages.english.inflection import singular
from miner.text import UNSPACED, fold_column

WILDCARD = "*"
# Patterns are compiled in groups of this size, to stay within the regex engine's limit on program size.
_PATTERNS_PER_EXPRESSION = 100

_LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}--[{UNSPACED}]]"
# Each character of an unspaced script counts as a word, so no segmenter can hide an entry.
_SINGLE_CHARACTER = rf"[{UNSPACED}\p{{S}}%#]"
_WORD = rf"{_LETTER}+(?:\+\+|#)?|{_SINGLE_CHARACTER}"
_WORD_OF_PATTERN = rf"[*{_LETTER}]+(?:\+\+|#)?|{_SINGLE_CHARACTER}"


@dataclass(frozen=True)
class BlockList:
    """Matches the phrases that hold an entry as whole words, whatever their case, plural or punctuation.

    In an entry, `*` stands for any text or none: `casino*`, `free * download`. No other character is
    special. Chinese entries match anywhere in a phrase.
    """

    entries: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    """Innocent phrases within which no entry counts: `sex education`."""

    def __post_init__(self) -> None:
        for name in ("entries", "allowed"):
            object.__setattr__(self, name, tuple(text for text in getattr(self, name) if text.strip()))
        if not self.entries:
            return
        entries = pl.Series(self.entries, dtype=pl.String)
        wordless = entries.filter(_spell(entries)["typed"] == "")
        if not wordless.is_empty():
            raise ConceptMineError(
                f"The block list entry {wordless[0]!r} holds no word, so it would block everything. "
                "Remove it, or add a word as in 'casino*'."
            )

    def matches(self, phrases: pl.Series) -> pl.Series:
        """Whether each phrase holds an entry. A null holds none."""
        if not self.entries:
            return pl.repeat(False, len(phrases), eager=True).alias(phrases.name)
        return _spell(phrases).select(self._holds_entry.alias(phrases.name)).to_series()

    @cached_property
    def _holds_entry(self) -> pl.Expr:
        entries = pl.Series(self.entries, dtype=pl.String)
        wild = entries.str.normalize("NFKC").str.contains(WILDCARD, literal=True)
        plain = entries.filter(~wild)
        closed_up = plain.str.replace_all(r"(\p{L})[- ](\p{L})", "$1$2")  # e-cigarette, ecigarette
        literals = _spell(pl.concat([plain, closed_up]))["singular"]
        patterns = _spell(entries.filter(wild), _WORD_OF_PATTERN)

        tests = [self._without_allowed("singular").str.contains_any(pl.lit(literals).implode())]
        # Part of a word has no singular (`kids*`), so patterns are tried on both spellings.
        for spelling in patterns.columns:
            expressions = _regular_expressions(patterns[spelling])
            tests += [self._without_allowed(spelling).str.contains(expression) for expression in expressions]
        return pl.any_horizontal(tests)

    def _without_allowed(self, spelling: str) -> pl.Expr:
        allowed = _spell(pl.Series(self.allowed, dtype=pl.String))[spelling]
        return pl.col(spelling).str.replace_many(pl.lit(allowed.filter(allowed != "")).implode(), [" | "])


def _regular_expressions(patterns: pl.Series) -> list[str]:
    escaped = patterns.str.replace_all(r" \*+ |\*+", WILDCARD).str.escape_regex()
    expressions = escaped.str.replace_all(r"\*", ".*", literal=True).to_list()
    starts = range(0, len(expressions), _PATTERNS_PER_EXPRESSION)
    return ["|".join(expressions[start : start + _PATTERNS_PER_EXPRESSION]) for start in starts]


def _spell(texts: pl.Series, word_pattern: str = _WORD) -> pl.DataFrame:
    """Each text's words as `typed` and in the `singular`, each between two spaces of its own."""
    folded = fold_column(texts.cast(pl.String).fill_null("")).str.replace_all(r"'s\b", "")
    by_text = folded.str.extract_all(word_pattern)
    word, vocabulary = encode(by_text.explode().drop_nulls())
    text = owners(ints(by_text.list.len()))

    def written(spellings: pl.Series) -> pl.Series:
        return as_lists((" " + spellings + " ").gather(word), text, len(texts)).list.join("")

    return pl.DataFrame({"typed": written(vocabulary), "singular": written(singular(vocabulary))})
