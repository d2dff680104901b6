"""The project's files as an agent shadow may see them: what is committed, and what the followed agent changed."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from ait.capture.repo import files, git, status
from ait.capture.repo.changes import Changes
from ait.capture.repo.git import Git
from ait.errors import AitError
from ait.models.invocation import Denies
from ait.privacy.redaction import Redactor
from ait.text import counted, one_line

MAX_MATCHES = 100
MAX_SEARCHED_CHARACTERS = 256 << 20
DENIED = "denied by your CLI's own rules"
_OF_OTHERS = "changed by someone other than the agent"
_LINE_SHOWN = 300
_FILES_AT_ONCE = 200


def root_of(cwd: str) -> Path:
    if not os.path.isdir(cwd):
        raise AitError("The agent's folder is gone, or on another machine.")
    return repo.root if (repo := git.locate(cwd)) else files.real(Path(cwd))


class ServedFiles:
    """For one tool call. All text that it returns is masked."""

    def __init__(self, root: Path, work: Changes, denies: Denies, redactor: Redactor) -> None:
        self._root, self._work, self._denies, self._redactor = root, work, denies, redactor
        self._changed = {Path(os.path.normpath(root / file.path)) for file in work.files}
        self._of_others = {Path(os.path.normpath(root / name)) for name in work.not_its_own}
        self._uncommitted: dict[Path, set[str]] = {}

    def read(self, path: str) -> str:
        file = self._place(path)
        if reason := self._refusals([file]).get(file):
            raise AitError(f"{one_line(path, 200)} is not served: {reason}.")
        return "\n".join(f"{number}\t{line}" for number, line in self._lines(files.read_text(file))) or "It is empty."

    def list(self, path: str) -> str:
        folder = self._place(path)
        inside = (file.relative_to(folder).parts for file in self._under(folder) if not self._denies(file))
        entries = Counter(parts[0] + "/" * (len(parts) > 1) for parts in inside if parts)
        lines = (f"{name} ({counted(count, 'file')})" if "/" in name else name for name, count in entries.items())
        return self._redactor.clean("\n".join(lines)) or "No file there is committed, or changed by the agent."

    def search(self, text: str, path: str) -> str:
        if not text.strip():
            raise AitError("Give some text to search for.")
        found = [*islice(self._matches(text.casefold(), self._place(path)), MAX_MATCHES + 1)]
        if len(found) > MAX_MATCHES:
            found[-1] = f"Only the first {MAX_MATCHES} are shown. Narrow the search."
        return "\n".join(found) or "No line of the files that are served has it."

    def _matches(self, wanted: str, folder: Path) -> Iterator[str]:
        """Only masked text is matched, or a secret could be guessed letter by letter."""
        candidates = self._holding(wanted, folder)
        while batch := [*islice(candidates, _FILES_AT_ONCE)]:
            refused = self._refusals([file for file, _ in batch])
            for file, text in batch:
                for number, line in () if file in refused else self._lines(text):
                    if wanted in line.casefold():
                        name = self._redactor.clean(one_line(str(file.relative_to(self._root))))
                        yield f"{name}:{number}: {one_line(line, _LINE_SHOWN)}"

    def _holding(self, wanted: str, folder: Path) -> Iterator[tuple[Path, str]]:
        searched = 0
        for file in self._under(folder):
            with suppress(files.UnreadableError):
                text = "" if file.is_symlink() else files.read_text(file)
                searched += len(text)
                if wanted in text.casefold():
                    yield file, text
            if searched > MAX_SEARCHED_CHARACTERS:
                raise AitError("There is over 256 MB of text to search there. Name a smaller folder.")

    def _lines(self, text: str) -> Iterator[tuple[int, str]]:
        return enumerate(self._redactor.clean(text).splitlines(), 1)

    def _place(self, path: str) -> Path:
        place = Path(os.path.normpath(self._root / path))
        if "\0" in path or path.startswith("~") or not place.is_relative_to(self._root):
            raise AitError(f"{one_line(path, 200)} is not served: it is outside the project, {self._root}.")
        return place

    def _under(self, folder: Path) -> Iterator[Path]:
        return (file for file in sorted(self._known) if file.is_relative_to(folder) and os.path.lexists(file))

    @cached_property
    def _known(self) -> set[Path]:
        listed = Git(self._root).run("ls-files", "-z", "--recurse-submodules") if self._work.repo else b""
        return self._changed | {self._root / name for name in git.names(listed)}

    def _refusals(self, wanted: Sequence[Path]) -> dict[Path, str]:
        reasons: dict[Path, str] = {}
        tracked: dict[Path, dict[str, Path]] = defaultdict(dict)
        for file in wanted:
            if file not in self._known:
                reasons[file] = "it is neither a committed file nor one that the agent changed"
            elif files.real(file) != file:
                reasons[file] = "it is a link"
            elif self._denies(file):
                reasons[file] = f"it is {DENIED}"
            elif file in self._of_others:  # The agent's `git add -A` may have committed it.
                reasons[file] = f"it is {_OF_OTHERS}"
            elif file not in self._changed:  # The agent's changes have been through the filter.
                repo = git.locate(file.parent)
                root = repo.root if repo else self._root
                tracked[root][str(file.relative_to(root))] = file
        for root, named in tracked.items():
            if root not in self._uncommitted:
                self._uncommitted[root] = set(status.read(Git(root), None).origins)
            barred = dict.fromkeys(named.keys() & self._uncommitted[root], _OF_OTHERS)
            reasons |= {named[name]: f"it is {why}" for name, why in (barred | Git(root).off_limits(named)).items()}
        return reasons
