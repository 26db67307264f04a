"""Stores the OTLP JSON lines on stdin as the exporter does, and prints the rows of each query."""

import json
import sys
import tempfile
from typing import Any

from store import open_store, rows


def plain(value: dict[str, Any]) -> Any:
    [(kind, inner)] = value.items() or [("empty", None)]
    if kind == "arrayValue":
        return [plain(item) for item in inner["values"]]
    if kind == "kvlistValue":
        return {pair["key"]: plain(pair["value"]) for pair in inner["values"]}
    return int(inner) if kind == "intValue" else inner


def as_string(value: Any) -> str:
    """The collector's Value.AsString: all but a string is JSON as Go writes it."""
    if isinstance(value, str):
        return value
    text = json.dumps(value, separators=(",", ":"), sort_keys=True, ensure_ascii=False)
    return text.replace("<", r"\u003c").replace(">", r"\u003e").replace("&", r"\u0026")


def attributes(owner: dict[str, Any]) -> dict[str, str]:
    return {pair["key"]: as_string(plain(pair["value"])) for pair in owner["attributes"]}


def table_rows(request: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "Timestamp": f"{log['timeUnixNano'][:-9]}.{log['timeUnixNano'][-9:]}",
            "ServiceName": attributes(logs["resource"])["service.name"],
            "ResourceAttributes": attributes(logs["resource"]),
            "LogAttributes": attributes(log),
        }
        for logs in request["resourceLogs"]
        for scope in logs["scopeLogs"]
        for log in scope["logRecords"]
    ]


with tempfile.TemporaryDirectory() as folder:
    with open(f"{folder}/rows", "w", encoding="utf-8") as file:
        for line in sys.stdin:
            file.writelines(json.dumps(row) + "\n" for row in table_rows(json.loads(line)))
    store = open_store(f"{folder}/store")
    store.query(f"INSERT INTO otel_logs FROM INFILE '{folder}/rows' FORMAT JSONEachRow")
    json.dump([rows(store, query) for query in sys.argv[1:]], sys.stdout)
    store.close()
