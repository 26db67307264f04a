"""Claude Code's model API on loopback. It makes the given tool calls, one in each answer."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


class Model(ThreadingHTTPServer):
    def __init__(self, calls: list[tuple[str, Json]]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls = calls
        # What the model was told of each call.
        self.results: list[str] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_block(self, request: Json) -> tuple[Json, Json]:
        """The start of the answer's one block, and its content."""
        contents = [message["content"] for message in request["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        results = [str(block["content"]) for block in blocks if block["type"] == "tool_result"]
        self.results = results or self.results
        if not request.get("tools") or len(results) >= len(self.calls):
            return {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
        name, arguments = self.calls[len(results)]
        start = {"type": "tool_use", "id": f"toolu_{len(results):024}", "name": name, "input": {}}
        return start, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}

    def events(self, request: Json) -> list[Json]:
        start, delta = self.next_block(request)
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(request['messages'])}", "type": "message", "role": "assistant"}
        message |= {"model": request["model"], "content": [], "usage": usage}
        stop = "end_turn" if start["type"] == "text" else "tool_use"
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": start},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.split("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        events = self.server.events(json.loads(request))
        body = "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
