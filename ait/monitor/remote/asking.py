"""One question to each of several hosts, for a command that runs once."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ait.config import Host
from ait.errors import AitError
from ait.monitor.one_look import Look
from ait.monitor.remote import values
from ait.monitor.remote.failures import Pause
from ait.monitor.remote.link import PATIENCE, Link

T = TypeVar("T")
UNATTENDED_PATIENCE = 8.0


class HostAnswer(Struct, Generic[T], frozen=True):
    host: str
    value: T | None = None
    failure: str = ""


@contextmanager
def asking(
    hosts: Sequence[Host], question: Callable[[Link], T], *, unattended: bool = False
) -> Iterator[Iterator[HostAnswer[T]]]:
    """All are asked at once, while the caller does its own work. `unattended` is for a command that a timer runs."""

    def ask(link: Link) -> HostAnswer[T]:
        name = link.host.name
        if unattended and (reason := Pause(link.host).reason):
            return HostAnswer(name, failure=reason)
        try:
            with closing(link):
                link.open(UNATTENDED_PATIENCE if unattended else PATIENCE)
                return HostAnswer(name, question(link))
        except AitError as error:
            return HostAnswer(name, failure=str(error))

    links = [Link(host) for host in hosts]
    with ThreadPoolExecutor(len(links) or 1) as pool:
        try:
            yield pool.map(ask, links)
        finally:
            for link in links:
                link.close()


def look_there(link: Link, with_overlaps: bool = True) -> Look:
    found: Look = link.call("look", with_overlaps)
    rows = (values.placed(row, link.host.name) for row in found.rows)
    return replace(found, rows=[row for row in rows if row])
