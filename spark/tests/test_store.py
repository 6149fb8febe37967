"""Needs segtool on the PATH. A Spark job costs seconds, so each test checks a lot."""

import json
import math
import os
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from ogham_spark import SegtoolError, Store

EVENTS = 30_000
MARCH = 1_709_251_200
VIEWS = {
    "dataSource": "views",
    "timestampSpec": {"column": "at", "format": "iso"},
    "dimensionsSpec": {"dimensions": ["show"]},
    "metricsSpec": [
        {"type": "count", "name": "events"},
        {"type": "longSum", "name": "ids", "fieldName": "id"},
        {"type": "thetaSketch", "name": "theta", "fieldName": "uid"},
        {"type": "HLLSketchBuild", "name": "hll", "fieldName": "name"}
        | {"stringEncoding": "utf8"},
    ],
    "granularitySpec": {"segmentGranularity": "day", "queryGranularity": "day"},
}


def events(spark: SparkSession) -> DataFrame:
    """Three days and two shows, with 3,001 numbers and 101 names for ids."""
    return spark.range(0, EVENTS, numPartitions=2).selectExpr(
        "id",
        f"timestamp_seconds({MARCH} + id % 3 * 86400 + id) AS at",
        "IF(id % 2 = 0, 'Tides', 'Émbers') AS show",
        "id % 3001 AS uid",
        "concat('ü', id % 101) AS name",
    )


def segtool(*args: str | Path, stdin: str = "") -> str:
    return subprocess.run(
        ["segtool", *args], input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def alone(path: Path, statement: str) -> Any:
    return json.loads(segtool("sql", path, statement, "--format=json"))


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "a store; $(with 'shell' in it)"


@pytest.fixture
def store(spark: SparkSession, path: Path) -> Iterator[Store]:
    with Store(spark, path) as store:
        yield store
    assert segtool("job", "list", path) == ""


@pytest.fixture(scope="module")
def views(spark: SparkSession, tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("views")
    with Store(spark, path) as store:
        assert store.write(events(spark), VIEWS).events == EVENTS
    return path


def test_a_retried_task_adds_its_rows_once(
    spark: SparkSession, path: Path, tmp_path: Path
) -> None:
    # The first task to run has its segments written and synced, and then dies.
    unlucky = tmp_path / "unlucky"
    unlucky.write_text(f"""#!/bin/sh
        segtool "$@" || exit
        if [ $PPID != {os.getpid()} ] && mkdir "$0.died"; then kill -9 $PPID; fi""")
    unlucky.chmod(0o755)
    with Store(spark, path, segtool=unlucky) as store:
        staged = store.stage(events(spark), VIEWS)
        assert (tmp_path / "unlucky.died").exists()
        written = list(path.glob("*.job/*.tmp"))
        report = store.commit(staged)
        assert (len(written), report.segments) == (9, 6)
        assert store.commit(staged).repeated
    totals = alone(path, "SELECT SUM(events) n, SUM(ids) ids FROM views")
    assert totals == [{"n": EVENTS, "ids": sum(range(EVENTS))}]
    assert len(list(path.glob("*.seg"))) == 6
    assert not list(path.rglob("*.tmp"))


def test_a_task_that_fails_midway_commits_nothing(
    spark: SparkSession, views: Path
) -> None:
    failing = events(spark).where(f"assert_true(id < {EVENTS - 9}, 'midway') IS NULL")
    with Store(spark, views) as store:
        with pytest.raises(Exception, match="midway"):
            store.write(failing, VIEWS, mode="replace")
        with pytest.raises(SegtoolError, match='did you mean "metricsSpec"'):
            store.write(failing, {**VIEWS, "metricSpec": []})
        with pytest.raises(SegtoolError, match="no events in the intervals"):
            store.write(failing.limit(0), VIEWS, mode="replace", intervals="2024/2025")
        with pytest.raises(SegtoolError, match="already holds rows"):
            store.write(events(spark), VIEWS)
    assert alone(views, "SELECT SUM(events) n FROM views") == [{"n": EVENTS}]


def test_queries_equal_one_machines(spark: SparkSession, views: Path) -> None:
    statement = """
        SELECT show, SUM(events) n, APPROX_COUNT_DISTINCT_DS_THETA(theta) uids,
            DS_THETA(theta, 256) sampled, DS_HLL(hll) names
        FROM views WHERE __time < CURRENT_TIMESTAMP GROUP BY 1"""
    query = {
        "queryType": "timeseries",
        "dataSource": "views",
        "intervals": "2024-03-02/P2D",
        "granularity": "day",
        "aggregations": [{"type": "longSum", "name": "n", "fieldName": "events"}],
    }
    with Store(spark, views) as store:
        rows = store.sql(statement, tasks=3)
        assert rows == alone(views, statement)
        assert [(row["n"], row["uids"]) for row in rows] == [(15_000, 3001)] * 2
        days = store.native(query)
        assert days == json.loads(segtool("query", views, "-", stdin=json.dumps(query)))
        assert [day["result"]["n"] for day in days] == [10_000] * 2
        tables = "SELECT TABLE_NAME t FROM INFORMATION_SCHEMA.TABLES"
        assert {"t": "views"} in store.sql(tables)
        with pytest.raises(SegtoolError, match='did you mean "show"'):
            store.sql("SELECT shoe FROM views")
        assert segtool("job", "list", views) == ""


def test_sketches_go_both_ways(
    spark: SparkSession, views: Path, store: Store, path: Path
) -> None:
    # Spark's sketches have the same ids and as many again. If an id hashed differently
    # on the two sides, a union would count it twice.
    theirs = spark.range(0, 6002, numPartitions=2).select(
        F.theta_sketch_agg("id", 14).alias("theta"),
        F.hll_sketch_agg(F.expr("concat('ü', id % 202)"), 12).alias("hll"),
    )
    with Store(spark, views) as source:
        ours = source.read("views", columns=["theta", "hll"])
        both = ours.union(theirs).select(
            F.lit(MARCH * 1000).alias("timestamp"),
            F.theta_union_agg("theta", 14).alias("theta"),
            F.hll_union_agg("hll").alias("hll"),
        )
        counted = both.withColumns(
            {"t": F.theta_sketch_estimate("theta"), "h": F.hll_sketch_estimate("hll")}
        )
        metrics = [
            {"type": "thetaSketch", "name": "theta", "fieldName": "theta"}
            | {"isInputThetaSketch": True},
            {"type": "HLLSketchMerge", "name": "hll", "fieldName": "hll"},
            *({"type": "longSum", "name": name, "fieldName": name} for name in "th"),
        ]
        schema = {"dataSource": "both", "timestampSpec": {}, "metricsSpec": metrics}
        store.write(counted, schema)
    statement = """SELECT SUM(t) spark_theta, SUM(h) spark_hll,
        APPROX_COUNT_DISTINCT_DS_THETA(theta) theta, APPROX_COUNT_DISTINCT_DS_HLL(hll) hll
        FROM "both" """
    expected = {"spark_theta": 6002, "spark_hll": 202, "theta": 6002, "hll": 202}
    assert alone(path, statement) == [expected]


def test_values_come_back_as_they_went(
    spark: SparkSession, store: Store, path: Path
) -> None:
    text = 'a"\\\n\x1b\u202e😀'
    # The two partitions are equal, which must not pass for a repeated ingestion.
    frame = spark.range(0, 6, numPartitions=2).select(
        F.expr(f"timestamp_millis({MARCH}123 + id % 3 * 86400000)").alias("timestamp"),
        F.when(F.col("id") % 3 == 0, text).alias("a.b"),
        F.expr("slice(array('x', 'y'), 1, 2 - CAST(id % 3 AS INT))").alias("tags"),
        F.lit(2**63 - 1).alias("big"),
        F.expr("IF(id % 3 = 0, 0.1D, double('-inf'))").alias("real"),
        F.lit(0.5).cast("float").alias("half"),
        F.lit(None).cast("long").alias("never"),
    )
    numbers = {"big": "long", "real": "double", "half": "float"}
    dimensions = [{"name": name, "type": kind} for name, kind in numbers.items()]
    schema = {
        "dataSource": "kinds",
        "timestampSpec": {},
        "dimensionsSpec": {"dimensions": ["a.b", "tags", *dimensions]},
        "metricsSpec": [{"type": "longSum", "name": "never", "fieldName": "never"}],
    }
    assert store.write(frame, schema).events == 6

    # The last day's segments are ruined, so only a read that prunes them can succeed.
    (table,) = json.loads(segtool("inspect", path, "--json"))["tables"]
    for segment in table["segments"][-2:]:
        ruined = path / Path(segment["path"]).name
        ruined.unlink()
        ruined.write_bytes(b"ruined")
    read = store.read("kinds", intervals="2024-03-01/P2D", lists=["tags"])
    segtool("drop", path, "--table=kinds", "--whole-table")

    first = datetime(2024, 3, 1, 0, 0, 0, 123_000, UTC)
    assert [(row[0].astimezone(UTC), *row[1:]) for row in read.collect()] == [
        *[(first, text, ["x", "y"], 2**63 - 1, 0.1, 0.5, None)] * 2,
        *[(first.replace(day=2), None, ["x"], 2**63 - 1, -math.inf, 0.5, None)] * 2,
    ]


def test_a_misspelt_read_is_refused(spark: SparkSession, views: Path) -> None:
    with Store(spark, views) as store:
        with pytest.raises(ValueError, match="no table 'view'"):
            store.read("view")
        with pytest.raises(ValueError, match="no column 'shoe'"):
            store.read("views", columns=["shoe"])
