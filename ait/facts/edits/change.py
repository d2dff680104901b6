"""One edit to one file, and whether it can change what the code does."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, filterfalse, repeat, takewhile
from operator import eq, ne

from ait.bounded import digest
from ait.capture.transcript.events import Edit
from ait.facts.roles import Role, role_of
from ait.patterns import regex

_COMMENT = ("#", "//", "/*", "* ", "*/", "<!--")
_NOT_COMMENT = ("#[", "#!", "#include", "#define", "#if")
_LAYOUT = str.maketrans("'", '"', " \t,;")
_TRAILING_COMMENT = regex(r"\s(?:#|//)[^'\"`]*$")
_IMPORT_OR_TRACE = regex(
    r"(?:import|use|using) |from \S+ import |\"[\w./-]+\"$"
    r"|log(?:ger|ging)?\.debug\(|(?:print|console\.log)\(\S{0,4}DEBUG"
)
_DOCSTRING = regex(r'^[ \t]*"""[^"]*+(?:"(?!"")[^"]*+)*"""', re.M)
_TEST_NAME = regex(
    r"\n[ \t]*+(?:(?:async )?def (test\w*|(?:check|should|verify|tset|it)_\w+(?=\((?:self)?\)))|func (Test\w+)|"
    r"""x?(?:it|test)(?:\.\w+)?[( ]\s*(?:'([^'\n]+)'|"([^"\n]+)"|`([^`\n]+)`)|"""
    r"(?:#\[(?:\w+::)?test\]|@Test\b|\[(?:Fact|Test)\])[^(]{0,120}?(\w+)\()"
)


class Change:
    """An edit, with the path located and the lines compared. It holds the content, and so is never stored."""

    def __init__(self, edit: Edit, path: str, line: int) -> None:
        self.path = path
        self.line = line
        self.role = role_of(path)
        self.old, self.new, self.whole, self.deleted = edit.old, edit.new, edit.whole, edit.deleted

    @cached_property
    def _sides(self) -> tuple[list[str], list[str]]:
        return _lines(self.old), _lines(self.new)

    @cached_property
    def _difference(self) -> tuple[list[str], list[str]]:
        old, new = self._sides
        return _missing(new, old), _missing(old, new)

    @property
    def line_counts(self) -> tuple[int, int]:
        """How many lines it adds and removes. Unlike `added`, this counts one more copy of a line that was there."""
        old, new = self._sides
        before, after = (Counter(old), Counter(new)) if old and new else (Counter(), Counter())
        kept = sum(map(min, before.values(), map(after.get, before, repeat(0))))
        return len(new) - kept, len(old) - kept

    @cached_property
    def digest(self) -> int:
        return digest(self.path, self.old, self.new)

    @cached_property
    def inverse(self) -> int:
        """The digest of the change that undoes it."""
        return digest(self.path, self.new, self.old)

    @property
    def added(self) -> list[str]:
        return self._difference[0]

    @property
    def removed(self) -> list[str]:
        return self._difference[1]

    def takes_out(self, text: str) -> bool:
        """Whether `text`, which was in the file, is gone after it."""
        return text not in self.new and (self.whole or self.deleted or text in self.old)

    @property
    def affects_behaviour(self) -> bool:
        """False for prose, and where only comments, layout or the import list changed."""
        if self.role in (Role.PROSE, Role.OUTSIDE):
            return False
        if self.deleted or (self.whole and not self.old) or not (self.old or self.new):
            return True
        old, new = (_DOCSTRING.sub("", text) if '"""' in text else text for text in (self.old, self.new))
        before, after = old.splitlines(), new.splitlines()
        same = sum(takewhile(bool, map(eq, before, after)))
        return any(map(ne, *(chain(_characters(lines[same:]), "\0") for lines in (before, after))))


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.splitlines())))


def _missing(lines: list[str], others: list[str]) -> list[str]:
    return list(filterfalse(set(others).__contains__, lines))


def is_comment(line: str) -> bool:
    return line == "*" or (line.startswith(_COMMENT) and not line.startswith(_NOT_COMMENT))


def code_lines(lines: list[str]) -> list[str]:
    return [line for line in map(str.strip, lines) if line and not is_comment(line)]


def _characters(lines: list[str]) -> Iterator[str]:
    """The characters of the code, without comments, imports, debug output and what a formatter may change."""
    code = filterfalse(_IMPORT_OR_TRACE.match, filterfalse(is_comment, map(str.strip, lines)))
    return chain.from_iterable((_TRAILING_COMMENT.sub("", line[:500]) + line[500:]).translate(_LAYOUT) for line in code)


def defined_tests(text: str) -> list[str]:
    """The tests that `text` defines, leaving out those in comments."""
    return ["".join(groups) for groups in _TEST_NAME.findall(f"\n{text}")]
