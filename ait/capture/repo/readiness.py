"""How near a checkout's work is to being merged, as plain values."""

from msgspec import Struct


class Base(Struct, frozen=True):
    """The branch that the work would be merged into, and the commits that only one of the two has."""

    name: str
    commit_id: str
    ahead: int
    behind: int


class Readiness(Struct, frozen=True):
    branch: str = ""
    operation: str = ""
    """`rebase`, `merge` or the like, while one is under way."""
    base: Base | None = None
    uncommitted: int | None = None
    """Files. None if git could not say."""
    unpushed: int | None = None
    """Commits that no remote is known to have. None without a remote."""
    conflicts: tuple[str, ...] | None = None
    """Between what is committed and the base. None if there is no telling."""
    problem: str = ""
