"""Asks `segtool serve` with the real pydruid client: python check.py SEGTOOL"""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from pydruid.client import PyDruid
from pydruid.db import connect
from pydruid.db.exceptions import ProgrammingError
from pydruid.utils.aggregators import filtered, longsum, thetasketch
from pydruid.utils.filters import Dimension
from pydruid.utils.having import Aggregation
from pydruid.utils.postaggregator import ThetaSketch, ThetaSketchEstimate

SPEC = """{
  "dataSource": "views",
  "timestampSpec": {"column": "time"},
  "dimensionsSpec": {"dimensions": ["show", "page"]},
  "metricsSpec": [
    {"type": "count", "name": "events"},
    {"type": "thetaSketch", "name": "viewers", "fieldName": "uid"}
  ]
}"""
# Tides has viewers 0 to 3,999 on the first day, and Émbers 3,000 to 5,999 on the second.
EVENTS = [
    *(f"2024-03-01,Tides,page-{i:04},{i}" for i in range(4000)),
    *(f"2024-03-02,Émbers,page-{i:04},{i}" for i in range(3000, 6000)),
]
FIRST, SECOND = "2024-03-01T00:00:00.000Z", "2024-03-02T00:00:00.000Z"
TOKEN = secrets.token_hex(16)


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        sys.exit(f"{what}: got {got!r}, wanted {wanted!r}")
    print("ok", what)


def expect_error(what: str, ask: Callable[[], object], words: str) -> None:
    try:
        sys.exit(f"{what}: got {ask()!r}, wanted an error")
    except (OSError, ProgrammingError) as error:
        expect(what, words if words in str(error) else str(error), words)


@contextmanager
def serving(segtool: str) -> Iterator[str]:
    """Yields the URL of a server on a free loopback port."""
    with tempfile.TemporaryDirectory() as scratch:
        store, events = Path(scratch, "store"), Path(scratch, "events.csv")
        events.write_text("\n".join(["time,show,page,uid", *EVENTS]), "utf-8")
        ingest = [segtool, "ingest", str(store), "--spec=-", str(events)]
        subprocess.run(ingest, input=SPEC, text=True, check=True)
        with subprocess.Popen(
            [segtool, "serve", store, "--listen=127.0.0.1:0"],
            env={**os.environ, "OGHAM_TOKEN": TOKEN},
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                assert server.stdout
                yield server.stdout.readline().split()[-1]
            finally:
                server.terminate()
        expect("a clean shutdown", server.returncode, 0)


def check_native(url: str) -> None:
    client = PyDruid(url, "druid/v2")
    expect_error("no token", lambda: client.time_boundary(datasource="views"), "401")
    client.set_basic_auth_credentials("anyone", TOKEN)
    views = {"datasource": "views", "intervals": "2024-03-01/P2D"}
    counts = {"n": longsum("events"), "viewers": thetasketch("viewers")}

    days = client.timeseries(**views, granularity="day", aggregations=counts)
    wanted = [
        {"timestamp": FIRST, "result": {"n": 4000, "viewers": 4000}},
        {"timestamp": SECOND, "result": {"n": 3000, "viewers": 3000}},
    ]
    expect("timeseries", days.result, wanted)

    shows = {name: filtered(Dimension("show") == name, thetasketch("viewers")) for name in ("Tides", "Émbers")}
    both = {"both": ThetaSketchEstimate(ThetaSketch("Tides") & ThetaSketch("Émbers"))}
    overlap = client.timeseries(**views, granularity="all", aggregations=shows, post_aggregations=both)
    expect("an intersection", overlap.result[0]["result"]["both"], 1000)

    whole = {**views, "granularity": "all", "aggregations": counts}
    top = client.topn(**whole, dimension="show", metric="viewers", threshold=1)
    expect("topN", [row["show"] for row in top.result[0]["result"]], ["Tides"])
    groups = client.groupby(**whole, dimensions=["show"], having=Aggregation("n") < 4000)
    small = {"show": "Émbers", "n": 3000, "viewers": 3000}
    expect("groupBy", [row["event"] for row in groups.result], [small])
    scan = client.scan(**views, granularity="all", columns=["page"], limit=1)
    expect("scan", scan.result[0]["events"], [{"page": "page-0000"}])
    ends = client.time_boundary(datasource="views").result[0]["result"]
    expect("timeBoundary", ends, {"minTime": FIRST, "maxTime": SECOND})
    (metadata,) = client.segment_metadata(**views, merge=True).result
    expect("segmentMetadata", metadata["numRows"], len(EVENTS))
    expect_error(
        "a faulty query",
        lambda: client.topn(**whole, dimension="show", metric="viewer", threshold=1),
        "INVALID_INPUT",
    )


def check_sql(url: str) -> None:
    address = {"host": "127.0.0.1", "port": urlsplit(url).port}
    cursor = connect(**address, user="anyone", password=TOKEN).cursor()

    def ask(statement: str, **parameters: object) -> list[tuple[object, ...]]:
        return [tuple(row) for row in cursor.execute(statement, parameters)]

    viewers = ask(
        "SELECT show, APPROX_COUNT_DISTINCT_DS_THETA(viewers) n FROM views WHERE show IN (%(shows)s) GROUP BY 1",
        shows=["Émbers", "it's"],
    )
    expect("SQL with parameters", viewers, [("Émbers", 3000)])
    pages = [tuple(event.split(",")[1:3]) for event in EVENTS]
    expect("SQL in several chunks", ask("SELECT show, page FROM views") == pages, True)
    tables = "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_TYPE = 'TABLE'"
    expect("the list of tables", ask(tables), [("views",)])
    expect_error("faulty SQL", lambda: ask("SELECT shoe FROM views"), 'mean "show"')
    copy = "INSERT INTO other SELECT * FROM views PARTITIONED BY DAY"
    expect_error("a write", lambda: ask(copy), "FORBIDDEN")

    tokyo = {"sqlTimeZone": "Asia/Tokyo"}
    cursor = connect(**address, jwt=TOKEN, header=True, context=tokyo).cursor()
    start = ask("SELECT MIN(__time) AS t FROM views")
    expect("a bearer token and a context", start, [("2024-03-01T09:00:00.000+09:00",)])
    expect("a header", cursor.description, [("t", None)])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    os.environ["no_proxy"] = "127.0.0.1"
    with serving(sys.argv[1]) as url:
        check_native(url)
        check_sql(url)


if __name__ == "__main__":
    main()
