"""A stand-in for `claude -p`: it passes its input to the scripted model server, and streams the reply."""

import json
import os
import sys
from http.client import HTTPConnection

server = HTTPConnection("127.0.0.1", int(os.environ["RELAY_PORT"]))
messages = [{"role": "user", "content": sys.stdin.read()}]
server.request("POST", "/v1/chat/completions", json.dumps({"model": "relay", "stream": True, "messages": messages}))
response, text = server.getresponse(), ""
for line in response:
    if line.startswith(b"data: {"):
        for choice in json.loads(line[6:])["choices"]:
            delta = {"text": choice["delta"].get("content") or ""}
            text += delta["text"]
            print(json.dumps({"type": "stream_event", "event": {"delta": delta}}), flush=True)
print(json.dumps({"type": "result", "is_error": response.status != 200, "result": text or f"HTTP {response.status}"}))
