"""Patterns such as `best {}` and `{}大全`: the words that people put around a concept."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import polars as pl

from miner.errors import ConceptMineError
from miner.text import fold

SLOT = "{}"
_PLACEHOLDERS = {"{n}": r"\d{1,3}", "{year}": r"20[1-9]\d"}
# Enough for "what are the" around "best" around "... to buy" around "... in 2026".
MAX_NESTING = 3


@dataclass(frozen=True)
class Pattern:
    template: str
    origin: Literal["seed", "learned", "user"]
    concepts: int = 0
    """How many different phrases it matched when patterns were last bootstrapped."""


def check_template(template: str) -> str:
    """The template in the form in which it is stored and matched."""
    folded: str = pl.select(fold(pl.lit(template))).item()
    words = re.sub(r"\{(n|year)\}", "0", folded).replace(SLOT, "", 1)
    if SLOT not in folded or not words.strip() or "{" in words or "}" in words:
        raise ConceptMineError(
            f"{template!r} is not a pattern. Write {{}} once, where the concept stands, with words before "
            "or after it: 'best {} to buy'. Use {n} for any number and {year} for any year."
        )
    return folded


def capture(queries: pl.Series, templates: Iterable[str]) -> pl.DataFrame:
    """The `start` and `end` offsets of what is left of each folded query inside its patterns."""
    sides = [template.split(SLOT) for template in templates]
    left = pl.DataFrame({"text": queries}).with_row_index().with_columns(start=pl.lit(0, pl.Int64))
    settled = []
    for _ in range(MAX_NESTING if sides else 0):
        left = left.with_columns(size=pl.col("text").str.len_chars())
        left = _strip(left, [pair for pair in sides if all(pair)])
        left = _strip(left, [pair for pair in sides if not pair[0]])
        left = _strip(left, [pair for pair in sides if not pair[1]])
        changed = left["text"].str.len_chars() < left["size"]
        settled.append(left.filter(~changed).drop("size"))
        left = left.filter(changed).drop("size")
    spans = pl.concat([*settled, left]).sort("index")
    return spans.select("start", end=pl.col("start") + pl.col("text").str.len_chars())


def _strip(rows: pl.DataFrame, sides: list[list[str]]) -> pl.DataFrame:
    """Take the longest matching pattern off each text, provided that some words stay."""
    if not sides:
        return rows
    sides = sorted(sides, key=lambda pair: (-len(pair[0]) - len(pair[1]), pair))
    if all(sides[0]):
        groups = [([prefix], [suffix]) for prefix, suffix in sides]
    else:
        groups = [([prefix for prefix, _ in sides], [suffix for _, suffix in sides])]
    text = pl.col("text")
    for prefixes, suffixes in groups:
        before = _size(text, rf"^({_any_of(prefixes)})") if prefixes[0] else pl.lit(0)
        after = _size(text, rf"((?:{_any_of(suffixes)})[?!.。]*)$") if suffixes[0] else pl.lit(0)
        size = text.str.len_chars().cast(pl.Int64) - pl.col("before") - pl.col("after")
        matches = size >= 2
        rows = (
            rows.with_columns(before=before, after=after)
            .with_columns(
                text=pl.when(matches).then(text.str.slice("before", size.clip(0))).otherwise(text),
                start=pl.col("start") + pl.when(matches).then("before").otherwise(0),
            )
            .drop("before", "after")
        )
    return rows


def _size(text: pl.Expr, expression: str) -> pl.Expr:
    return text.str.extract(expression).str.len_chars().cast(pl.Int64)


def _any_of(sides: list[str]) -> str:
    expression = "|".join(pl.escape_regex(side) for side in sides)
    for placeholder, meaning in _PLACEHOLDERS.items():
        expression = expression.replace(pl.escape_regex(placeholder), meaning)
    return expression


def count_captures(queries: pl.Series, templates: Iterable[str]) -> dict[str, int]:
    """For each template, how many of these distinct queries it matches."""
    expressions = {
        template: "^{}..+{}$".format(*(_any_of([side]) for side in template.split(SLOT)))
        for template in templates
    }
    matched = queries.filter(queries.str.contains("|".join(expressions.values())))
    return {template: int(matched.str.contains(each).sum()) for template, each in expressions.items()}
