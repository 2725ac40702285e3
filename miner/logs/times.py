"""Times as logs, spreadsheets and people write them. One without a zone is taken as UTC."""

from datetime import UTC, datetime

import polars as pl

from miner.logs.options import DateOrder

TIME = pl.Datetime("us", "UTC")

# Spreadsheets count days from here. The range is 1954 to 2119.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = (20_000, 80_000)
# Epoch seconds from 1973 to 2286. The same range in smaller units does not overlap it.
_EPOCH_SECONDS = (1e8, 1e10)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ZONES = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "est": -5,
    "edt": -4,
    "pst": -8,
    "pdt": -7,
    "cet": 1,
    "cest": 2,
    "jst": 9,
}

_CLOCK = (
    r"(?:(?P<half>上午|下午) ?)?(?P<hour>\d\d?)[:时](?P<minute>\d\d?)分?(?::?(?P<second>\d\d?)秒?)?"
    r"(?:[.,](?P<fraction>\d{1,6})\d*)? ?(?P<latin_half>[ap])?(?:\.?m\.?)?"
    rf" ?(?P<zone>{'|'.join(_ZONES)})? ?(?:(?P<zone_hours>[+-]\d\d?):?(?P<zone_minutes>\d\d)?)?"
)
_AND_CLOCK = rf"(?:(?:t|:|,? (?:at |@ |- )?|) *{_CLOCK})?$"
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_YEAR_FIRST = r"^(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?"
_YEAR_LAST = rf"^(?P<day>\d\d?)(?P<between>[-/.]) ?(?P<month>\d\d?)[-/.] ?{_YEAR}"
_NAMED_MONTH = r"(?P<month>[a-z]{3})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_FORMS = [
    _YEAR_FIRST + _AND_CLOCK,
    _YEAR_LAST + _AND_CLOCK,
    rf"{_WEEKDAY}{_DAY}[-/ ]{_NAMED_MONTH}[-/, ]+{_YEAR}{_AND_CLOCK}",
    rf"{_WEEKDAY}{_NAMED_MONTH} +{_DAY},? {_YEAR}{_AND_CLOCK}",
    rf"{_WEEKDAY}{_NAMED_MONTH} +{_DAY} {_CLOCK} ?(?P<year>\d{{4}})$",
    r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"
    r"(?:[t ]?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)?z?)?$",
]
_PARTS = "year month day between half hour minute second fraction latin_half zone zone_hours zone_minutes"
# These say nothing of the day, which is all that windows need.
_UNDATED = rf"^(?:{_CLOCK}|null|none|nat|nan|n/a|0|-|\\n|)$"


def parse_times(texts: pl.Series, order: DateOrder | None) -> pl.DataFrame:
    """For each text its `value`, whether it `is_bad`, and whether it `is_ambiguous` for want of `order`."""
    false = pl.repeat(False, len(texts), eager=True)
    iso = texts.str.to_datetime("%+", time_unit="us", time_zone="UTC", strict=False, cache=False)
    times = pl.DataFrame({"value": iso, "is_bad": false, "is_ambiguous": false})
    others = (iso.is_null() & texts.is_not_null()).arg_true()
    if others.is_empty():
        return times
    spelled = _parse_spellings(_folded(texts.gather(others)), order)
    return pl.DataFrame([column.scatter(others, spelled[column.name]) for column in times.clone()])


def orders_shown(texts: pl.Series) -> set[DateOrder]:
    """The orders that dates such as 31/01/2026 prove."""
    parts = _folded(texts).str.extract_groups(_YEAR_LAST).struct.unnest()
    shown: set[DateOrder] = set()
    if (parts["day"].cast(pl.Int32).is_between(13, 31)).any():
        shown.add("day-first")
    if (parts["month"].cast(pl.Int32).is_between(13, 31)).any():
        shown.add("month-first")
    return shown


def _folded(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKC").str.strip_chars().str.to_lowercase()


def _parse_spellings(texts: pl.Series, order: DateOrder | None) -> pl.DataFrame:
    rest = texts.to_frame("text").with_row_index()
    found = []
    for form in _FORMS:
        fits = rest["text"].str.contains(form)
        if fits.any():
            parts = rest.filter(fits).select("index", pl.col("text").str.extract_groups(form)).unnest("text")
            found.append(_assemble(parts, order))
            rest = rest.filter(~fits)
    found.append(rest.select("index", value=_from_number(pl.col("text")), is_ambiguous=False))
    times = pl.concat(found).sort("index")
    return times.with_columns(is_bad=pl.col("value").is_null() & ~texts.str.contains(_UNDATED))


def _from_number(text: pl.Expr) -> pl.Expr:
    number = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    since_1970 = _SPREADSHEET_EPOCH.timestamp()
    seconds = [pl.when(number.is_between(*_SPREADSHEET_DAYS)).then((number * 86_400).round() + since_1970)]
    for per_second in (1, 1e3, 1e6, 1e9):
        seconds.append(pl.when((number / per_second).is_between(*_EPOCH_SECONDS)).then(number / per_second))
    return (pl.coalesce(seconds) * 1e6).round().cast(pl.Int64).cast(TIME)


def _assemble(parts: pl.DataFrame, order: DateOrder | None) -> pl.DataFrame:
    absent = [name for name in _PARTS.split() if name not in parts.columns]
    parts = parts.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64, strict=False).fill_null(0)

    named = pl.col("month").replace_strict(_MONTHS, range(1, 13), default=None, return_dtype=pl.Int64)
    first, second = number("day"), pl.coalesce(named, number("month"))
    has_order = pl.col("between").is_not_null()
    is_swapped = has_order & ((second > 12) if order is None else pl.lit(order == "month-first"))
    # No country writes the month first with dots.
    is_open = has_order & (pl.col("between") != ".") & (first <= 12) & (second <= 12) & (first != second)
    year = number("year") + pl.when(pl.col("year").str.len_bytes() == 2).then(2000).otherwise(0)
    month = pl.when(is_swapped).then(first).otherwise(second)
    day = pl.when(is_swapped).then(second).otherwise(first)
    date = pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)

    half = pl.coalesce("half", "latin_half")
    afternoon = half.is_in(["p", "下午"]).cast(pl.Int64) * 12
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + afternoon)
    sign = pl.when(pl.col("zone_hours").str.starts_with("-")).then(-1).otherwise(1)
    zone_hours = number("zone_hours") + pl.col("zone").replace_strict(
        _ZONES, default=0, return_dtype=pl.Int64
    )
    clock = pl.duration(
        hours=hour - zone_hours,
        minutes=number("minute") - sign * number("zone_minutes"),
        seconds=number("second"),
        microseconds=pl.col("fraction").str.pad_end(6, "0").cast(pl.Int64).fill_null(0),
    )
    is_clock = (hour <= 24) & (number("minute") < 60) & (number("second") <= 60)
    value = pl.when(is_clock).then(date.cast(TIME) + clock)
    return parts.select("index", value=value, is_ambiguous=is_open & (order is None))
