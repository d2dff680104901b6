"""The column under a secret's name, in a database client's output, a CSV file or a Markdown table."""

import re
from collections.abc import Iterator

from ait.patterns import regex
from ait.privacy import values
from ait.privacy.layout import Span
from ait.privacy.names import Promise, promise

SIGNS = ("pass", "pwd", "secret", "token", "api_key", "apikey")
_NAME = r'"?[A-Za-z_]\w{0,40}(?: \w{1,20}){0,3}"?'
_HEADER = regex(
    rf"(?m)^\+?(?:(?P<bar> {{0,20}}[|│]?(?: {{0,80}}{_NAME} {{0,80}}[|│]){{1,60}}(?: {{1,80}}{_NAME})? {{0,80}})"
    r'|"?\w{1,40}"?(?P<sign>[,;\t])(?:"?\w{1,40}"?(?P=sign)){0,60}"?\w{1,40}"?)\r?$'
)
_ROW = regex(r"\n([^\n]+)")
_RULE = regex(r"[-+|=: ─┼├┤\r]+")


def find(text: str, lines: list[Span]) -> Iterator[Span]:
    """`lines` are those that may be a table's header."""
    done = 0
    for header in (header for span in lines for header in _HEADER.finditer(text, *span)):
        cell = re.compile(rf"""(?:^|(?<=[{header["sign"] or "|│"}]))(?:"[^"]*"|[^{header["sign"] or "|│"}])*""")
        names = [name.strip('+" \r') for name in cell.findall(header[0])]
        secret = [at for at, name in enumerate(names) if promise(name) is Promise.STRONG or name.lower() == "token"]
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
