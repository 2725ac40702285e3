"""Models as bytes: dataclasses of plain values and arrays, with no pickle."""

import io
from typing import Any, TypeVar

import msgspec
import numpy as np
import polars as pl
import zstandard

Model = TypeVar("Model")


def pack(model: object) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(model, enc_hook=_encode))


def unpack(stored: bytes, kind: type[Model]) -> Model:
    return msgspec.msgpack.decode(zstandard.decompress(stored), type=kind, dec_hook=_decode)


def _encode(value: pl.Series | np.ndarray[Any, Any]) -> list[str] | bytes:
    if isinstance(value, pl.Series):
        return value.to_list()
    content = io.BytesIO()
    np.save(content, value, allow_pickle=False)
    return content.getvalue()


def _decode(kind: type, stored: Any) -> object:
    if kind is pl.Series:
        return pl.Series(stored, dtype=pl.String)
    return np.load(io.BytesIO(stored), allow_pickle=False)
