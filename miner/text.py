"""When two pieces of text count as the same, as expressions over whole columns."""

import polars as pl

# Scripts written without spaces between words, as the inside of a character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"


def tidy(text: pl.Expr) -> pl.Expr:
    """The text fit to show: one character width, single spaces, no control or invisible characters."""
    return (
        text.str.replace_all(r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff™®]", "")
        .str.replace_all(r"([0-9])([¼-¾⅐-⅞])", "$1 $2")  # 1½ would become 11⁄2
        .str.normalize("NFKC")
        .str.replace_all(r"[\s\p{Cc}]{2,}|[\s\p{Cc}--[ ]]", " ")
        .str.strip_chars(" ")
    )


def fold(text: pl.Expr) -> pl.Expr:
    """Tidy, lower-case text with plain quotes."""
    return tidy(text).str.to_lowercase().str.replace_many(list("’‘“”⁄"), list("''\"\"/"))


def squeeze(folded: pl.Expr) -> pl.Expr:
    """Folded text without its spaces, but for those between digits: `1 1/2` is not `11/2`."""
    # A match uses up the digit after it, so `1 2 3` takes two passes.
    between_digits = r"([0-9]) ([0-9])"
    return (
        folded.str.replace_all(between_digits, "$1\t$2")
        .str.replace_all(between_digits, "$1\t$2")
        .str.replace_many([" ", "\t"], ["", " "])
    )


def query_key(query: pl.Expr) -> pl.Expr:
    """Equal for queries that differ only in case, character width or spacing."""
    return squeeze(fold(query))
