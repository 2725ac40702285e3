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


def _encode(value: pl.Series | np.ndarray[Any, Any]) -> list[str] | bytes | dict[str, bytes]:
    if isinstance(value, pl.Series):
        return value.to_list()
    if value.dtype == np.int64 and value.min(initial=0) >= 0:
        # Most of its bytes would be zeros, which take as long to unpack as any.
        return {"narrowed": _as_bytes(value.astype(np.min_scalar_type(value.max(initial=0))))}
    return _as_bytes(value)


def _as_bytes(array: np.ndarray[Any, Any]) -> bytes:
    content = io.BytesIO()
    np.save(content, array, allow_pickle=False)
    return content.getvalue()


def _decode(kind: type, stored: Any) -> Any:
    if kind is pl.Series:
        return pl.Series(stored, dtype=pl.String)
    if isinstance(stored, dict):
        return _decode(kind, stored["narrowed"]).astype(np.int64)
    return np.load(io.BytesIO(stored), allow_pickle=False)
