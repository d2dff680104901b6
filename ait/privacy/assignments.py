"""Finding the value that belongs to a secret's name, in the syntax of any common language or settings file.

Each way of reading looks a bounded distance ahead, or takes all that it has looked at.
"""

import re
import string
from collections.abc import Iterator

from ait.patterns import regex, word_set
from ait.privacy import layout, syntax, values
from ait.privacy.layout import Span
from ait.privacy.names import SIGNS, Promise, promise

_SIGN = regex(rf"(?:{SIGNS})[a-z0-9_-]{{0,60}}")
# Most names are everyday words such as `key`, in a line that goes on with no literal and no long word.
_NOTHING_FOLLOWS = regex(
    r"""(?! ?(?:[:=\[\\]|\r?\n))(?![^\n]{0,200}?(?:["'`<]|[\w+/=-]{16}))[^\n]{0,200}(?<![=:(|?\r])\r?\n"""
)
_DIRECTIVES = word_set("requirepass masterauth rootpw bindpw")
_USUAL_VARIABLES = word_set("value input hashed plain encrypted current other given entered stored generated candidate")
_NOT_AFTER_FLAG = word_set("flag flags option options argument is and or to for the with in as if on when instead from")


def find(text: str, lowered: str) -> Iterator[tuple[str, int, int]]:
    """The kind and the span of each value that is given to a secret-looking name."""
    done = 0
    for sign in _SIGN.finditer(lowered):
        start, end = sign.span()
        if start < done:
            continue
        if text[start - 1 : start] not in ' \t\n"(.':
            start -= len(_name_start(text[max(0, start - 60) : start]))
        name = text[start:end].rstrip("-")
        if not (level := promise(name)):
            continue
        if level is not Promise.WEAK or text[start - 1 : start] == "." or not _NOTHING_FOLLOWS.match(text, end):
            for span in _Site(text, name, start, start + len(name)).values():
                done = span[1]
                yield ("random text" if level is Promise.WEAK else "credential"), *span


def _name_start(before: str) -> str:
    lead = before.rstrip(string.ascii_letters + string.digits + "_-")
    start = before[len(lead) :]
    return start[1:] if lead.endswith("\\") and start[:1] in ("n", "r", "t") else start


def _reads_as_name(value: str) -> bool:
    return value.isalpha() and bool(promise(value))


class _Site:
    """One place where a secret's name stands."""

    def __init__(self, text: str, name: str, start: int, end: int) -> None:
        self._text, self._name, self._start, self._end = text, name, start, end
        self._lead = text[max(0, start - 120) : start].rpartition("\n")[2]
        self._level = promise(name)
        if name.lower() == "key" and (owner := re.search(r"(\w{1,30})\.$", self._lead)):
            self._name = f"{owner[1]}.{name}" if promise(f"{owner[1]}.{name}") is Promise.STRONG else name
            self._level = promise(self._name)

    def values(self) -> list[Span]:
        if self._lead.lower().endswith(("--- ", "tests ", "checks ", "</")):  # A test's verdict, or a closing tag.
            return []
        ways = (
            self._compared,
            self._expansion,
            self._paired,
            self._assigned,
            self._element,
            self._in_call,
            self._spaced,
        )
        for way in ways:
            if spans := way():
                return spans
        return []

    def _compared(self) -> list[Span]:
        """`"x" == password`"""
        found = ("==" in self._lead or "!=" in self._lead) and re.search(
            r"""(["'])([^"']+)\1 ?[=!]==? ?[\w.$]*$""", self._lead
        )
        offset = self._start - len(self._lead)
        return self._literal((offset + found.start(2), offset + found.end(2))) if found else []

    def _expansion(self) -> list[Span]:
        """`${DB_PASSWORD:-x}`"""
        opened = self._text[self._end : self._end + 1] in (":", "=") and re.search(r"\$\{[\w.]*$", self._lead)
        found = syntax.EXPANSION.match(self._text, self._end) if opened else None
        return self._literal(found.span("value")) if found else []

    def _paired(self) -> list[Span]:
        if found := syntax.PAIRED.match(self._text, self._end):
            if found[0].endswith(">"):
                return self._element(found.end() - 1)
            return self._value(found.end(), literal=self._name.isupper() or found[0].endswith(("=", "value ")))
        offset = max(0, self._start - 300)
        if self._lead.rstrip("\"':= ").endswith(("name", "key")) and (
            found := syntax.VALUE_FIRST.search(self._text, offset, self._start)
        ):
            return self._value(found.start("value"), literal=True)
        return []

    def _assigned(self) -> list[Span]:
        text = self._text
        if not (found := syntax.ASSIGNS.match(text, self._end)):
            return []
        how, at = found["how"], found.end()
        if self._lead.endswith(("? ", '? "', "? '", "case ", 'case "', "case '")) and how.strip() == ":":
            return []
        if quote := re.match(syntax.QUOTE, text[at : at + 4]):
            opened = self._lead.count(quote[0][-1]) + found[0].count(quote[0][-1])
            if opened % 2 and re.match(r"[\s),+;.\]]|$", text[at + len(quote[0]) : at + len(quote[0]) + 1]):
                return []  # It closes the string that the name stands in, as in a prompt.
        if how.endswith(("==", "!=")):
            return self._quoted(at)
        lines = layout.block(text, self._start, at)
        if first := next(lines, None):
            return [first, *lines] if self._begins_secret(text[slice(*first)][:300]) else []
        if long_string := syntax.LONG_STRING.match(text, at):
            return self._literal(long_string.span("value"))
        if text[at : at + 1] in ("\n", "\r", "\\", "[", "(") and (listed := self._listed(at)):
            return listed
        if spans := self._value(at, literal=self._is_text(found[0], at)):
            return spans
        later = syntax.LATER_FALLBACK.match(text, at)
        return self._quoted(later.end()) if later else []

    def _is_text(self, between: str, at: int) -> bool:
        """Whether a bare value is part of a command, a URL or a string, as opposed to an argument of a call."""
        if self._text[self._end] == ":" and self._lead.endswith(("-H '", '-H "', "--header '", '--header "')):
            return True
        if between != "=":
            return False
        if self._name.isupper() or self._name[0] == "-" or self._lead.endswith((";", "?", "&", "=")):
            return True
        after = layout.bare(self._text, at)[1]
        in_call = self._lead.count("(") > self._lead.count(")") and not re.search(
            r"""["'][^"']*\w=[^"',]*$""", self._lead
        )
        return not (in_call or layout.begins_line(self._lead) or self._text[after : after + 1] in (",", ")", ";"))

    def _begins_secret(self, line: str) -> bool:
        return not values.stands_in(line) if self._level is Promise.STRONG else values.is_secret(self._name, line)

    def _listed(self, at: int) -> list[Span]:
        """A value on the next line, or several in a list."""
        if (declared := layout.declared_value(self._text, self._start, at)) is not None:
            return self._value(declared, literal=True)
        return [span for start in layout.items(self._text, self._start, at) for span in self._value(start)]

    def _element(self, at: int | None = None) -> list[Span]:
        tagged = at or ("<" in self._lead and re.search(r"""<[\w:.]*$|<[^<>]*=["'][\w.]*$""", self._lead))
        found = syntax.ELEMENT.match(self._text, at or self._end) if tagged else None
        return self._literal(found.span("value")) if found else []

    def _in_call(self) -> list[Span]:
        """`setPassword("x")`, `define("PASSWORD", "x")` and `env.PASSWORD || "x"`"""
        text, end = self._text, self._end
        if found := syntax.FALLS_BACK.match(text, end) or syntax.TYPED_IN.match(text, end):
            return self._quoted(found.end())
        if found := syntax.NEXT_ARGUMENT.match(text, end):
            called = re.search(
                r"""[\w>]\(\s*(?:(?:conn|req|h|env|driver), ?)?\\?["'`][\w.:#/-]*$""",
                text[max(0, self._start - 100) : self._start],
            )
            spans = self._quoted(found.end()) if called else []
            return [span for span in spans if self._is_last_argument(span)]
        sets = self._name.lower().startswith(("set", "with")) or self._lead.endswith(".") or self._name.istitle()
        sets = sets or self._lead.endswith("string ") or text.startswith(".", end)
        if sets and not re.match(r"(?i)get|read|load|fetch|find|delete|has", self._name):
            found = syntax.ONLY_ARGUMENT.match(text, end)
            return self._quoted(found.end()) if found else []
        return []

    def _is_last_argument(self, span: Span) -> bool:
        """And not the next name in a list of names."""
        value = self._text[slice(*span)]
        is_name = value.isidentifier() and not values.is_mixed(value) and promise(value) and "_" in value
        return not is_name and bool(
            re.match(rf"""{syntax.QUOTE}(?:,?\s*[).]|, ["'][^"' ]+ )""", self._text[span[1] : span[1] + 40])
        )

    def _spaced(self) -> list[Span]:
        """`--password x`, `ENV PASSWORD x`, and a line of a settings file that has no sign between the two."""
        if not (
            found := syntax.SPACED.match(self._text, self._end)
            or (self._name[0] == "-" and syntax.NEXT_ARGUMENT.match(self._text, self._end))
        ):
            return []
        at = found.end()
        word = layout.bare(self._text, at)
        value = self._text[slice(*word)]
        if self._name[0] == "-" or syntax.SETS.search(self._lead):
            if found[0].startswith("   ") and not layout.ends_line(self._text, word[1]):
                return []  # The column of descriptions in a program's help.
            if value[:1] in ("-", "=", "|") or value in _NOT_AFTER_FLAG or (value.isupper() and value.isalpha()):
                return []
            return self._quoted(at) if "," in found[0] else self._value(at, literal=True)
        if syntax.BINDS.search(self._lead):
            return self._quoted(at)
        if not layout.begins_line(self._lead):
            return []
        quoted = layout.quoted(self._text, at)
        if not layout.ends_line(self._text, quoted[1] + 1 if quoted else word[1], ";"):
            return []
        distinct = values.is_mixed(value) or self._name in _DIRECTIVES or "_" in self._name or self._lead.endswith(".")
        settled = self._name == "password" and layout.among_settings(self._text, self._start)
        return self._quoted(at) or (self._value(at) if distinct or settled or self._lead.endswith("enable ") else [])

    def _value(self, at: int, *, literal: bool = False) -> list[Span]:
        """`literal` says that even without quotes it is no variable."""
        if anchor := syntax.ANCHOR.match(self._text, at):
            at = anchor.end()
        if syntax.WRAPPED.match(self._text, at):
            return self._quoted(at)
        stops = (
            "&#"
            if self._lead.endswith(("?", "&"))
            else ";"
            if layout.in_connection_string(self._text, self._start, at)
            else ""
        )
        span = layout.bare(self._text, at, stops)
        value = self._text[slice(*span)]
        alone = literal or (self._text[self._end] == ":" and not self._text.startswith(" ", span[1]))
        if not values.is_secret(self._name_at(span[1], alone=alone), value[:300]):
            return []
        if literal or stops:
            is_call = re.match(r"[A-Za-z_][\w.]*(?:\(|\[[\"']|\.[a-z_]+\)?$)|[(\[{]", value) and not values.is_mixed(
                value
            )
            return (
                []
                if is_call or re.match(r"(?:os|process|self|settings)\.|\w+[(\[]$", value)
                else [layout.whole(self._text, span, stops)]
            )
        return [layout.rest_of_setting(self._text, span, self._lead)] if self._is_no_variable(value, span) else []

    def _is_no_variable(self, value: str, span: Span) -> bool:
        """Without quotes, a word is a secret in a settings file, and a variable or a type in a program."""
        text = self._text
        if (
            re.fullmatch(r"[\w+/=-]{12,}|[\w+/=.~-]{24,}", value)
            and values.is_opaque(value)
            and not _reads_as_name(value)
        ):
            return True
        if values.is_garbled(value):
            return True
        as_setting = layout.is_setting(text, self._lead, self._start, span[1])
        if values.is_code(value):
            dotted = re.fullmatch(r"[\w.!@#$%^&*-]+", value) and (
                values.is_mixed(value)
                or value[0].isupper()
                or (": " in text[self._end : span[0]] and self._lead.endswith("."))
            )
            return bool(
                as_setting and dotted and not re.match(r"(?:var|local|data|module|self|this)\.", value)
            ) and not promise(value.rpartition(".")[2])
        if not value.isidentifier():
            return len(value) >= 4 and (as_setting or (values.is_mixed(value) and not re.search(r"[(\[<]", value)))
        if as_setting:
            between = text[self._end : span[0]]
            if value in _USUAL_VARIABLES and " =" in between:
                return False
            is_name = (
                promise(value) and len(re.split(r"_|(?<=[a-z])(?=[A-Z])", value)) > 1 and not values.is_mixed(value)
            )
            is_type = (
                re.search(r"(?:Str|String|Bytes|Type|Key|Token|Secret|Field)$", value) and not self._name.isupper()
            )
            return not is_type and not (is_name and " =" in between)
        if promise(value):
            return False
        if self._level is Promise.STRONG and re.fullmatch(r"[A-Za-z]{4,}\d+", value):
            return True
        return self._is_plain_field(value, span)

    def _is_plain_field(self, value: str, span: Span) -> bool:
        """A word in a record on one line, as YAML and logs write them. A variable would be named again nearby."""
        return (
            re.fullmatch(r"[A-Za-z][a-z]{4,}", value) is not None
            and value.lower() not in _USUAL_VARIABLES
            and layout.in_printed_record(self._text, self._lead, span[1])
            and self._text.count(value, max(0, span[0] - 2000), span[1] + 2000) == 1
        )

    def _quoted(self, at: int) -> list[Span]:
        wrapped = syntax.WRAPPED.match(self._text, at)
        span = layout.quoted(self._text, wrapped.end()) if wrapped else None
        is_key = span and wrapped and "{" in wrapped[0] and self._text.startswith(":", span[1] + 1)
        return self._literal(span) if span and not is_key else []

    def _literal(self, span: Span) -> list[Span]:
        value = self._text[span[0] : min(span[1], span[0] + 300)]
        return [span] if values.is_secret(self._name_at(span[1] + 1), value) else []

    def _name_at(self, end: int, *, alone: bool = False) -> str:
        """In a command, a URL, a settings file or JSON, `token` is no parser's. Its value ends at `end`."""
        if self._name.lstrip("-").lower() != "token":
            return self._name
        in_json = re.match(r'\\?": ?\\?"', self._text[self._end : self._end + 6])
        settled = layout.is_setting(self._text, self._lead, self._start, end)
        return (
            "access_token"
            if alone or in_json or settled or layout.in_printed_record(self._text, self._lead, end)
            else self._name
        )
