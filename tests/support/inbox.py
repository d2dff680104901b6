"""A service on loopback that takes alerts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Inbox(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.messages, self.status = [], 200
        self.answering = threading.Event()
        self.answering.set()
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"json://{self.address}/private-topic"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def titles(self):
        return [message["title"] for message in self.messages]

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.answering.wait()
        self.send_response(self.server.status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass
