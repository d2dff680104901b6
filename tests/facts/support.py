"""Facts from a few events, passed through the store's masking after each."""

import itertools

import msgspec

from ait.capture.transcript.events import Aside, CallOutcome, Edit, Prompt, ToolCall, ToolKind, ToolResult
from ait.facts.conversation import Facts
from ait.privacy.at_rest import masked

ROOT = "/home/ann/shop"
PASS, FAIL = "3 passed in 0.1s", "FAILED tests/test_cart.py::test_sum - assert 1 == 2\n1 failed, 2 passed in 0.1s"

_ids = map(str, itertools.count())


def tool(kind, target, output="", outcome=CallOutcome.OK, code=None, name="tool", **fields):
    call = ToolCall(next(_ids), kind, name, target, **fields)
    return [call, ToolResult(call.id, outcome, output, code)]


def run(script, output="", code=0, **fields):
    return tool(ToolKind.SHELL, script, output, CallOutcome.FAILED if code else CallOutcome.OK, code, **fields)


def edit(path="cart.py", **fields):
    return tool(ToolKind.EDIT, path, edits=(Edit(path, "a = 1", "a = 2"),), **fields)


def write(path):
    return tool(ToolKind.EDIT, path, edits=(Edit(path, new="a = 1", whole=True),))


def facts_of(*steps, root=ROOT, **settings):
    facts = Facts(root, **settings)
    for event in (event for step in (Prompt("go"), *steps) for event in (step if isinstance(step, list) else [step])):
        facts.note(event)
        acts = ()
        if isinstance(event, ToolCall):
            facts.expect(event)
        elif isinstance(event, ToolResult):
            acts = facts.acts_of(*answered) if (answered := facts.answer(event)) else ()
        elif isinstance(event, Prompt | Aside):
            acts = facts.acts_in(event)
        for act in acts:
            facts.record(act)
        facts = msgspec.json.decode(msgspec.json.encode(masked(facts)), type=Facts)
    return facts


def turn_of(*steps, over=True, **settings):
    facts = facts_of(*steps, **settings)
    return facts.turn.as_turn(facts.progress, over=over)
