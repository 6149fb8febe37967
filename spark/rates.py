"""Measures the rates in docs/scaling.md, on Linux: python spark/rates.py

The events and the table are those of the benchmark's `fine`. It counts the CPU time of
the JVM, Python and segtool together.
"""

import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from pyspark.sql import SparkSession

from ogham_spark import Store

EVENTS = 10_000_000
FINE = {
    "dataSource": "fine",
    "timestampSpec": {"column": "time", "format": "millis"},
    "dimensionsSpec": {"dimensions": ["show", "country", "device"]},
    "metricsSpec": [
        {"type": "count", "name": "events"},
        {"type": "longSum", "name": "seconds", "fieldName": "seconds"},
        {"type": "thetaSketch", "name": "theta", "fieldName": "uid"},
        {"type": "HLLSketchBuild", "name": "hll", "fieldName": "uid"},
    ],
    "granularitySpec": {"segmentGranularity": "week", "queryGranularity": "day"},
}
COLUMNS = [
    f"1767225600000 + id * 90 * 86400000 DIV {EVENTS} AS time",
    f"concat('u', floor(pow(rand(1), 3) * {EVENTS // 5})) AS uid",
    "concat('s', floor(pow(rand(20), 4) * 1000)) AS show",
    "concat('c', floor(pow(rand(30), 3) * 50)) AS country",
    "concat('d', floor(rand(40) * 4)) AS device",
    "1 + floor(pow(rand(50), 2) * 3600) AS seconds",
]
UNIQUES = "APPROX_COUNT_DISTINCT_DS_THETA(theta)"
QUERIES = [
    f"SELECT {UNIQUES} FROM fine",
    f"SELECT show, {UNIQUES} FROM fine GROUP BY 1",
]
T = TypeVar("T")


def cpu_seconds(pid: str = "self") -> float:
    """Returns the time of a process and all its descendants, living or not."""
    process = Path("/proc", pid)
    ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:15]
    children = " ".join(file.read_text() for file in process.glob("task/*/children"))
    own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children.split()))


def timed(what: str, work: Callable[[], T]) -> T:
    before = cpu_seconds()
    result = work()
    print(f"{what}: {cpu_seconds() - before:.1f} CPU seconds", flush=True)
    return result


def alone(path: str, statement: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(["segtool", "sql", path, statement], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.Builder().master("local[2]")
    builder.config("spark.ui.showConsoleProgress", "false")
    spark = builder.config("spark.ui.enabled", "false").getOrCreate()
    events = spark.range(0, EVENTS, numPartitions=2).selectExpr(*COLUMNS)
    with tempfile.TemporaryDirectory() as path, Store(spark, path) as store:
        store.write(events.limit(100_000), {**FINE, "dataSource": "warm"})
        store.sql(f"SELECT {UNIQUES} FROM warm")
        print(timed("write", lambda: store.write(events, FINE)))
        for statement in QUERIES:
            timed(statement, partial(store.sql, statement))
            print(f"  without Spark: {alone(path, statement):.2f} CPU seconds")
        weeks = store.read("fine", intervals="2026-01-05/P2W")
        print(timed("read two weeks", weeks.count), "rows")
    spark.stop()


if __name__ == "__main__":
    main()
