"""Plays the part of a model, on loopback, so that the tour's reviews take the same road as real ones."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

from ait.demo.scenes import SCENES

_NOTE = "> A replay: the tour gives this answer whatever it is asked."
_MOST_BYTES = 1 << 20


@contextmanager
def replayed_model() -> Iterator[dict[str, str]]:
    """Gives the variables that choose it."""
    with HTTPServer(("127.0.0.1", 0), _Replay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {"AIT_MODEL": "openai/replay", "AIT_API_BASE": f"http://127.0.0.1:{server.server_port}"}
        finally:
            server.shutdown()


class _Replay(BaseHTTPRequestHandler):
    timeout = 5

    def do_POST(self) -> None:
        with suppress(OSError, ValueError):  # A traceback would land on the tour's screen.
            size = max(0, min(int(self.headers.get("Content-Length", 0)), _MOST_BYTES))
            answer = _answer(self.rfile.read(size).decode())
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for delta, ending in (({"content": answer}, None), ({}, "stop")):
                chunk = {"id": "replay", "choices": [{"index": 0, "delta": delta, "finish_reason": ending}]}
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: object) -> None:
        """The terminal belongs to tmux."""


def _answer(request: str) -> str:
    scene = next((scene for scene in SCENES.values() if scene.prompt in request), None)
    concerns = [f"- {concern}" for concern in scene.concerns] if scene else []
    return "\n".join(
        [scene.review if scene else "", "", _NOTE, "", "===AITASK-CONCERNS===", *concerns, "===END-CONCERNS==="]
    )
