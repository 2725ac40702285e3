"""Records as the documents of a search server, and listings as its queries.

A document holds the whole `record`, which is not indexed, and a copy of its `listed` fields, which are.
A large record is compressed.
"""

import hashlib
import re
from collections.abc import Sequence
from datetime import date
from typing import Any

import msgspec
import polars as pl
import zstandard

from conceptmine.search.server import Document, Json, Outcome
from streaming.store import ABSENT, Collection, Order, Where

# The servers allow 512 bytes in an id. Other keys are hashed, and the sign sets hashes apart.
MAX_ID_BYTES = 512
HASHED = "#"
# Lucene allows 32,766 bytes in a term, and a character may take four.
MAX_LISTED_CHARACTERS = 8_000
# A version is a primary term above a sequence number. Neither comes back after a delete.
SEQUENCE_BITS = 44
RANGES = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
# The servers' default limit on the values of a `terms` query.
MAX_TERMS = 65_536
# Lucene refuses a pattern of some hundreds of characters as too complex, so a text is sought in pieces.
PATTERN_CHARACTERS = 64
# A server refuses a write of more than about 2% of its heap. A query with a great many titles would be one.
MAX_PLAIN_BYTES = 500_000
PACKED = "_zstd"


class _Record(msgspec.Struct):
    packed: bytes = msgspec.field(name=PACKED, default=b"")


class _Source(msgspec.Struct):
    record: _Record


def mapping(collection: Collection) -> Json:
    listed = {name: {"type": _field_type(collection.schema[name])} for name in ["key", *collection.listed]}
    return {
        "dynamic": "strict",
        "properties": {"listed": {"properties": listed}, "record": {"type": "object", "enabled": False}},
    }


def document_ids(keys: pl.Series) -> pl.Series:
    unfit = (~keys.str.len_bytes().is_between(1, MAX_ID_BYTES) | keys.str.starts_with(HASHED)).arg_true()
    if unfit.is_empty():
        return keys
    hashes = [HASHED + hashlib.sha256(key.encode()).hexdigest() for key in keys.gather(unfit)]
    return keys.clone().scatter(unfit, hashes)


def put_actions(collection: Collection, records: pl.DataFrame) -> list[bytes]:
    ids = pl.lit(document_ids(records["key"]))
    create = pl.struct(create=pl.struct(_id=ids)).struct.json_encode()
    action = pl.when(pl.col("version") == ABSENT).then(create).otherwise(_if_unchanged("index", ids))
    # Scans page by key, so keys that are cut short must still differ.
    is_long = pl.col("key").str.len_chars() > MAX_LISTED_CHARACTERS
    key = pl.concat_str(_indexed("key", pl.String()), pl.when(is_long).then(ids), ignore_nulls=True)
    listed = pl.struct(
        key.alias("key"), *(_indexed(name, collection.fields[name]) for name in collection.listed)
    )
    record = _packed(records.select(pl.struct("key", *collection.fields).struct.json_encode()).to_series())
    parts = (
        pl.lit('{"listed":'),
        listed.struct.json_encode(),
        pl.lit(',"record":'),
        pl.lit(record),
        pl.lit("}"),
    )
    return _lines(records, action, pl.concat_str(parts))


def delete_actions(records: pl.DataFrame) -> list[bytes]:
    return _lines(records, _if_unchanged("delete", pl.lit(document_ids(records["key"]))))


def version_of(written: Document | Outcome) -> int:
    return ((written.primary_term - 1) << SEQUENCE_BITS | written.seq_no) + 1


def as_records(collection: Collection, documents: Sequence[Document]) -> pl.DataFrame:
    if not documents:
        return collection.empty()
    record = pl.Struct({"key": pl.String(), **collection.fields})
    sources = pl.Series([bytes(document.source) for document in documents]).cast(pl.String)
    if not (packed := sources.str.contains(f'"{PACKED}"', literal=True).arg_true()).is_empty():
        sources.scatter(packed, [_unpacked(documents[place]).decode() for place in packed])
    # For nested values this is several times as fast as `read_ndjson`.
    records = sources.str.json_decode(pl.Struct({"record": record})).struct.unnest().unnest("record")
    versions = pl.Series("version", [version_of(document) for document in documents], pl.Int64)
    return records.with_columns(versions).select(collection.schema.names())


def query(collection: Collection, where: Sequence[Where]) -> Json:
    return {"bool": {"filter": [_condition(collection, condition) for condition in where]}}


def listing(collection: Collection, where: Sequence[Where], order: Order) -> Json:
    direction = "desc" if order.descending else "asc"
    sort: list[Any] = [{_field(collection, order.field): {"order": direction, "missing": "_last"}}]
    if order.field != "key":
        sort.append(_field(collection, "key"))
    return {"query": query(collection, where), "sort": sort, "seq_no_primary_term": True}


def _packed(records: pl.Series) -> pl.Series:
    large = (records.str.len_bytes() > MAX_PLAIN_BYTES).arg_true()
    if large.is_empty():
        return records
    packed = ({PACKED: zstandard.compress(record.encode())} for record in records.gather(large))
    return records.scatter(large, [msgspec.json.encode(each).decode() for each in packed])


def _unpacked(document: Document) -> bytes:
    record = msgspec.json.decode(document.source, type=_Source).record
    return b'{"record":%b}' % zstandard.decompress(record.packed) if record.packed else bytes(document.source)


def _field_type(dtype: pl.DataType) -> str:
    # Booleans too are numbers, since a search cannot go on after a missing boolean.
    return "keyword" if dtype == pl.String else "double" if dtype.is_float() else "long"


def _indexed(name: str, dtype: pl.DataType) -> pl.Expr:
    if dtype == pl.String:
        return pl.col(name).str.head(MAX_LISTED_CHARACTERS)
    return pl.col(name) if dtype.is_float() else pl.col(name).cast(pl.Int64)


def _indexed_value(value: object) -> object:
    if isinstance(value, date):
        return (value - date(1970, 1, 1)).days
    return int(value) if isinstance(value, bool) else value


def _if_unchanged(action: str, ids: pl.Expr) -> pl.Expr:
    number = pl.col("version") - 1
    target = pl.struct(
        _id=ids, if_seq_no=number % 2**SEQUENCE_BITS, if_primary_term=number // 2**SEQUENCE_BITS + 1
    )
    return pl.struct(target.alias(action)).struct.json_encode()


def _lines(records: pl.DataFrame, *lines: pl.Expr) -> list[bytes]:
    text = pl.concat_str(*lines, pl.lit(""), separator="\n")
    return records.select(text.cast(pl.Binary)).to_series().to_list()


def _field(collection: Collection, name: str) -> str:
    if name != "key" and name not in collection.listed:
        raise ValueError(f"{collection.name} cannot be listed by {name!r}")
    return f"listed.{name}"


def _containing(field: str, text: str) -> Json:
    starts = range(0, len(text) or 1, PATTERN_CHARACTERS)
    pieces = [re.sub(r"[\\*?]", r"\\\g<0>", text[start : start + PATTERN_CHARACTERS]) for start in starts]
    return {"bool": {"filter": [{"wildcard": {field: {"value": f"*{piece}*"}}} for piece in pieces]}}


def _condition(collection: Collection, condition: Where) -> Json:
    field, value = _field(collection, condition.field), condition.value
    if condition.test == "in":
        assert isinstance(value, Sequence)
        values = [_indexed_value(each) for each in value]
        parts = [values[start : start + MAX_TERMS] for start in range(0, len(values) or 1, MAX_TERMS)]
        return {"bool": {"should": [{"terms": {field: part}} for part in parts]}}
    if condition.test == "contains":
        return _containing(field, str(value))
    if condition.test == "==":
        return {"term": {field: _indexed_value(value)}}
    return {"range": {field: {RANGES[condition.test]: _indexed_value(value)}}}
