"""Screens with made-up agents and a fixed clock. The store is real; only the watcher is left out."""

from msgspec.structs import replace

from ait.capture.agent import Agent, Session, State, Verdict
from ait.capture.panes.listing import Pane
from ait.capture.repo.readiness import Base, Readiness
from ait.capture.transcript.events import Ending
from ait.concerns import Concern, Priority
from ait.config import Settings
from ait.facts.turns import Tested, TestStatus, Turn, TurnFile, TurnGit, TurnRun
from ait.monitor.board import Board
from ait.monitor.diff import Diff, FileDiff
from ait.monitor.feed import Duty
from ait.monitor.local_server import LocalServer
from ait.monitor.rows import Recorded
from ait.recap.values import AgentRecap, Recap
from ait.record.overlaps import Overlap
from ait.store import Advice, Badge, Mark, Overview, Receipt, Review, ReviewOutcome
from ait.tmux.server import Tmux
from ait.tui.app import AitApp
from ait.tui.monitor.screen import MonitorScreen

NOW = 1_800_000_000


def agent(number, name, project, state, detail="", age=0, **more):
    pane = Pane(f"%{number}", 100 + number, session=more.pop("in_session", "work"), window_id=f"@{number}")
    pane = replace(pane, window_index=number, window_name=project)
    facts = {"session": Session(name, f"s{number}", "t.jsonl"), "branch": "main"} | more
    return Agent(
        f"key{number}",
        name,
        f"/src/{project}",
        pane=pane,
        verdict=Verdict(state, detail),
        since=NOW - age,
        project=project,
        **facts,
    )


CAST = [
    agent(1, "claude", "shop", State.IDLE, "I fixed the discount. All tests pass.", 70,
          unseen=True, shadow="%9", branch="fix-discount"),
    agent(2, "codex", "billing", State.WAITING, "Run python3 migrate.py?", 45, branch="invoice-index"),
    agent(3, "gemini", "manual", State.WORKING, "Running linkcheck docs/", 400, in_session="docs"),
    agent(4, "opencode", "gateway", State.ERROR, "Quota: rate limit reached", 7300),
    agent(5, "claude", "商店 🚀", State.WORKING, "Editing 购物车.py", 20, task="t16 Add coupons"),
    agent(6, "aider", "scripts", State.IDLE, "", 90000, session=None, in_session="docs"),
]  # fmt: skip
FAILING = Tested(TestStatus.FAILED, 1, 1, True, "python3 -m unittest")
RECORDED = {
    "key1": Recorded(Overview(model="claude-opus-5-6", context_tokens=48_200, finished_turns=1, ending_id="ended",
                              tests=FAILING, files=(TurnFile("cart.py", 1, 1),))),
    "key2": Recorded(Overview(model="gpt-5.6", context_tokens=61_000, context_window=272_000, finished_turns=4,
                              tests=Tested(TestStatus.PASSED, 138, whole=True), files=(TurnFile("index.py", 64, 9),))),
    "key3": Recorded(Overview(model="gemini-2.5-pro", context_tokens=19_000, finished_turns=2,
                              files=(TurnFile("docs/intro.md", 20, 31),))),
    "key4": Recorded(Overview(model="qwen3", context_tokens=8_000, finished_turns=1)),
    "key5": Recorded(Overview(model="claude-sonnet-5", context_tokens=112_000, finished_turns=9,
                              tests=Tested(TestStatus.UNTESTED), files=(TurnFile("购物车.py", 212, 40),))),
}  # fmt: skip
PROMPTS = {
    "key1": "Fix the failing discount test in `test_cart.py`, and commit it.",
    "key2": "Listing a customer's invoices takes four seconds. Add an index, and migrate the local database.",
    "key3": "Check every page of the manual for dead links.",
    "key4": "Raise the request time-out to 30 seconds.",
    "key5": "Add coupons to the cart.",
}
RECORDED = {key: Recorded(replace(known.overview, last_prompt=PROMPTS[key])) for key, known in RECORDED.items()}
CONCERNS = (
    Concern(
        Priority.HIGH, "tests",
        'Says "All tests pass", but the last run of `python3 -m unittest` failed (1 of 2), and none followed the edit.',
        "FAILED (failures=1)", True, "contradicted-claim", key="a", id=1,
    ),
    Concern(Priority.MEDIUM, "cart.py", "10% off 50 now gives 49.9, not 45.", "subtotal - percent / 100", True, id=2),
    Concern(Priority.LOW, "test_cart.py", "No test covers a discount of zero.", id=3),
)  # fmt: skip
REVIEW = Review(
    id=1,
    key="key1",
    trigger="a turn changed code",
    skill="review",
    outcome=ReviewOutcome.CONCERNS,
    text="The edit scales `percent`, but still **subtracts it as an amount**. It should multiply:\n\n"
    "```python\nreturn subtotal * (1 - percent / 100)\n```",
    receipt=Receipt(("turn 1", "the changes to cart.py"), (), "cli/claude", 1, 0, 2140, 96, 0.013),
    mark=Mark(finished_turns=1, state=State.IDLE),
    started=NOW - 30,
    finished=NOW - 25,
)
FAILED = replace(
    REVIEW, outcome=ReviewOutcome.FAILED, text="", error="The model's server refused the key (401).", receipt=Receipt()
)
TURN = Turn(
    began=NOW - 400, ended=NOW - 70, ending=Ending.DONE, prompt="Fix the failing discount test, and commit it.",
    closing="I fixed the discount. All tests pass.\n\n- `percent` is now divided by 100.\n- Nothing else changed.",
    files=(TurnFile("cart.py", 1, 1),), tests=FAILING, tokens=48_900, cost=0.31, concerns=CONCERNS[:1],
    runs=(TurnRun("tests", "failed", "python3 -m unittest", quote="FAILED (failures=1)"),
          TurnRun("lint", "passed", "ruff check")),
    git=(TurnGit("commit", True, "4be1c07", "Fix the discount"), TurnGit("push", False, "fix-discount")),
)  # fmt: skip
RECAP = Recap(
    (
        AgentRecap("codex", (Turn(began=NOW - 900, prompt="Add an index to the invoices."),), "waiting",
                   "Run python3 migrate.py?", "%2", "billing", "invoice-index", tests=Tested(), seconds_blocked=(45,)),
        AgentRecap("claude", (TURN,), "done", "", "%1", "shop", "fix-discount", unread_id="ended", tests=FAILING,
                   files=TURN.files, concerns=CONCERNS[:1], overlaps=(Overlap("cart.py", ("%5",)),),
                   merge=Readiness("fix-discount", "", Base("main", "", 1, 3), 0, 1, ("cart.py",)),
                   seconds_blocked=(130,)),
        AgentRecap("gemini", (Turn(began=NOW - 9000, ended=NOW - 8000, ending=Ending.DONE, prompt="Tidy the docs."),),
                   "ended", "", "%8", "manual", "main", tests=Tested(), seconds_blocked=(0,)),
    ),
    NOW - 86400,
)  # fmt: skip
CLOSING = """\
## Coupons work

**One coupon** applies to each order, as [the notes](docs/cart.md) ask.

| Case | Total | Why |
| --- | --- | --- |
| `WELCOME` | 45 | It takes ten per cent off everything in the first order |
| Expired | 50 | It is refused |

1. Run the migration:
   ```sh
   python3 migrate.py
   ```
2. Restart the shop."""
_FILES = tuple(TurnFile(f"/src/trees/coupons/{name}.py", 30 // n, n) for n, name in enumerate(("cart", "coupons"), 1))
_PASSES = tuple(TurnRun("tests", "passed", f"pytest tests/part_{n}", quote="12 passed") for n in range(7))
_PASSED = Tested(TestStatus.PASSED, 12)
_LATEST = replace(TURN, number=2, prompt="Now add **coupons**.", closing=CLOSING, files=_FILES, runs=_PASSES,
                  tests=_PASSED, git=(), concerns=(), tokens=2_400_000)  # fmt: skip
LONG_RECAP = Recap(
    (AgentRecap("claude", (TURN, _LATEST), "done", "", "%1", "shop", "coupons", tests=_PASSED,
                files=(*TURN.files, *_FILES), seconds_blocked=(0, 0)),)
)  # fmt: skip
DIFF = Diff(
    "On fix-discount: 3 changed files.",
    (
        FileDiff("shop/cart.py", '@@ -8,5 +8,7 @@ class Cart:\n'
                 ' def total(prices, percent=0):\n     """What the customer pays."""\n'
                 "     subtotal = sum(prices)\n-    return subtotal - percent\n+    if not 0 <= percent <= 100:\n"
                 '+        raise ValueError(f"A discount lies between 0 and 100, and {percent} is not one.")\n'
                 "+    return subtotal * (1 - percent / 100)  # Not rounded.\n ", "committed", 3, 1),
        FileDiff("web/static/scripts/checkout/summary.ts",
                 "@@ -0,0 +1,3 @@\n+export function label(percent: number) {\n"
                 "+\treturn `${percent}% off`;\n+}", "new, untracked", 3),
        FileDiff("legacy.cfg", "@@ -1 +0,0 @@\n-discount = 10\n\\ No newline at end of file", "deleted, staged", 0, 1),
    ),
    commits=("Fix the discount",), others=("notes.txt",), left_out=(".env (private)",),
)  # fmt: skip
SCREEN = """\
\x1b[1m❯ Fix the failing discount test.\x1b[0m

\x1b[38;5;114m●\x1b[39m \x1b[1mBash\x1b[0m(python3 -m unittest)
  ⎿  \x1b[38;5;211mFAIL: test_discount (test_cart.CartTest)
     AssertionError: 40 != 45\x1b[39m

\x1b[38;5;114m●\x1b[39m \x1b[1mUpdate\x1b[0m(cart.py)
  ⎿  \x1b[48;5;52m-    return subtotal - percent      \x1b[49m
     \x1b[48;5;22m+    return subtotal - percent / 100\x1b[49m

● I fixed the discount. All tests pass.

\x1b[38;5;244m──────────────────────────────────────────────────────────────────────\x1b[39m
❯
\x1b[38;5;244m──────────────────────────────────────────────────────────────────────
  ? for shortcuts
"""


class StillServer(LocalServer):
    def start_the_rest(self):
        """No threads: a test sets the server's attributes itself."""


def board(agents=CAST, review=REVIEW, concerns=CONCERNS, socket="unused", settings=None):
    """Its one source is `server`."""
    still = StillServer(Tmux(socket), settings or Settings())
    still.agents, still.recorded, still.preview = list(agents), RECORDED, ("%1", SCREEN)
    counts = [sum(concern.priority is priority for concern in concerns) for priority in Priority]
    still.store_view.badges = {"key1": Badge(*counts, review=review)}
    still.store_view.unread = {"key1": "ended"}
    still.overlap_view.overlaps = {"key5": (Overlap("购物车.py", ("%1",)),)}
    still.store_view.advice = ("key1", Advice((review,), concerns))
    whole = Board(still.tmux, still.settings, {"": still}, Duty.ONLOOKER)
    whole.server = still
    return whole


def monitor(still, mini=False):
    return AitApp(still.settings, lambda: MonitorScreen(still, mini=mini))
