"""Turns the answer to a native scan query into Arrow's batches."""

import json
from base64 import b64decode
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import types as T

_TYPES: dict[str, T.DataType] = {
    "time": T.TimestampType(),
    "long": T.LongType(),
    "float": T.FloatType(),
    "double": T.DoubleType(),
    "string": T.StringType(),
    "sketch": T.BinaryType(),
}
_LIST = T.ArrayType(T.StringType())


def schema_of(columns: Sequence[Any], lists: Collection[str]) -> T.StructType:
    """Returns the schema for the columns of a plan."""
    kinds = {column["name"]: column["type"]["kind"] for column in columns}
    if missing := [name for name, kind in kinds.items() if kind == "null"]:
        raise ValueError(f"the table has no column {missing[0]!r}")
    if others := [name for name in lists if kinds.get(name) != "string"]:
        raise ValueError(f"lists names {others[0]!r}, which is no string column read")
    return T.StructType(
        [
            T.StructField(name, _LIST if name in lists else _TYPES[kind])
            for name, kind in kinds.items()
        ]
    )


def batches_of(
    lines: Iterable[bytes], schema: T.StructType
) -> Iterator[pa.RecordBatch]:
    """Reads an array that has an item to a line."""
    for line in lines:
        if not line.endswith(b"\n"):
            continue  # segtool failed midway, and the next step raises its error
        if item := line.strip(b"[],\n"):
            columns = zip(*json.loads(item)["events"], strict=True)
            arrays = [_array(*pair) for pair in zip(schema, columns, strict=True)]
            yield pa.record_batch(arrays, names=schema.names)


def _array(field: T.StructField, cells: Sequence[Any]) -> pa.Array:
    match field.dataType:
        case T.TimestampType():
            millis = pa.array(cells, pa.timestamp("ms", "UTC"))
            return millis.cast(pa.timestamp("us", "UTC"))
        case T.LongType():
            return pa.array(cells, pa.int64())
        case T.FloatType() | T.DoubleType():
            # NaN and the infinities come as strings.
            reals = [cell if cell is None else float(cell) for cell in cells]
            is_float = field.dataType == T.FloatType()
            return pa.array(reals, pa.float32() if is_float else pa.float64())
        case T.BinaryType():
            return pa.array([b64decode(cell) for cell in cells], pa.binary())
        case T.ArrayType():
            lists = [[cell] if isinstance(cell, str) else cell for cell in cells]
            return pa.array(lists, pa.list_(pa.string()))
    if list in map(type, cells):
        raise ValueError(
            f"a row has several values of {field.name!r}: "
            f"read it with lists=[{field.name!r}]"
        )
    return pa.array(cells, pa.string())
