"""The driver's side: it starts jobs, hands out their tasks, and commits or merges."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal, Self

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StringType

from ._read import batches_of, schema_of
from ._segtool import Segtool, SegtoolError, file_of
from ._write import Ingestion

Mode = Literal["error", "append", "replace"]
_MODE_FLAGS = {"error": [], "append": ["--append"], "replace": ["--replace"]}
_ALL_TIME = "-146136543-09-08T08:23:32.096Z/146140482-04-24T15:36:27.903Z"


@dataclass(frozen=True)
class Report:
    """What a commit did. `repeated` means that it had been made before."""

    events: int
    skipped: int
    rows: int
    segments: int
    bytes: int
    replaced: int
    repeated: bool


@dataclass(frozen=True)
class Staged:
    """Segments that are written, and that no query sees yet."""

    job: str
    receipts: Sequence[bytes] = field(repr=False)


class Store:
    """A store on a filesystem that the driver and every executor share.

    Use it in a `with` block, or close it. `lifetime` bounds each write, query and
    DataFrame, and so how long a driver that dies keeps disk space.
    """

    def __init__(
        self,
        spark: SparkSession,
        path: str | os.PathLike[str],
        *,
        segtool: str | os.PathLike[str] = "segtool",
        lifetime: timedelta = timedelta(days=1),
    ) -> None:
        if "://" in os.fspath(path):
            raise ValueError(f"{path} is a URL, but a store is a mounted directory")
        self._spark = spark
        self._segtool = Segtool(os.fspath(segtool), os.path.abspath(path))
        self._lifetime = f"--lifetime={lifetime.total_seconds():f}s"
        self._jobs: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Discards what is staged, and lets go of what DataFrames read."""
        for job in list(self._jobs):
            self._end(job)

    def write(
        self,
        frame: DataFrame,
        data_schema: Mapping[str, Any],
        *,
        mode: Mode = "error",
        intervals: Sequence[str] = (),
        allow_repeats: bool = False,
    ) -> Report:
        """Ingests every row by Druid's `dataSchema`, as one commit.

        `mode` says what to do with partitions that hold rows. `intervals` leaves out
        the events of any other time, and "replace" then replaces all of that time.
        """
        staged = self.stage(
            frame,
            data_schema,
            mode=mode,
            intervals=intervals,
            allow_repeats=allow_repeats,
        )
        try:
            return self.commit(staged)
        finally:
            self._end(staged.job)

    def stage(
        self,
        frame: DataFrame,
        data_schema: Mapping[str, Any],
        *,
        mode: Mode = "error",
        intervals: Sequence[str] = (),
        allow_repeats: bool = False,
    ) -> Staged:
        """The first half of `write`, for work too long to lose to a refused commit."""
        if mode not in _MODE_FLAGS:
            raise ValueError(f"mode is one of {list(_MODE_FLAGS)}, not {mode!r}")
        flags = [*_MODE_FLAGS[mode], *(f"--interval={i}" for i in _list(intervals))]
        if allow_repeats:
            flags.append("--allow-repeats")
        io_config = {"type": "index_parallel", "inputFormat": {"type": "json"}}
        spec = json.dumps({"dataSchema": dict(data_schema), "ioConfig": io_config})
        job = self._segtool.run("job start", self._lifetime).decode().strip()
        self._jobs.add(job)
        try:
            ingestion = Ingestion(self._segtool, spec, [f"--job={job}", *flags])
            return Staged(job, ingestion.receipts(frame))
        except BaseException:
            self._end(job)
            raise

    def commit(self, staged: Staged) -> Report:
        """The second half. It may be repeated, and never adds the rows twice."""
        report = self._segtool.run("job commit", "-", stdin=staged.receipts)
        self._end(staged.job)
        return Report(**json.loads(report))

    def sql(self, statement: str, *, tasks: int | None = None) -> list[dict[str, Any]]:
        """Answers a SELECT across the executors, as Druid's array of objects."""
        return self._answer(self._plan("--sql-file=-", statement, tasks))

    def native(
        self, query: Mapping[str, Any], *, tasks: int | None = None
    ) -> list[Any]:
        """Answers a native query across the executors, in Druid's shape."""
        return self._answer(self._plan("--query=-", json.dumps(dict(query)), tasks))

    def read(
        self,
        table: str,
        *,
        intervals: Sequence[str] = (_ALL_TIME,),
        columns: Sequence[str] = (),
        lists: Sequence[str] = (),
        tasks: int | None = None,
    ) -> DataFrame:
        """Returns the stored rows as they are now, which last until `close`.

        Only the segments in `intervals` are opened. A sketch is its portable bytes.
        `lists` names the dimensions that hold several values, to be read as arrays.
        """
        scan = {
            "queryType": "scan",
            "dataSource": table,
            "intervals": _list(intervals),
            "columns": _list(columns),
            "resultFormat": "compactedList",
            "batchSize": 1024,
        }
        plan = self._plan("--query=-", json.dumps(scan), tasks)
        if not plan["table"]:
            raise ValueError(f"the store has no table {table!r}")
        segtool, schema = self._segtool, schema_of(plan["columns"], _list(lists))

        def read(shares: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for share in _plans_in(shares):
                lines = segtool.lines("job read", ["-", "0"], [share])
                yield from batches_of(lines, schema)

        return self._shares(plan).mapInArrow(read, schema)

    def _plan(self, flag: str, text: str, tasks: int | None) -> dict[str, Any]:
        if tasks is None:
            tasks = self._spark.sparkContext.defaultParallelism
        args = [flag, f"--tasks={tasks}", self._lifetime]
        printed = self._segtool.run("job plan", *args, stdin=[text.encode()])
        plan: dict[str, Any] = json.loads(printed)
        self._jobs.add(plan["job"])
        return plan

    def _shares(self, plan: Mapping[str, Any]) -> DataFrame:
        """Returns a partition for each task, with a plan of that task alone."""
        shares = [json.dumps({**plan, "tasks": [task]}) for task in plan["tasks"]]
        rows = self._spark.sparkContext.parallelize(shares, max(1, len(shares)))
        return self._spark.createDataFrame(rows, StringType())

    def _answer(self, plan: Mapping[str, Any]) -> list[Any]:
        segtool = self._segtool

        def scan(shares: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for share in _plans_in(shares):
                partial = segtool.run("job scan", "-", "0", stdin=[share])
                yield pa.record_batch({"partial": [partial]})

        try:
            partials = []
            if plan["tasks"]:
                scanned = self._shares(plan).mapInArrow(scan, "partial binary")
                partials = [row.partial for row in scanned.collect()]
            with file_of(json.dumps(plan)) as path:
                args = [path, "-"] if partials else [path]
                return list(json.loads(segtool.run("job merge", *args, stdin=partials)))
        finally:
            self._end(plan["job"])

    def _end(self, job: str) -> None:
        if job in self._jobs:
            self._jobs.remove(job)
            # A job that is not ended expires, and this must not hide the work's outcome.
            with suppress(SegtoolError):
                self._segtool.run("job end", job)


def _plans_in(shares: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    return (plan.encode() for batch in shares for plan in batch.column(0).to_pylist())


def _list(texts: Sequence[str]) -> list[str]:
    """A lone string is a sequence too, but never meant as one."""
    return [texts] if isinstance(texts, str) else list(texts)
