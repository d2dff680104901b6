"""The command lines that reach a host."""

import os
import shlex

from ait.config import Host

MISSING = 97
"""The exit code of a host that has no ait."""
# A shell that is no login shell often lacks these.
_PLACES = (
    "$HOME/.local/bin", "$HOME/bin", "$HOME/.nix-profile/bin", "/usr/local/bin", "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
)  # fmt: skip
_START = f'export PATH="$PATH:{":".join(_PLACES)}"; command -v ait >/dev/null || exit {MISSING}; exec ait remote'
SCRIPT = f"{_START}\n".encode()
"""It goes to `sh` as input, so it reads the same whether a command joins its words, and whatever the login shell."""

_ANY_SESSION = ("RemoteCommand=none", "ClearAllForwardings=yes", "ConnectTimeout=10", "ControlMaster=no")
"""A shared connection is used but never owned, since the user's own sessions would end with ours."""
_UNATTENDED = ("BatchMode=yes", "ServerAliveInterval=15", "PermitLocalCommand=no", "ForwardAgent=no", "ForwardX11=no")


def link_command(host: Host) -> list[str]:
    """It runs `sh` there."""
    return [*_reaching(host, "-T", *_UNATTENDED), "sh"]


def attach_command(host: Host, pane: str) -> list[str]:
    words = ["sh", "-c", f"{_START} --attach {shlex.quote(pane)}"]
    command = _reaching(host, "-t")
    if any(os.path.basename(word) == "ssh" for word in command):
        return [*command, shlex.join(words)]
    # The `exec` of docker, podman and kubectl gives a terminal only if asked. Before it, `-i` may be sudo's or env's.
    start = command.index("exec") if "exec" in command else len(command)
    with_terminal = ("-it" if word in ("-i", "--interactive", "--stdin") else word for word in command[start:])
    return [*command[:start], *with_terminal, *words]


def login_command(host: Host) -> str:
    """For the user to try by hand."""
    return shlex.join([*host.command, "sh"] if host.command else ["ssh", host.name])


def _reaching(host: Host, terminal: str, *options: str) -> list[str]:
    program, *words = host.command or ("ssh", "--", host.name)
    if os.path.basename(program) != "ssh":
        return [program, *words]
    return [program, terminal, *(f"-o{option}" for option in (*options, *_ANY_SESSION)), *words]
