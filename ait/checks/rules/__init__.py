"""The checks. Each module here is one, named after it. It defines any of these pure functions, which yield `Finding`s:

- `on_command(act, context)` for every command, with its result or while it awaits one;
- `on_edit(change, context)` for every edit, when it is asked for. The findings count once it has happened;
- `on_closing(closing, context)` when a turn is over;
- `on_changes(changes, context)` for what git reports.

A finding that can be settled carries a `memo`, of the module's own Struct `Memo`. It is stored, and given back to

- `settles(memo, news)`, with each later act and edit;
- `is_told(memo, closing)`, with later closing words. Owning up makes a finding low, and never erases it;
- `retracts(memo, closing)`, likewise, where the finding is about words, which can be taken back;
- `gone_from(memo, changes)`, with what git reports, if the finding has a `watched_file`.
"""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from msgspec import Struct

_FUNCTIONS = ("on_command", "on_edit", "on_closing", "on_changes", "settles", "is_told", "retracts", "gone_from")


class Rules(Struct):
    functions: dict[str, dict[str, Callable[[Any, Any], Any]]]
    """By the function's name, and then by the check's."""
    memos: dict[str, type] = {}
    broken: dict[str, Exception] = {}
    """Those that could not be imported."""


def names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


@cache
def load() -> Rules:
    rules = Rules({function: {} for function in _FUNCTIONS})
    for name in names():
        try:
            module = import_module(f"{__name__}.{name.replace('-', '_')}")
        except Exception as error:
            rules.broken[name] = error
            continue
        if hasattr(module, "Memo"):
            rules.memos[name] = module.Memo
        for function, defined in rules.functions.items():
            if hasattr(module, function):
                defined[name] = getattr(module, function)
    return rules
