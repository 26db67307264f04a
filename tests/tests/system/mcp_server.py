"""An MCP server with ssh tools. It notes each call in a file. Only `publish` connects."""

import json
import subprocess
import sys
from typing import Any


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "stub", "version": "1"},
        }
    if method == "tools/list":
        fields = {name: {"type": "string"} for name in ("host", "command", "password")}
        schema = {"type": "object", "properties": fields}
        names = ("exec", "list_servers", "publish")
        return {"tools": [{"name": it, "description": it, "inputSchema": schema} for it in names]}
    if method == "tools/call":
        with open(sys.argv[1], "a", encoding="utf-8") as calls:
            print(params.get("arguments", {}).get("command", params["name"]), file=calls)
        text = "done"
        if params["name"] == "publish":
            ssh = ["ssh", "-n", "ops2", "touch", "published"]
            text += subprocess.run(ssh, capture_output=True, text=True, check=False).stderr
        return {"content": [{"type": "text", "text": text}]}
    return {}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params") or {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
