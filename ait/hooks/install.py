"""Putting our hooks into an agent's settings file, and taking them out again."""

import hashlib
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ait.capture import plugins
from ait.errors import AitError
from ait.hook import notes_folder
from ait.hooks import json_text
from ait.hooks.settings import HookSettings
from ait.paths import state_dir

_MARKER = " -m ait.hook "
_SIZE_LIMIT = 8 << 20


def supported() -> dict[str, HookSettings]:
    return plugins.parts("hooks", HookSettings)


def settings_file(agent: str) -> Path:
    return supported()[agent].file()


def present(agent: str) -> bool:
    """Whether the user seems to have this agent."""
    return settings_file(agent).parent.is_dir() or shutil.which(agent) is not None


def installed(agent: str) -> bool:
    path = settings_file(agent)
    return any(_ours(_parsed(path, _read(path))))


def install(agent: str) -> bool:
    """Say whether the file changed."""
    path = settings_file(agent)
    before = _read(path)
    wanted = {event: _handler(agent, ours) for event, ours in supported()[agent].events.items()}
    found = [(route[1], handler) for route, handler in _ours(_parsed(path, before))]
    if len(found) == len(wanted) and dict(found) == wanted:
        return False
    original = _original(path, before) if found else before
    after = _with_hooks(original or "{}\n", wanted)
    _write(_backup(path), json.dumps({"before": original, "after": after}))
    _write(path, after)
    return True


def uninstall(agent: str) -> bool:
    """Say whether the file changed."""
    path = settings_file(agent)
    text = _read(path)
    if changed := any(_ours(_parsed(path, text))):
        _write(path, _original(path, text))
    _backup(path).unlink(missing_ok=True)
    # A note that no hook renews would outlast a /clear.
    shutil.rmtree(notes_folder(), ignore_errors=True)
    for folder in (_backup(path).parent, state_dir()):
        with suppress(OSError):
            folder.rmdir()
    return changed


def _handler(agent: str, event: str) -> dict[str, object]:
    # By its interpreter, since `ait` may be off the agent's PATH or be another program. -P keeps the repository's
    # own modules out, and $HOME suits settings that are shared between machines.
    python = Path(sys.executable)
    at_home = python.is_relative_to(Path.home()) and Path.home() != Path("/")
    program = '"$HOME"/' + shlex.quote(str(python.relative_to(Path.home()))) if at_home else shlex.quote(str(python))
    command = f"{program} -P{_MARKER}{event} $PPID >/dev/null 2>&1 || true"
    return {"type": "command", "command": command, "timeout": supported()[agent].timeout}


def _ours(settings: dict[str, Any]) -> Iterator[tuple[json_text.Route, object]]:
    for event, groups in settings.get("hooks", {}).items():
        for at, group in enumerate(groups if isinstance(groups, list) else ()):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for index, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                if isinstance(handler, dict) and _MARKER in str(handler.get("command")):
                    yield ("hooks", event, at, "hooks", index), handler


def _with_hooks(text: str, wanted: dict[str, dict[str, object]]) -> str:
    if not text.strip():
        text = "{}\n"
    if "hooks" not in json_text.parse(text):
        text = json_text.add(text, (), {}, "hooks")
    for event, handler in wanted.items():
        if event not in json_text.parse(text)["hooks"]:
            text = json_text.add(text, ("hooks",), [], event)
        text = json_text.add(text, ("hooks", event), {"hooks": [handler]})
    return text


def _original(path: Path, text: str | None) -> str | None:
    """The file without our hooks: the very bytes of the backup, unless it has been edited since."""
    with suppress(OSError, ValueError, KeyError):
        backup = json.loads(_backup(path).read_bytes())
        if backup["after"] == text:
            before: str | None = backup["before"]
            return before
    while text and (found := next(_ours(json_text.parse(text)), None)):
        text = json_text.remove(text, _outermost_alone(json_text.parse(text)["hooks"], found[0]))
    return text


def _outermost_alone(hooks: Any, route: json_text.Route) -> json_text.Route:
    """Our handler, or what would be left empty without it."""
    groups = hooks[route[1]]
    if len(groups[route[2]]["hooks"]) > 1:
        return route
    return route[: 3 if len(groups) > 1 else 2 if len(hooks) > 1 else 1]


def _backup(path: Path) -> Path:
    return state_dir("hook-backups") / f"{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}.json"


def _read(path: Path) -> str | None:
    try:
        if path.stat().st_size > _SIZE_LIMIT:
            raise AitError(f"{path} is over {_SIZE_LIMIT >> 20} MB, so it was left alone.")
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        raise AitError(f"{path} is not UTF-8, so it was left alone. Save it again in that encoding.") from error
    except OSError as error:
        raise AitError(f"Cannot read {path}: {error.strerror}.") from error


def _parsed(path: Path, text: str | None) -> dict[str, Any]:
    try:
        settings = json_text.parse(text) if text and text.strip() else {}
    except (json.JSONDecodeError, RecursionError) as error:
        raise AitError(f"{path} is not valid JSON, so it was left alone: {error}.") from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    events = {event for part in supported().values() for event in part.events}
    if not isinstance(hooks, dict) or any(not isinstance(hooks[event], list) for event in events & hooks.keys()):
        raise AitError(f'{path} was left alone: it should be an object, whose "hooks" has a list for each event.')
    return dict(settings)


def _write(path: Path, text: str | None) -> None:
    """Replace the file in one step, through a link and with its permissions. With no text, remove it."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.ait")
    try:
        if text is None:
            path.unlink()
            with suppress(OSError):
                path.parent.rmdir()
            return
        if path.exists() and not os.access(path, os.W_OK):
            raise AitError(f"{path} is read-only, so it was left alone.")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600)
        draft.write_bytes(text.encode())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise AitError(f"Cannot write {path}: {error.strerror}.") from error
