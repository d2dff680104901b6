"""A scripted model server on loopback, which records what it is sent.

    with ModelServer() as server:
        server.reply("Looks fine.")                 # every request from now on
        server.reply_once(Say("Half a"), Cut())     # the next request only
        run_ait("review", ..., env=os.environ | server.env())
        assert "the task" in server.requests[0].prompt

The steps are in model_steps.py. A string stands for `Say`.
"""

import contextlib
import itertools
import json
import select
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import model_protocols
from tests.support.model_steps import Call, Cut, Drip, Fail, Hang, Html, Limit, Say

KEY = "dummy-key-for-the-mock-model"
ERRORS = {  # status: (Anthropic's and OpenAI's type, Gemini's status, message)
    400: ("invalid_request_error", "INVALID_ARGUMENT", "The request was not valid."),
    401: ("authentication_error", "UNAUTHENTICATED", "Incorrect API key provided: {key}"),
    404: ("not_found_error", "NOT_FOUND", "The model does not exist."),
    429: ("rate_limit_error", "RESOURCE_EXHAUSTED", "Rate limit reached. Please try again later."),
    500: ("api_error", "INTERNAL", "Internal server error"),
}


def advice(markdown, *concerns):
    """A review as a model writes it. A concern is a line such as `[high | cart.py] The tests still fail.`"""
    return "\n".join([markdown, "", "===AITASK-CONCERNS===", *(f"- {c}" for c in concerns), "===END-CONCERNS==="])


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        yield from _texts(value.get("text") or value.get("content") or value.get("parts"))


@dataclass
class Request:
    """One request, in any of the four protocols."""

    path: str
    key: str
    body: dict
    time: float = field(default_factory=time.time)
    steps: list = field(default_factory=list)
    open: bool = True

    @property
    def messages(self):
        return self.body.get("messages") or self.body.get("input") or self.body.get("contents") or []

    @property
    def model(self):
        return self.body.get("model") or self.path.rpartition("/")[2].partition(":")[0]

    @property
    def system(self):
        apart = [self.body.get(name) for name in ("system", "instructions", "systemInstruction", "system_instruction")]
        return "\n".join(_texts(apart + [m for m in self.messages if m.get("role") in ("system", "developer")]))

    @property
    def prompt(self):
        return "\n".join(_texts([message for message in self.messages if message.get("role") == "user"]))

    @property
    def tools(self):
        """The names of the tools on offer."""
        pending = [*(self.body.get("tools") or []), *(item for item in self.messages if "tools" in item)]
        names = set()
        while pending:
            tool = pending.pop()
            if nested := tool.get("tools") or tool.get("functionDeclarations"):
                pending += nested
            else:
                names.add(tool.get("function", tool).get("name") or tool.get("type"))
        return names - {None}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_json(404, {"error": {"message": "not scripted"}})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.split("?")[0]
        if path.endswith(("count_tokens", ":countTokens")):
            tokens = model_protocols.INPUT_TOKENS
            return self.send_json(200, {"input_tokens": tokens, "totalTokens": tokens})
        key = next(filter(None, map(self.headers.get, ("x-api-key", "x-goog-api-key", "authorization"))), "")
        request = Request(path, key.removeprefix("Bearer "), body)
        request.steps = [Say(step) if isinstance(step, str) else step for step in self.server.script(request)]
        self.server.requests.append(request)
        with contextlib.suppress(ConnectionError):
            self.answer(request)
        request.open = False
        return None

    def answer(self, request):
        path, steps = request.path, request.steps
        kinds = set(map(type, steps))
        text = "".join(step.text for step in steps if isinstance(step, Say))
        stream = next((make for suffix, make in model_protocols.STREAMS.items() if path.endswith(suffix)), None)
        if Fail in kinds:
            self.send_failure(request, steps[0])
        elif Html in kinds:
            self.send(200, "text/html", "<!doctype html><title>Sign in to the network</title>")
        elif path.endswith(":generateContent"):
            self.send_json(200, model_protocols.gemini_chunk({"text": text}, finishReason="STOP"))
        elif path.endswith("/messages") and not request.body.get("stream"):
            if Cut not in kinds:
                content = [{"type": "text", "text": text}]
                self.send_json(200, model_protocols.anthropic_message(request.model, content, "end_turn"))
        elif stream is None:
            self.do_GET()
        else:
            ending = "tools" if Call in kinds else "limit" if Limit in kinds else "stop"
            self.send_events(stream(self.unfold(steps), request.model, ending))

    def unfold(self, steps):
        """The steps that have content, with the faults between them acted out."""
        for step in steps:
            if isinstance(step, Cut):
                raise ConnectionAbortedError
            if isinstance(step, Hang):
                while not self.server.released.wait(0.02):
                    if select.select([self.connection], [], [], 0)[0]:
                        raise ConnectionResetError
            elif isinstance(step, Drip):
                yield from (Say(f"word{n} ", 0.05) for n in itertools.count())
            elif not isinstance(step, Limit):
                yield step

    def send_failure(self, request, failure):
        kind, status, message = ERRORS[failure.status]
        error = {"message": failure.message or message.format(key=request.key)}
        error |= {"code": failure.status, "status": status} if "/models/" in request.path else {"type": kind}
        headers = {"Retry-After": failure.retry_after} if failure.retry_after else {}
        self.send(failure.status, "application/json", json.dumps({"type": "error", "error": error}), headers)

    def send_events(self, events):
        self.send_response(200)
        for name, value in {"Content-Type": "text/event-stream", **self.server.stream_headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"{name}data: {data}\n\n".encode())

    def send_json(self, status, payload):
        self.send(status, "application/json", json.dumps(payload))

    def send(self, status, content_type, text, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


class ModelServer(ThreadingHTTPServer):
    """Serves from the moment it is made. `requests` lists what it was sent, oldest first."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.stream_headers = {}
        self.released = threading.Event()
        self._queue = deque()
        self.reply(advice("Nothing to add."))
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.release()
        self.shutdown()
        self.server_close()

    def reply(self, *steps):
        self._standing = steps

    def reply_once(self, *steps):
        self._queue.append(steps)

    def release(self):
        """Let every `Hang` go on, now and later."""
        self.released.set()

    def script(self, request):
        """The steps for a request. Replace this to answer by what was asked."""
        return self._queue.popleft() if self._queue else self._standing

    def env(self, provider="openai"):
        """The variables that make ait use this server, as `openai`, `anthropic` or `gemini`."""
        model = {"openai": "gpt-4o-mini", "anthropic": "claude-haiku-4-5", "gemini": "gemini-2.5-flash"}[provider]
        return {
            "AIT_MODEL": f"{provider}/{model}",
            "AIT_API_BASE": self.url + ("" if provider == "anthropic" else "/v1"),
            f"{provider.upper()}_API_KEY": KEY,
        }
