"""When two pieces of text count as the same, as expressions over whole columns."""

from collections.abc import Callable

import polars as pl

# Scripts written without spaces between words, as the inside of a character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
# Most texts are of ASCII, common Chinese and single spaces alone, which `tidy` leaves as they are.
MAY_BE_UNTIDY = r"[^ -~\u4e00-\u9fff、。《》【】—]|  |^ | $"
# Latin letters, punctuation and Chinese characters do not change when accents are composed.
MAY_BE_UNCOMPOSED = r"[^\x00-\u02ff\u2002-\u20bf\u3000-\u3029\u4e00-\u9fff\uff01-\uff5e]"


def change_matching(texts: pl.Series, pattern: str, change: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """The texts with a costly change made to those alone that hold the pattern."""
    return change_where(texts, texts.str.contains(pattern), change)


def change_where(texts: pl.Series, wanted: pl.Series, change: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    places = wanted.arg_true()
    if places.is_empty():
        return texts
    return texts.clone().scatter(
        places, texts.gather(places).to_frame().select(change(pl.first())).to_series()
    )


def as_prose(texts: pl.Series) -> pl.Series:
    """Long texts with their accents composed, and no white space at either end."""
    return change_matching(texts.str.strip_chars(), MAY_BE_UNCOMPOSED, lambda text: text.str.normalize("NFC"))


def tidy_column(texts: pl.Series) -> pl.Series:
    """The same as `tidy`, and quicker where there are many texts."""
    return change_matching(texts, MAY_BE_UNTIDY, tidy)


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


def fold_column(texts: pl.Series) -> pl.Series:
    """The same as `fold`, and quicker where there are many texts."""
    return change_matching(
        change_matching(texts, MAY_BE_UNTIDY, fold), "[A-Z]", lambda text: text.str.to_lowercase()
    )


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
