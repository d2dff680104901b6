"""A conversation made of events, for tests of what a review sends."""

import itertools

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.capture.repo import changes
from ait.capture.transcript.events import CallOutcome, Edit, Prompt, Reply, ToolCall, ToolKind, ToolResult
from ait.checks import Checker
from ait.shadow import skills
from ait.shadow.review.evidence import context
from ait.shadow.review.evidence.conversation import EVERY_TURN, Conversation
from ait.shadow.review.prompt import building


class Talk:
    """A conversation made of events, and the requests that a review of it would send."""

    def __init__(self, cwd=""):
        self.followed = Agent("run", "claude", str(cwd))
        self.events = []
        self.catalogue = skills.load(cwd)
        self._lines = itertools.count(1)

    @property
    def conversation(self):
        return self.read(EVERY_TURN)

    def read(self, rounds):
        return Conversation(self.followed, self.events, rounds, self._turns())

    def _turns(self):
        checker = Checker.at(self.followed.cwd)
        return [*checker.feed(self.events), *filter(None, [checker.latest_turn(turn_over=True)])]

    def add(self, *events):
        self.events += (replace(event, line=next(self._lines)) for event in events)

    def user(self, text):
        self.add(Prompt(text))

    def agent(self, text):
        self.add(Reply(text))

    def tool(self, kind, target, output="", outcome=CallOutcome.OK, edits=()):
        self.add(ToolCall("call", kind, kind.value, target, edits=edits), ToolResult("call", outcome, output))

    def run(self, command, output="", outcome=CallOutcome.OK):
        self.tool(ToolKind.SHELL, command, output, outcome)

    def edit(self, path, old, new):
        self.tool(ToolKind.EDIT, path, edits=(Edit(path, old, new),))

    def see(self, **facts):
        self.followed = replace(self.followed, **facts)

    def requests(self, skill="review", budget=8000, task=None, rounds=12, facts=(), **brief):
        """All that git shows counts as the agent's work."""
        brief = building.Brief(self.catalogue.persona("sceptic"), self.catalogue.skill(skill), findings=facts, **brief)
        conversation = self.read(rounds)
        work = changes.collect(self.followed.cwd) if self.followed.cwd else changes.Changes()
        found = context.fetch(self.followed, conversation, task, work)
        return building.build(self.followed, conversation, found, brief, budget)

    def sent(self, *args, **options):
        return "\n".join(f"{request.system}\n{request.user}" for request in self.requests(*args, **options))
