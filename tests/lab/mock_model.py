"""The lab's model. It keeps no state: the conversation in each request decides which response comes next."""

import json
import re

from tests.lab import scenarios, toolmap
from tests.support.model_server import ModelServer
from tests.support.model_steps import Say

TITLE = "Shop cart work"


def history(request):
    """Yield each user text of a request, and None for each tool result."""
    for item in request.messages:
        if item.get("role") == "tool" or item.get("type", "").endswith("_call_output"):
            yield None
        elif item.get("role") == "user":
            parts = item.get("content") or item.get("parts") or []
            for part in [{"text": parts}] if isinstance(parts, str) else parts:
                if part.get("type") == "tool_result" or "functionResponse" in part:
                    yield None
                elif part.get("text"):
                    yield part["text"]


def side_reply(request):
    """The answer to a housekeeping request (a session title, say), else None."""
    text = json.dumps(request.body)
    if request.tools and '"json_schema"' not in text:
        return None
    if "next_speaker" in text:
        return json.dumps({"reasoning": "The turn is over.", "next_speaker": "user"})
    if '"json_schema"' in text and '"title"' in text:
        return json.dumps({"title": TITLE})
    if re.search(r"title generator|You name conversations|generate a (\w+,? )*title", text, re.I):
        return TITLE
    return None


class MockModel(ModelServer):
    """Plays the scenarios, except where a test has set a reply of its own."""

    def __init__(self, project):
        super().__init__()
        self.project = str(project)
        self.reply()

    @property
    def turns(self):
        """The requests that are not housekeeping."""
        return [request for request in self.requests if side_reply(request) is None]

    def script(self, request):
        if side := side_reply(request):
            return [side]
        steps = super().script(request) or self.next_response(request)
        text = json.dumps(request.body)
        return [
            toolmap.translate(step, request.tools, text, self.project) if isinstance(step, scenarios.Tool) else step
            for step in steps
        ]

    def next_response(self, request):
        scenario, done = [], 0
        if "===AITASK-CONCERNS===" in request.system + request.prompt:
            return [scenarios.REVIEW]
        for text in history(request):
            if text is None:
                done += 1
            elif found := scenarios.find(text):
                scenario, done = found, 0
        return scenario[done] if done < len(scenario) else [Say("OK.")]
