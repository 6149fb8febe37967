"""The tasks of a write.

Rows travel as JSON lines. The JVM spells them, and Python only passes whole buffers
on to a pipe, so no row is a Python object and no partition is copied to a disk.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ._segtool import Segtool, file_of

# A field that is left out of a whole partition would count as missing, and not as null.
_JSON_OPTIONS = {"ignoreNullFields": "false", "timeZone": "UTC"}


@dataclass(frozen=True)
class Ingestion:
    segtool: Segtool
    spec: str
    flags: Sequence[str]

    def receipts(self, frame: DataFrame) -> list[bytes]:
        """Returns one receipt for each partition, however many attempts Spark makes."""
        # Ingesting nothing finds a fault in the spec before any task starts, and gives
        # an empty DataFrame something to commit.
        first = self._ingest([])
        line = F.concat(F.to_json(F.struct("*"), _JSON_OPTIONS), F.lit("\n"))
        tasks = frame.select(line.alias("line")).mapInArrow(
            self._task, "receipt binary"
        )
        return [first, *(bytes(row.receipt) for row in tasks.collect())]

    def _task(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        assert task
        # The store refuses the same bytes twice, but two partitions may rightly be equal.
        indent = b" " * (1 + task.partitionId())
        lines = (_joined(batch.column(0)) for batch in batches if batch.num_rows)
        receipt = self._ingest(chain([indent], lines))
        yield pa.record_batch({"receipt": [receipt]})

    def _ingest(self, lines: Iterable[bytes | memoryview]) -> bytes:
        with file_of(self.spec) as spec:
            args = [f"--spec={spec}", *self.flags, "-"]
            return self.segtool.run("ingest", *args, stdin=lines)


def _joined(strings: pa.Array) -> memoryview:
    """Returns the strings end to end, which is how Arrow holds them."""
    strings = strings.cast(pa.large_binary())
    _, ends, data = strings.buffers()
    offsets = memoryview(ends).cast("B").cast("q")[strings.offset :]
    return memoryview(data)[offsets[0] : offsets[len(strings)]]
