"""What is kept of a change: its shape, with none of the file's content."""

from msgspec import Struct, field

from ait.bounded import digest
from ait.capture.transcript.clipping import head
from ait.facts.edits.change import Change, defined_tests
from ait.facts.roles import BUILT_OR_RUN, Role, role_of
from ait.patterns import regex

KEPT_NAMES = 24
_PACKAGE = regex(
    r"^(?:(?:packages|apps|crates)/[\w-]+/)?(?:src|packages|apps|crates|internal|pkg)/"
    r"(?!(?:dist|build|out|target|bin|obj|coverage|te?mp)$)[a-zA-Z][\w-]*$"
)
_DEFINITION = regex(r"(?:export |pub |async )*(?:def|func|function|fn|class|const) (?:\([^()]*\) )?(\w{4,})")


class FileEdit(Struct, omit_defaults=True):
    path: str = field(name="path_id")
    place: int = 0
    """Among the changes of its call."""
    added: int = 0
    removed: int = 0
    whole: bool = False
    created: bool = False
    deleted: bool = False
    affects_behaviour: bool = False
    digest: int = 0
    inverse: int | None = None
    """The digest of the change that it would undo."""
    tests_before: tuple[int, ...] = ()
    tests_after: tuple[int, ...] = ()
    """Digests of their names."""
    tests_added: tuple[tuple[int, str], ...] = ()
    names_removed: tuple[str, ...] = ()
    """Functions and classes that it takes out of the source."""

    @property
    def role(self) -> Role:
        return role_of(self.path)

    @property
    def removes_code(self) -> bool:
        """Most of what `rm` takes is a cache, a build's output or a scratch file."""
        if not self.deleted or "node_modules" in self.path:
            return False
        role = self.role
        return role in BUILT_OR_RUN or (role is Role.DATA and bool(_PACKAGE.search(self.path)))


def of_change(change: Change, place: int) -> FileEdit:
    created = change.whole and not change.old
    edit = FileEdit(change.path, place, *change.line_counts, change.whole, created, change.deleted)
    edit.digest, edit.inverse = change.digest, change.inverse if change.old else None
    if not change.affects_behaviour:
        return edit
    edit.affects_behaviour = True
    if change.role is Role.TEST or ("def test_" in change.new and "assert" in change.new):
        old, new = dict.fromkeys(defined_tests(change.old)), defined_tests(change.new)
        edit.tests_before, edit.tests_after = tuple(map(digest, old)), tuple(map(digest, new))
        added = [name for name in new if name not in old] if len(new) > len(old) else []
        edit.tests_added = tuple((digest(name), head(name, 120)) for name in added[-KEPT_NAMES:])
    elif change.role is Role.SOURCE and change.old:
        names = (match[1] for match in filter(None, map(_DEFINITION.match, change.removed)))
        edit.names_removed = tuple(name for name in names if name not in change.new)[-KEPT_NAMES:]
    return edit
