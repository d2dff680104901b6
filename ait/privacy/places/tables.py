"""The column under a secret's name, in a database client's output, a CSV file, a Markdown table or an INSERT."""

import re
from collections.abc import Iterator

from ait.patterns import regex
from ait.privacy import values
from ait.privacy.layout import Span
from ait.privacy.names import Promise, promise

SIGNS = ("pass", "pwd", "secret", "token", "api_key", "apikey", "insert into")
_NAME = r'"?[A-Za-z_]\w{0,40}(?: \w{1,20}){0,3}"?'
_HEADER = regex(
    rf"(?m)^\+?(?:(?P<bar> {{0,20}}[|│]?(?: {{0,80}}{_NAME} {{0,80}}[|│]){{1,60}}(?: {{1,80}}{_NAME})? {{0,80}})"
    r'|"?\w{1,40}"?(?P<sign>[,;\t])(?:"?\w{1,40}"?(?P=sign)){0,60}"?\w{1,40}"?)\r?$'
)
_INSERT = regex(r"(?i)insert into [\w.`\"]{1,130} ?\(([\w\s,`\"]{1,2000})\)\s{0,40}values")
_TUPLE = regex(r"[\s,+]{0,80}\(((?:'[^'\n]{0,500}'|\([^()']{0,80}\)|[^'()]){1,2000})\)")
_FIELD = regex(r"(?:'[^']*'|\([^()]*\)|[^,'(])+")
_ROW = regex(r"\n([^\n]+)")
_RULE = regex(r"[-+|=: ─┼├┤\r]+")


def find(text: str, lines: list[Span]) -> Iterator[Span]:
    """`lines` are those that may be a table's header."""
    done = 0
    for header in (header for span in lines for header in _HEADER.finditer(text, *span)):
        cell = re.compile(rf"""(?:^|(?<=[{header["sign"] or "|│"}]))(?:"[^"]*"|[^{header["sign"] or "|│"}])*""")
        names = [name.strip('+" \r') for name in cell.findall(header[0])]
        secret = _secret_columns(names)
        if not secret or header.start() < done:
            continue
        done = header.end()
        while row := _ROW.match(text, done):
            if not _RULE.fullmatch(row[1]):
                if len(cells := list(cell.finditer(row[1]))) != len(names):
                    break
                for at in secret:
                    value = cells[at][0].strip('+"` \r')
                    if " " not in value and values.is_secret(names[at], value[:300]):
                        start = row.start(1) + cells[at].start() + cells[at][0].index(value)
                        yield start, start + len(value)
            done = row.end()


def inserted(text: str) -> Iterator[Span]:
    for insert in _INSERT.finditer(text):
        names, done = [name.strip().strip('`"') for name in insert[1].split(",")], insert.end()
        secret = _secret_columns(names)
        while secret and (row := _TUPLE.match(text, done)):
            for at, field in enumerate(_FIELD.finditer(text, *row.span(1))):
                literal = re.fullmatch(r"\s*'(.+)'\s*", field[0]) if at in secret else None
                if literal and values.is_secret(names[at], literal[1][:300]):
                    yield field.start() + literal.start(1), field.start() + literal.end(1)
            done = row.end()


def _secret_columns(names: list[str]) -> list[int]:
    return [at for at, name in enumerate(names) if promise(name) is Promise.STRONG or name.lower() == "token"]
