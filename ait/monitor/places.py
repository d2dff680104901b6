"""The tmux servers and the hosts that the user has named."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ait.config import Host, Settings
from ait.errors import AitError
from ait.text import one_line
from ait.tmux.server import Tmux

_NAME = re.compile(r"\w[\w.@:%+\[\]/-]{0,99}")
"""No option, and nothing that a shell or a ProxyCommand would act on."""


class Machines(Struct, frozen=True):
    servers: Sequence[Tmux]
    hosts: Sequence[Host] = ()

    @property
    def named_servers(self) -> dict[str, Tmux]:
        """By `Agent.source`. A lone server needs no name."""
        named = {str(tmux.socket) if len(self.servers) > 1 else "": tmux for tmux in self.servers}
        if both := named.keys() & {host.name for host in self.hosts}:
            raise AitError(f"{both.pop()!r} names both a socket and a host. Give the socket by its path.")
        return named

    @property
    def servers_to_ask(self) -> dict[str, Tmux]:
        """With hosts, this machine needs no tmux of its own."""
        if not self.hosts:
            return self.named_servers
        import shutil

        return self.named_servers if shutil.which("tmux") else {}


def chosen_hosts(names: Sequence[str], settings: Settings) -> list[Host]:
    """Those of the settings, and then those of the command line. A name in both keeps the command that it was given."""
    hosts: dict[str, Host] = {}
    for each in (*settings.hosts, *names):
        host = Host(each) if isinstance(each, str) else each
        if not _NAME.fullmatch(host.name):
            raise AitError(
                f"{one_line(host.name, 100)!r} is no name of a host. Give one as for ssh, such as me@devbox."
            )
        if host.command or host.name not in hosts:
            hosts[host.name] = host
    return list(hosts.values())
