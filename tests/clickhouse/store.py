"""Embedded ClickHouse with the exporter's table and the views of deploy/clickhouse.sql."""

import json
from pathlib import Path
from typing import Any

from chdb.session import Session

VIEWS = Path(__file__).resolve().parents[2] / "deploy/clickhouse.sql"
# The columns that the views read, with the exporter's types, partitions and order.
TABLE = """
CREATE TABLE otel_logs (
    Timestamp DateTime64(9) CODEC(Delta(8), ZSTD(1)),
    ServiceName LowCardinality(String) CODEC(ZSTD(1)),
    ResourceAttributes Map(LowCardinality(String), String) CODEC(ZSTD(1)),
    LogAttributes Map(LowCardinality(String), String) CODEC(ZSTD(1))
) ENGINE = MergeTree
PARTITION BY toDate(Timestamp)
ORDER BY (toStartOfFiveMinutes(Timestamp), ServiceName, Timestamp)
"""


def open_store(folder: str) -> Session:
    store = Session(folder)
    for statements in ["CREATE DATABASE otel", "USE otel", TABLE, VIEWS.read_text()]:
        store.query(statements)
    return store


def rows(store: Session, query: str) -> list[dict[str, Any]]:
    answer = store.query(f"{query} SETTINGS output_format_json_quote_64bit_integers = 0", "JSON")
    return json.loads(answer.bytes())["data"]
