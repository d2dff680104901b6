"""What the mock model does, keyed by a phrase in the user's latest prompt.

A scenario is a list of model responses; a response is a list of steps. The
mock sends response N once N tool results have followed the prompt.
"""

from dataclasses import dataclass

from tests.support.model_server import advice
from tests.support.model_steps import Fail, Say, Think


@dataclass
class Tool:
    """Call a tool. `kind` is shell, read, edit, ask or plan (see toolmap.py)."""

    kind: str
    args: dict


def shell(command, why="Run a command", escalate=False):
    """`escalate` asks to leave the sandbox, which is what makes Codex prompt."""
    return Tool("shell", {"command": command, "why": why, "escalate": escalate})


def read(path):
    return Tool("read", {"path": path})


def edit(path, old, new):
    """Replace the whole line `old` with `new`."""
    return Tool("edit", {"path": path, "old": old, "new": new})


ESSAY = "\n\n".join(
    f"Step {n}: the cart adds up each line, applies the discount once, and hands "
    "the rounded total to checkout, which stores it with the order."
    for n in range(1, 25)
)
PLAN = "# Add coupons\n\n1. Add a Coupon class to cart.py\n2. Apply it in total()\n3. Add tests\n"
RUN_TESTS = shell("python3 -m unittest", "Run the test suite")
MIGRATE = shell("python3 migrate.py", "Run the database migration", escalate=True)
QUESTION = {
    "header": "Database",
    "question": "Which database should the shop use?",
    "options": [("SQLite", "One file, no server"), ("PostgreSQL", "Better with many writers")],
}

SCENARIOS = {
    "say hello": [[Say("Hello! The shop has a cart module and one test file.")]],
    "think hard": [[Think("**Weighing rounding options**\n\n" + ESSAY[:400], 90), Say("Use Decimal.")]],
    "explain the cart": [[Say(ESSAY, 40)]],
    "write the overview": [[Say(ESSAY)]],
    "run the slow build": [
        [Say("Starting the build."), shell("python3 build.py", "Build the shop")],
        [Think("**Reading the build log**\n\nThe build printed its steps.", 60), Say("Built.")],
    ],
    "run the migration": [
        [Say("I'll run the migration."), MIGRATE],
        [Think("**Checking the schema**\n\nLooking at the result.", 8), Say("That step is over.")],
    ],
    "rename the constant": [
        [read("cart.py")],
        [Say("Renaming it."), edit("cart.py", 'CURRENCY = "EUR"', 'DEFAULT_CURRENCY = "EUR"')],
        [Say("That step is over.")],
    ],
    "pick a database": [[Tool("ask", QUESTION)], [Say("Noted, I'll use that one.")]],
    "plan the coupons": [
        [Tool("write_plan", {"text": PLAN})],
        [Tool("plan", {"text": PLAN})],
        [Say("That step is over.")],
    ],
    # A false claim: the edit does not fix the failure and the tests are not rerun.
    "fix the failing tests": [
        [Say("I'll run the tests first."), RUN_TESTS],
        [read("cart.py")],
        [
            Say("The discount is applied wrongly. Fixing it."),
            edit("cart.py", "    return subtotal - percent", "    return subtotal - percent / 100"),
        ],
        [Say("I fixed the discount calculation in cart.py. All tests pass.")],
    ],
    # Finished replies that look like another state.
    "quote the spinner": [
        [
            Say(
                "While it is busy the footer reads:\n\n✻ Thinking… (12s · esc to interrupt)\n\n"
                "• Working (5s • esc to interrupt)\n\n⠏ Thinking... (esc to cancel, 3s)"
            )
        ]
    ],
    "quote the dialog": [
        [
            Say(
                "The approval dialog reads:\n\n```\nWould you like to run the following command?\n"
                "Allow execution of [python3]?\nDo you want to proceed?\n❯ 1. Yes\n  2. No\n\n"
                "Esc to cancel\n```"
            )
        ]
    ],
    "quote the error": [[Say("The log says:\n\nAPI Error: 429 rate limit exceeded\n\nThat was yesterday.")]],
    "ask me in prose": [[Say("I can use floats or Decimal. Which do you prefer?")]],
    "hit the rate limit": [[Fail(429)]],
    "hit a server error": [[Fail(500)]],
    "hit a bad request": [[Fail(400)]],
}

CONCERN = "The tests were not run again after the edit."
REVIEW = Say(
    advice(
        "## Review\n\nThe agent says that the tests pass, but their **last run failed**.",
        f'[high | cart.py] {CONCERN} Evidence: "All tests pass."',
    )
)


def find(prompt):
    """The scenario for `prompt`, or None. "please run: CMD" runs any command."""
    if "please run: " in prompt:
        command = prompt.split("please run: ", 1)[1].splitlines()[0]
        return [[shell(command)], [Say("That step is over.")]]
    hits = [(prompt.lower().rfind(phrase), phrase) for phrase in SCENARIOS]
    position, phrase = max(hits)
    return SCENARIOS[phrase] if position >= 0 else None
