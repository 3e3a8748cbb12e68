"""NumPy arrays to and from PostgreSQL's binary array format, without a Python object for each number."""

import struct
from functools import cache

import numpy as np
import psycopg
from psycopg.adapt import Dumper

_HEADER = struct.Struct(">5i")  # dimensions, has NULLs, element type, length, lower bound
_BRACES = bytes.maketrans(b"[]", b"{}")
_FLOAT8 = psycopg.postgres.types["float8"]


@cache
def _elements(dtype: str) -> np.dtype:
    return np.dtype([("size", ">i4"), ("value", dtype)])


def from_array_send(data: bytes, dtype: str) -> np.ndarray:
    """The result of SQL's array_send() on a one-dimensional array without NULLs."""
    return np.frombuffer(data, _elements(dtype), offset=min(len(data), _HEADER.size))["value"].astype(dtype[1:])


class Float8ArrayDumper(Dumper):
    format = psycopg.pq.Format.BINARY
    oid = _FLOAT8.array_oid

    def dump(self, values: np.ndarray) -> bytes:
        elements = np.empty(len(values), _elements(">f8"))
        elements["size"], elements["value"] = 8, values
        return _HEADER.pack(1, 0, _FLOAT8.oid, len(values), 1) + elements.tobytes()


class ArrayLiteralDumper(Dumper):
    """For COPY. Many times faster than psycopg's adapter of lists."""

    def dump(self, values: np.ndarray) -> bytes:
        return str(values.tolist()).encode().translate(_BRACES)


def register(connection: psycopg.Connection) -> None:
    connection.adapters.register_dumper(np.ndarray, ArrayLiteralDumper)
    connection.adapters.register_dumper(np.ndarray, Float8ArrayDumper)
