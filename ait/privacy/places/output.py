"""Secrets as programs print them: in dumps of objects, in aligned lists, and on the line after an announcement."""

from ait.privacy.places.place import Place
from ait.privacy.values import is_code, is_garbled, is_opaque, is_unusual

_SIGNS = "pass|secret|token|api_key|apikey"
_NAME = r"(?i:[a-z_]{0,30}(?:password|passwd|secret|token|api_?key))"
_LINE_END = r"(?=\r?\n|\Z)"

PLACES = (
    Place(_SIGNS, rf"(?<![\w\])])\[{_NAME}(?::\w{{1,40}}){{0,2}}\] => (?P<value>\S{{3,300}}){_LINE_END}"),  # PHP.
    Place('"]=>', rf'\["{_NAME}"[^\]\n]{{0,80}}\]=>\s{{1,80}}string\(\d+\) (?P<value>"[^\n]{{1,300}}")', spreads=True),
    Place("map[", rf"\bmap\[(?:[^\n\]]{{0,300}}? )?{_NAME}:(?P<value>[^\s\]]{{3,300}})"),  # Go.
    Place(
        _SIGNS,
        rf"(?m)^(?=[A-Z]){_NAME}(?: {{2,40}}: |\t)(?P<value>\S{{4,300}}){_LINE_END}",
        lambda value: not is_code(value),
    ),
    Place(
        "password|token|secret",
        r"(?i)\b(?:password|token|secret)\b[^\n]{0,120}:\r?\n\s{0,40}" + rf"(?P<value>[^\s\"'`]{{8,300}}){_LINE_END}",
        lambda value: not is_code(value) and (is_unusual(value) or is_opaque(value) or is_garbled(value)),
    ),
)
