"""Has a Druid with local deep storage write the segments in this folder.

    python3 make.py http://127.0.0.1:8081 [NAME...]

The files here came from Druid 33.0.0. fixtures_test.go computes the same rows.
"""

import json
import shutil
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

START = 1704067200000  # 2024-01-01


def event(i):
    return {
        "time": START + i // 4 * 1000,
        "late": START + i + (i // 240 << 33),
        "text": [None, "", "é"][i % 7] if i % 7 < 3 else f"page/{i % 490:03}",
        "tags": ["a", "b", "c"][: i % 4],
        "few": None if i % 5 == 0 or 40 <= i % 1000 < 140 else (i % 3 - 1) << 60,
        "near": i % 1000 - 7,
        "double": None if i % 6 == 0 else i % 100 / 8,
        "float": None if i % 9 == 0 else i % 50 / 4,
    }


def typed(kind, *names):
    return [{"type": kind, "name": name} for name in names]


def metric(kind, name, field, **more):
    return {"type": kind, "name": name, "fieldName": field, **more}


PLAIN = [
    {"name": "text", "createBitmapIndex": False},
    *typed("string", "tags", "absent"),
    *typed("long", "few", "near"),
    *typed("double", "double"),
    *typed("float", "float"),
]
METRICS = [
    {"type": "count", "name": "events"},
    metric("floatMax", "most", "float"),
    metric("thetaSketch", "theta", "text", size=1024),
    metric("HLLSketchBuild", "hll", "near", lgK=6, tgtHllType="HLL_8", stringEncoding="utf8"),
    metric("quantilesDoublesSketch", "quantiles", "double", k=64),
    metric("arrayOfDoublesSketch", "tuple", "text", nominalEntries=512, metricColumns=["near", "near"]),
    metric("hyperUnique", "unique", "text"),
    metric("longLast", "lastLong", "few"),
    metric("doubleFirst", "firstDouble", "double", timeColumn="late"),
    metric("floatLast", "lastFloat", "float"),
    metric("stringFirst", "firstText", "text"),
]
FRONT_CODED = {"type": "frontCoded", "bucketSize": 16, "formatVersion": 0}


def compressed(how, **more):
    return {"dimensionCompression": "uncompressed" if how == "none" else how, "metricCompression": how, **more}


# name: events, dimensions, metrics, rollup, indexSpec
SEGMENTS = {
    "lz4": (34000, PLAIN, [], None, {}),
    "zstd": (34000, PLAIN, [], None, compressed("zstd", longEncoding="auto", stringDictionaryEncoding=FRONT_CODED)),
    "lzf": (301, PLAIN, [], None, compressed("lzf", bitmap={"type": "concise"})),
    "none": (301, PLAIN, [], None, compressed("none", longEncoding="auto")),
    "uncompressed": (301, PLAIN, [], None, compressed("uncompressed")),
    "auto": (301, typed("auto", "text", "tags", "few", "near", "double"), [], None, {}),
    "rollup": (700, typed("string", "tags"), METRICS, "minute", {}),
    "rollup-zstd": (700, typed("string", "tags"), METRICS, "all", {"complexMetricCompression": "zstd"}),
}


def call(path, body=None):
    request = urllib.request.Request(sys.argv[1] + path, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def make(name, events, dimensions, metrics, rollup, index):
    table = f"fixture_{name}_{int(time.time())}"
    source = Path(tempfile.gettempdir(), f"{table}.json")
    source.write_text("\n".join(json.dumps(event(i)) for i in range(events)))
    task = call(
        "/druid/indexer/v1/task",
        {
            "type": "index_parallel",
            "spec": {
                "dataSchema": {
                    "dataSource": table,
                    "timestampSpec": {"column": "time", "format": "millis"},
                    "dimensionsSpec": {"dimensions": dimensions},
                    "metricsSpec": metrics,
                    "granularitySpec": {
                        "segmentGranularity": "day",
                        "queryGranularity": rollup or "none",
                        "rollup": bool(rollup),
                        "intervals": ["2024-01-01/2024-01-02"],
                    },
                },
                "ioConfig": {
                    "type": "index_parallel",
                    "inputSource": {"type": "local", "files": [str(source)]},
                    "inputFormat": {"type": "json"},
                },
                "tuningConfig": {"type": "index_parallel", "indexSpec": index, "maxParseExceptions": 0},
            },
        },
    )["task"]
    while (status := call(f"/druid/indexer/v1/task/{task}/status")["status"])["status"] == "RUNNING":
        time.sleep(2)
    source.unlink()
    assert status["status"] == "SUCCESS", status
    [segment] = call(f"/druid/coordinator/v1/metadata/datasources/{table}/segments?full", ["2024/2025"])
    stored, target = Path(segment["loadSpec"]["path"]), Path(__file__).with_name(name)
    if stored.is_dir():
        shutil.make_archive(target, "zip", stored)
    else:
        shutil.copyfile(stored, f"{target}.zip")


for name in sys.argv[2:] or SEGMENTS:
    make(name, *SEGMENTS[name])
