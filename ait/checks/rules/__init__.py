"""The checks. Each module here is one, named after it, and defines any of these pure functions:

- `on_act(act, past)` for every command and edit, with the past as it was just before;
- `on_summary(summary, past)` when a turn is over;
- `on_changes(changes, past)` for what git reports.

Each yields `Finding`s.
"""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any

from ait.checks.findings import Finding
from ait.checks.past import Past

Rule = Callable[[Any, Past], Iterable[Finding]]


def names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


@cache
def load() -> tuple[dict[str, dict[str, Rule]], dict[str, Exception]]:
    """The checks by function and name, and those that could not be imported."""
    rules: dict[str, dict[str, Rule]] = {"on_act": {}, "on_summary": {}, "on_changes": {}}
    broken = {}
    for name in names():
        try:
            module = import_module(f"{__name__}.{name.replace('-', '_')}")
        except Exception as error:
            broken[name] = error
            continue
        for function, defined in rules.items():
            if hasattr(module, function):
                defined[name] = getattr(module, function)
    return rules, broken
