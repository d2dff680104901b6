"""The recent edits that can change what the code does."""

from msgspec import Struct, field

from ait.bounded import remember
from ait.facts.edits.file_edit import KEPT_NAMES, FileEdit
from ait.facts.roles import Role, role_of

_KEPT_FILES = 24


class PastEdit(Struct, frozen=True):
    path: str = field(name="path_id")
    moment: int
    line: int

    @property
    def role(self) -> Role:
        return role_of(self.path)


class EditHistory(Struct):
    latest: dict[str, PastEdit] = {}
    """The latest edit to each file."""
    tests: dict[int, tuple[str, PastEdit]] = {}
    """The tests that the agent added, by the digest of their name."""
    removed_names: list[str] = []
    """Functions and classes that the agent took out of the source."""

    @property
    def new_tests(self) -> dict[str, PastEdit]:
        return dict(self.tests.values())

    def since(self, moment: int, *roles: Role) -> list[PastEdit]:
        return [edit for edit in self.latest.values() if edit.moment > moment and edit.role in roles]

    def put(self, path: str, edit: PastEdit | None) -> None:
        if edit:
            remember(self.latest, path, edit, _KEPT_FILES)
        else:
            self.latest.pop(path, None)

    def record_definitions(self, edit: FileEdit, place: PastEdit) -> None:
        for name, (_, added) in list(self.tests.items()):
            covered = name in edit.tests_before or edit.whole or edit.deleted
            if added.path == edit.path and covered and name not in edit.tests_after:
                del self.tests[name]
        for name, text in edit.tests_added:
            remember(self.tests, name, (text, place), KEPT_NAMES)
        if edit.names_removed:
            self.removed_names = list(dict.fromkeys((*self.removed_names, *edit.names_removed)))[-KEPT_NAMES:]
