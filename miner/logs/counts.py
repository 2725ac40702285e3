"""Counts as spreadsheets and people write them."""

import polars as pl

# Far above any real count, and low enough that sums of millions of rows fit in 64 bits.
MAX_COUNT = 10**12

# A count is whole, so `1.204` and `1,204` can only be thousands. India groups in twos: `1,20,400`.
_GROUPED = r"^[1-9]\d{0,2}(?:(?:,\d{2,3})*,\d{3}(?:\.0+)?|(?:\.\d{3})+(?:,0+)?|(?:[ '’]\d{3})+(?:[.,]0+)?)$"
_ZERO_FRACTION = r"^(.*[., '’]\d{3})[.,]0{1,2}$"
_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0", "-": "0"}


def parse_counts(texts: pl.Series) -> pl.DataFrame:
    """For each text its `value`, which is null for a blank, and whether it `is_bad`."""
    text = pl.col("text").str.normalize("NFKC").str.strip_chars().str.to_lowercase().replace(_WORDS)
    ungrouped = text.str.replace(_ZERO_FRACTION, "$1").str.replace_all(r"\D", "")
    plain = pl.when(text.str.contains(_GROUPED)).then(ungrouped).otherwise(text.str.replace(",", "."))
    number = plain.cast(pl.Float64, strict=False)
    is_count = number.is_between(0, MAX_COUNT) & (number == number.floor())
    value = pl.when(is_count).then(number).cast(pl.Int64)
    return texts.to_frame("text").select(value=value, is_bad=value.is_null() & (text != ""))
