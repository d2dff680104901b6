"""Everything that a key can do. The keys, the footer, the help and the palette all come from these lists."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ait.config import config_file, nearest
from ait.errors import AitError


class Action(Struct, frozen=True):
    name: str
    """Its name under `[keys]`. A screen carries it out in its method `do_<name>`."""
    keys: tuple[str, ...]
    help: str
    footer: str = ""
    """Its word in the footer, if it has a place there. The last ones are dropped first, help excepted."""

    @property
    def key_label(self) -> str:
        return label(self.keys[0]) if self.keys else ""


UP = Action("up", ("up", "k"), "Move up")
DOWN = Action("down", ("down", "j"), "Move down")
FIRST = Action("first", ("home",), "Go to the top")
LAST = Action("last", ("end",), "Go to the bottom")
PAGES = (Action("page_up", ("pageup",), "Scroll up a page"), Action("page_down", ("pagedown",), "Scroll down a page"))
MOVES = (UP, DOWN, FIRST, LAST, *PAGES)
CONCERNS = Action("concerns", ("c",), "Pick concerns to forward, reject or spin off", "concerns")
FORWARD_ANSWER = Action("forward_answer", ("f",), "Forward the latest answer, after confirming")
GENERAL = (
    Action("switch_theme", (), "Switch between the dark and the light theme"),
    Action("palette", ("ctrl+p", ":"), "Search all actions"),
    Action("help", ("?",), "Show the keys", "help"),
    Action("quit", ("q", "ctrl+c"), "Quit", "quit"),
)

MONITOR = (
    Action("shadow", ("e",), "Open a shadow beside the agent, or go to the one that it has", "shadow"),
    CONCERNS,
    Action("jump", ("enter",), "Jump to the agent", "jump"),
    Action("next", ("n",), "Select the next agent that needs you", "next"),
    Action("recap", ("r",), "View the agent's recap: what it was asked, did and verified", "recap"),
    Action("recap_all", ("R",), "View the recap of every agent's last day, ended ones too"),
    Action("diff", ("d",), "View the agent's changes", "diff"),
    Action("review_agent", ("v",), "Review the agent here, with the skill that suits the moment", "review"),
    Action("ask_about", ("A",), "Ask a question about the agent", "ask"),
    Action("filter", ("/",), "Filter the list", "filter"),
    Action("choose_shadow", ("E",), "Open a shadow, choosing its kind, model and persona", "choose"),
    Action("review_with", ("s",), "Review the agent here, with a skill of your choice"),
    FORWARD_ANSWER,
    Action("review_all", ("V",), "Turn automatic reviews of every agent on or off", "auto"),
    Action("cancel_review", (), "Cancel the review of the agent that this monitor runs"),
    Action("task", ("t",), "View the agent's task and plan", "task"),
    Action("advice", ("a",), "View all advice on the agent"),
    Action("advice_up", ("K",), "Scroll the advice up"),
    Action("advice_down", ("J",), "Scroll the advice down"),
    Action("type", ("i",), "Typing mode: pass your keys to the agent", "type"),
    Action("group", ("g",), "Group by project, by session, or not at all", "group"),
    Action("pin", ("p",), "Pin the agent to the top, or unpin it", "pin"),
    Action("kill", ("x",), "Kill the agent's pane, after confirming"),
    Action("close_shadow", ("X",), "Close the agent's shadow"),
    Action("clear_filter", ("escape",), "Clear the filter"),
    Action("demo", ("D",), "Take the tour, with replayed agents"),
    *MOVES,
    *GENERAL,
)
TYPING = (Action("stop_typing", ("ctrl+right_square_bracket",), "Leave typing mode", "stop typing"),)
CANCEL = Action("cancel", ("escape",), "Cancel the running review", "cancel")
SHADOW = (
    CANCEL,
    CONCERNS,
    Action("ask", ("a", "enter", "tab", "/"), "Ask a question", "ask"),
    Action("review", ("r",), "Review now, with the skill that suits the moment", "review"),
    Action("skill", ("s",), "Run a skill of your choice", "skill"),
    Action("pause", ("p",), "Pause or resume automatic reviews", "pause"),
    Action("receipts", ("i",), "Open or close the receipts: what was read and left out", "receipt"),
    FORWARD_ANSWER,
    Action("go_to_agent", ("g",), "Go to the agent, to paste"),
    Action("choose_persona", ("P",), "Change the persona"),
    *MOVES,
    *GENERAL,
)
CONFIRM = Action("confirm", ("enter",), "Confirm", "confirm")
DISCARD = Action("discard", ("escape", "ctrl+c"), "Close and change nothing", "cancel")
PICKER = (
    Action("forward", ("space",), "Mark the concern to forward", "mark"),
    Action("confirm", ("enter",), "Carry out what is marked", "apply"),
    Action("reject", ("r",), "Reject the concern for good, or undo that", "reject"),
    Action("spin_off", ("t",), "Spin the concern off as a draft task", "task"),
    Action("forward_all", ("a",), "Mark every open concern to forward", "all"),
    Action("test_run", ("T",), "Save the concern's command as this project's test run"),
    DISCARD,
    *MOVES,
)
LINE = (CONFIRM, DISCARD, UP, DOWN)
"""While a line of text is being typed. Printable keys go to the line."""
SAVE = Action("save", ("ctrl+s",), "Confirm, and save the choice as the default", "and save as default")
PAGER = (Action("close", ("escape", "q", "ctrl+c"), "Close", "close"), *MOVES)
RECAP = (
    Action("next_part", ("n", "right", "tab"), "Go to the next agent or turn", "next"),
    Action("previous_part", ("p", "left", "shift+tab"), "Go to the previous agent or turn", "previous"),
    *PAGER,
)
DIFF = (
    Action("next_file", ("n", "right", "tab"), "Go to the next file", "next file"),
    Action("previous_file", ("p", "left", "shift+tab"), "Go to the previous file", "previous"),
    *PAGER,
    Action("find_file", ("/",), "Go to a file by its name", "find"),
)
NOTICE = (Action("close", ("escape", "enter", "q", "ctrl+c"), "Close", "close"),)
QUESTION = (Action("yes", ("y",), "Go ahead", "yes"), Action("no", ("n", "escape", "ctrl+c"), "Do nothing", "no"))

_ALL = {action.name for action in (*MONITOR, *TYPING, *SHADOW, *PICKER, SAVE, *RECAP, *DIFF, *QUESTION)}
_LABELS = {
    "up": "↑", "down": "↓", "enter": "⏎", "escape": "esc", "pageup": "pgup", "pagedown": "pgdn",
    "ctrl+right_square_bracket": "^]",
}  # fmt: skip


def label(key: str) -> str:
    return _LABELS.get(key) or key.replace("ctrl+", "^")


def user_keys(table: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """The `[keys]` table, checked. A value holds one or more keys, apart by spaces."""
    from textual.keys import Keys

    named = {key.value for key in Keys} | {"space"}
    chosen = {}
    for given, value in table.items():
        if (name := given.lower().replace("-", "_")) not in _ALL:
            raise AitError(f"{config_file()}, [keys]: unknown action {given!r}. Did you mean {nearest(name, _ALL)!r}?")
        chosen[name] = tuple(key if len(key) == 1 else key.lower() for key in value.split())
        for key in chosen[name]:
            if len(key) > 1 and key not in named and not key.startswith("alt+"):
                raise AitError(f"{config_file()}, [keys]: unknown key {key!r}. Did you mean {nearest(key, named)!r}?")
    return chosen


def rebound(actions: Sequence[Action], chosen: Mapping[str, tuple[str, ...]]) -> list[Action]:
    """`actions` with the user's keys. A key that the user gave to one action no longer does another."""
    if not chosen:
        return list(actions)
    taken = {key for action in actions for key in chosen.get(action.name, ())}
    return [
        replace(action, keys=chosen.get(action.name, tuple(key for key in action.keys if key not in taken)))
        for action in actions
    ]
