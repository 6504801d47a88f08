"""An HTTP server on a loopback port, whose replies a test scripts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Received(NamedTuple):
    path: str
    headers: Any
    body: Any
    number: int


class Response(NamedTuple):
    status: int
    body: Any = None
    headers: dict[str, str] | None = None


HANG_UP = object()
FIVE_TITLES = "1. Harbor\n2. Moon Tax\n3. Salt Road\n4. Glass Orchard\n5. Night Ferry"


def completion(text=FIVE_TITLES, *, finish_reason="stop", usage=(100, 20), **message):
    choice = {"message": {"content": text, **message}, "finish_reason": finish_reason}
    tokens = usage and dict(zip(("prompt_tokens", "completion_tokens"), usage, strict=True))
    return {"model": "mock-1", "choices": [choice], "usage": tokens}


def error(status, message="no", headers=None, **fields):
    return Response(status, {"error": {"message": message, **fields}}, headers)


class MockServer(ThreadingHTTPServer):
    """`respond` takes what was `Received`, and gives a body, a `Response` or `HANG_UP`."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.respond = lambda _: completion()
        self.received = []
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def script(self, *replies):
        """Give these replies in turn, and good ones after them."""
        self.respond = lambda r: replies[r.number] if r.number < len(replies) else completion()

    def handle_error(self, request, client_address):
        """Tests kill their clients on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            received = Received(self.path, self.headers, body, len(self.server.received))
            self.server.received.append(received)
        reply = self.server.respond(received)
        if reply is HANG_UP:
            self.close_connection = True
            return
        status, body, headers = reply if isinstance(reply, Response) else Response(200, reply)
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
