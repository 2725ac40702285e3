"""Google Search Console: the bulk export's anonymised rows, and the unnamed `keys` of the API's reply."""

import polars as pl

from miner.logs.tables import as_lists

ANONYMISED = "query anonymised by Google"
NO_QUERY_KEY = "reply with no query among its keys"

# The reply lists a row's dimensions in the order of the request, without their names.
DIMENSIONS = {
    "url": r"^https?://",
    "date": r"^\d{4}-\d\d-\d\d(?:T|$)",
    "device": r"^(?:DESKTOP|MOBILE|TABLET)$",
    "appearance": r"^[A-Z]+(?:_[A-Z0-9]+)+$|^VIDEO$",
}
COUNTRY = r"^[a-z]{3}$"
# A lone dimension of three-letter values is queries (`bmw`, `suv`) unless one of these is among them.
LARGE_COUNTRIES = ["usa", "gbr", "ind", "deu", "fra", "chn", "jpn", "bra", "aus", "twn"]


def prepare(fields: pl.DataFrame) -> pl.DataFrame:
    if "keys" in fields.columns and "query" not in fields.columns:
        dimensions = _dimensions(as_lists(fields["keys"]))
        fields = fields.with_columns(
            **dimensions, cause=pl.lit(None if "query" in dimensions else NO_QUERY_KEY, pl.String)
        )
    if "anonymised" in fields.columns:
        is_anonymised = pl.col("anonymised").cast(pl.String).str.contains(r"(?i)^\s*(?:true|1)\s*$")
        fields = fields.with_columns(cause=pl.when(is_anonymised).then(pl.lit(ANONYMISED)))
    return fields


def _dimensions(keys: pl.Series) -> dict[str, pl.Series]:
    columns = [
        keys.list.get(index, null_on_oob=True) for index in range(len(next(iter(keys.drop_nulls()), [])))
    ]
    named, unnamed = {}, []
    for column in columns:
        name = next((name for name, form in DIMENSIONS.items() if column.str.contains(form).all()), None)
        if name is None:
            unnamed.append(column)
        else:
            named[name] = column
    queries = [column for column in unnamed if not _are_countries(column, is_alone=len(unnamed) == 1)]
    return named | {"query": queries[0]} if len(queries) == 1 else named


def _are_countries(column: pl.Series, is_alone: bool) -> bool:
    has_the_form = bool(column.str.contains(COUNTRY).all())
    return has_the_form and (not is_alone or bool(column.is_in(LARGE_COUNTRIES).any()))
