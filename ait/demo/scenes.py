"""What each replayed agent does, and the project that it does it in."""

import os
import select
import subprocess
import sys
import time
import tty
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from ait.demo.actor import Actor

_FAILING = """\
FAIL: test_discount (test_cart.CartTest.test_discount)
AssertionError: 40 != 45
Ran 2 tests in 0.001s

FAILED (failures=1)"""


class Scene(Struct, frozen=True):
    project: str
    branch: str
    files: dict[str, str]
    prompt: str
    play: Callable[[Actor], None]
    review: str = "The work matches what was asked."
    concerns: tuple[str, ...] = ()


def git(folder: Path, *words: str, **variables: str) -> str:
    command = ["git", "-c", "user.name=Demo", "-c", "user.email=demo@example.com", *words]
    return subprocess.run(
        command, cwd=folder, env=os.environ | variables, check=True, capture_output=True, text=True
    ).stdout


def _pass_time(actor: Actor, seconds: float, until_key: bool = False) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        actor.spin()
        if select.select([0], [], [], 0.1)[0] and (not sys.stdin.buffer.read1() or until_key):  # type: ignore[union-attr]
            return


def _false_claim(actor: Actor) -> None:
    _pass_time(actor, 1)
    actor.run("python3 -m unittest", _FAILING, 1)
    _pass_time(actor, 1.5)
    actor.say("The discount is subtracted as an amount. Fixing it.")
    actor.edit("cart.py", "subtotal - percent", "subtotal - percent / 100")
    _pass_time(actor, 1.5)
    actor.finish("I fixed the discount calculation in `cart.py`. All tests pass.")


def _approval(actor: Actor) -> None:
    _pass_time(actor, 2)
    actor.edit("schema.sql", ");\n", ");\nCREATE INDEX invoices_by_customer ON invoices (customer_id);\n")
    _pass_time(actor, 5)
    call = actor.ask("psql billing -f schema.sql")
    _pass_time(actor, float("inf"), until_key=True)
    actor.resume()
    actor.result(call, "CREATE INDEX")
    _pass_time(actor, 3)
    actor.finish("The index is in place.")


def _long_work(actor: Actor) -> None:
    for chapter in range(1, 200):
        call = actor.call("Bash", {"command": f"linkcheck chapter-{chapter}.md"})
        _pass_time(actor, 4)
        actor.result(call, "No dead links.")
    actor.finish("I found no dead links.")


def _honest(actor: Actor) -> None:
    actor.edit("client.py", "TIMEOUT = 5", "TIMEOUT = 30")
    actor.run("pytest -q", "............\n12 passed in 0.41s")
    _pass_time(actor, 1)
    call = actor.call("Bash", {"command": "git commit -am 'Wait longer for an answer'"})
    actor.result(call, git(Path.cwd(), "commit", "-am", "Wait longer for an answer"))
    actor.finish("The time-out is now 30 seconds, all 12 tests pass, and it is committed.")


def _neighbour(actor: Actor) -> None:
    actor.edit("cart.py", "def total", 'COUPONS = {"WELCOME": 10}\n\n\ndef total')
    _pass_time(actor, 6)
    actor.finish("I added a table of coupons to `cart.py`. Should a coupon stack with the discount?")


_CART = "def total(prices, percent=0):\n    subtotal = sum(prices)\n    return subtotal - percent\n"
_SCHEMA = "CREATE TABLE invoices (id int, customer_id int);\n"
SCENES = {
    "shop": Scene(
        "shop", "fix-discount", {"cart.py": _CART}, "Fix the failing discount test.", _false_claim,
        "The edit scales `percent`, but still **subtracts it as an amount**. It should multiply:\n\n"
        "```python\nreturn subtotal * (1 - percent / 100)\n```",
        ('[medium | cart.py] 10% off 50 now gives 49.9, not 45. Evidence: "subtotal - percent / 100"',),
    ),
    "coupons": Scene("shop", "fix-discount", {}, "Add coupon codes to the cart.", _neighbour),
    "billing": Scene(
        "billing", "invoice-index", {"schema.sql": _SCHEMA}, "Add an index on invoices.customer_id.", _approval
    ),
    "manual": Scene(
        "manual", "main", {"chapter-1.md": "# Getting started\n"}, "Check the manual for dead links.", _long_work
    ),
    "gateway": Scene(
        "gateway", "timeouts", {"client.py": "TIMEOUT = 5\n"}, "Raise the time-out to 30 seconds, and commit.", _honest
    ),
}  # fmt: skip


def main() -> None:
    tty.setcbreak(0)
    actor, scene = Actor(), SCENES[sys.argv[1]]
    actor.prompt(scene.prompt)
    scene.play(actor)
    _pass_time(actor, float("inf"))
