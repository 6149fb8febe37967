"""What a task does, without a Spark to wait for."""

import json
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

import pyarrow as pa
import pytest

from ogham_spark._read import batches_of, schema_of
from ogham_spark._segtool import Segtool, SegtoolError, file_of
from ogham_spark._write import _joined

SPEC = {
    "dataSource": "t",
    "timestampSpec": {},
    "dimensionsSpec": {"dimensions": [{"name": "n", "type": "long"}]},
}


def ingest(path: Path, lines: Iterator[bytes]) -> None:
    with file_of(json.dumps(SPEC)) as spec:
        Segtool("segtool", str(path)).run("ingest", f"--spec={spec}", "-", stdin=lines)


def test_a_bad_row_is_named_though_the_pipe_breaks(tmp_path: Path) -> None:
    with pytest.raises(SegtoolError, match='field "n": "x" is not'):
        ingest(tmp_path, repeat(b'{"timestamp": 1, "n": "x"}\n' * 1000))


def test_input_that_fails_is_not_taken_for_whole(tmp_path: Path) -> None:
    def lines() -> Iterator[bytes]:
        yield b'{"timestamp": 1, "n": 1}\n' * 10_000
        raise OSError("midway")

    with pytest.raises(OSError, match="midway"):
        ingest(tmp_path, lines())
    assert not list(tmp_path.glob("*.seg"))


def test_a_slice_of_a_batch_gives_only_its_lines() -> None:
    assert (
        bytes(_joined(pa.array(["a\n", "é\n", "c\n", "d\n"])[1:3])) == "é\nc\n".encode()
    )


def test_a_list_is_never_read_as_one_string() -> None:
    schema = schema_of([{"name": "tags", "type": {"kind": "string"}}], lists=[])
    with pytest.raises(ValueError, match=r"lists=\['tags'\]"):
        list(batches_of([b'[{"events":[["x"],[["x","y"]]]}]\n'], schema))
