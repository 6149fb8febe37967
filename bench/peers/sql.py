"""Runs ClickHouse or DuckDB in this process, and times the statements that arrive on standard input.

Usage: sql.py clickhouse|duckdb DIR. Each line in is a JSON string. Each line out is an object with
"seconds" and "rows", or with "error".
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Rows = list[Any]
# An engine runs a statement, and returns how to read its rows, so that decoding them is not timed.
Engine = Callable[[str], Callable[[], Rows]]


def open_clickhouse(folder: Path) -> Engine:
    from chdb import session

    connection = session.Session(str(folder))

    def run(statement: str) -> Callable[[], Rows]:
        result = connection.query(statement, "JSONCompactEachRow")
        return lambda: [json.loads(line) for line in result.bytes().splitlines()]

    return run


def open_duckdb(folder: Path) -> Engine:
    import duckdb

    connection = duckdb.connect(str(folder / "events.duckdb"))

    def run(statement: str) -> Callable[[], Rows]:
        rows = connection.execute(statement).fetchall()
        return lambda: rows

    return run


def main() -> None:
    name, folder = sys.argv[1:]
    run = {"clickhouse": open_clickhouse, "duckdb": open_duckdb}[name](Path(folder))
    for line in sys.stdin:
        reply: dict[str, Any]
        try:
            start = time.perf_counter()
            read = run(json.loads(line))
            reply = {"seconds": time.perf_counter() - start, "rows": read()}
        except Exception as error:  # noqa: BLE001 (the caller reports whatever the engine raised)
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
