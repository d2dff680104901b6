"""Telling `password = "hunter2"` from `password = request.password`."""

import re
import string
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache

from msgspec import Struct

from ait.patterns import regex
from ait.privacy import secret_rules as rules

_ASSIGNMENT = regex(rules.ASSIGNMENT)


class Promise(Enum):
    """How surely a name holds a secret."""

    NONE = 0
    WEAK = 1
    """Also an everyday word of programming, such as `token`."""
    STRONG = 2


class _Site(Struct, frozen=True):
    """A value that follows a secret-looking name."""

    lead: str
    name: str
    how: str
    """What stands between the name and the value, spaces included."""
    value: str
    after: str
    quoted: bool

    @property
    def strong(self) -> bool:
        return promise(self.name) is Promise.STRONG


@lru_cache(maxsize=1024)
def promise(name: str) -> Promise:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    shouted = name.isupper() and len(words) > 1
    for index, word in reversed(list(enumerate(words))):
        if re.fullmatch(rules.ABOUT_A_SECRET, word):
            break
        if word.endswith(("password", "passwd", "passphrase", "secret", "apikey", "secretkey", "accesskey")):
            return Promise.STRONG
        if word in ("key", "token") and index and re.fullmatch(rules.KINDS_OF_KEY, words[index - 1]):
            return Promise.STRONG
        if shouted and word in ("pass", "pwd", "token", "pat", "dsn") and index == len(words) - 1:
            return Promise.STRONG
        if word.endswith("token") or word in ("pass", "auth", "credential", "credentials"):
            return Promise.WEAK
        if (word == "key" and shouted and "public" not in words) or (word == "pwd" and name != "PWD"):
            return Promise.WEAK
    return Promise.NONE


def stands_in(value: str) -> bool:
    """Whether `value` is a reference, a path or a blank, where the secret itself would be."""
    return bool(re.fullmatch(rules.NOT_A_VALUE, value.lower()) or re.match(rules.PLACEHOLDER, value))


def is_mixed(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def find(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    """Spans of the values that are assigned to secret-looking names."""
    done = 0
    for match in _ASSIGNMENT.finditer(lowered):
        before = text[max(0, match.start() - 60) : match.start()]
        lead = before.rstrip(string.ascii_letters + string.digits + "_-")
        name = before[len(lead) :] + text[match.start() : match.start("how")]
        if match.start() < done or promise(name) is Promise.NONE:
            continue
        quoted = bool(match["quote"])
        start, end = match.span("quoted" if quoted else "bare")
        site = _Site(lead, name, text[slice(*match.span("how"))], text[start:end], text[end : end + 2], quoted)
        if _holds_secret(site):
            # Without quotes, what ends a value depends on where it stands.
            stops = "&#<" if lead.endswith(("?", "&")) else ";<" if lead.endswith((";", "<")) else ""
            rest = None if quoted else re.compile(rf"""[^\s"'`{stops}]*[^\s"'`{stops},;]""").match(text, start)
            done = rest.end() if rest else end
            yield start, done


def _holds_secret(site: _Site) -> bool:
    if len(site.value) < 4 or stands_in(site.value) or _names_something(site) or site.lead.endswith("--- "):
        return False
    if site.how.strip() in ("", "is", ",", ">"):
        return _mentioned(site)
    return _literal(site) if site.quoted else _bare(site)


def _names_something(site: _Site) -> bool:
    """The name over again, or that of a variable or header, as in `OPENAI_API_KEY` and `x-api-key`."""
    name, value = (re.sub(r"[_-]", "", text.lower()) for text in (site.name, site.value))
    shaped = len(value) < 80 and re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|[xX](?:-[A-Za-z]+)+", site.value)
    return name.endswith(value) or bool(shaped and promise(site.value) is not Promise.NONE)


def _is_code(value: str) -> bool:
    """A call, an index, a path through objects, or the last argument of something."""
    return re.match(r"[&*!(]*[A-Za-z_]\w*(?:[(\[{)\]}]|:$|(?:\??\.|::|->)[A-Za-z_])|[(\[{|]", value) is not None


def _literal(site: _Site) -> bool:
    value = site.value
    if not site.strong:
        opaque = (is_mixed(value) and sum(map(str.isdigit, value)) >= 2) or (
            site.quoted and re.search("[a-z]{20}", value)
        )
        return len(value) >= 8 and bool(opaque) and re.search(r"[\s{]|://", value) is None
    if " " in value:  # A passphrase, unless it is a label or a sentence about one.
        sentence = re.match(r"[A-Z][a-z]+ [a-z]+\b(?!.*\d)", value) or re.search("(?i)password|token|key", value)
        return value[0].isalnum() and not sentence
    return True


def _bare(site: _Site) -> bool:
    """Without quotes, a value is a secret in a shell or a settings file, and a variable in a program."""
    value = site.value
    shell = site.how == "=" and (site.name.isupper() or site.name[0] == "-" or site.lead.endswith((";", "?", "&")))
    settings = site.how.endswith(": ") or site.how == "="
    if _is_code(value) and not (is_mixed(value) and (shell or (settings and not re.search(r"[(\[)]", value)))):
        return False
    if not site.strong:
        return len(value) >= (8 if shell else 12) and _literal(site)
    if shell or len(value) < 6:
        return shell
    if not value.isidentifier():
        return True
    if is_mixed(value):
        return not re.fullmatch(r"(?:[A-Z]+[a-z]+\d*)+[A-Z][a-z]+|[A-Z]{2}[a-z]+\d|[a-z]+_[a-z]+\d", value)
    own_line = re.fullmatch(r"[ \t+-]*(?:[\w.]+\.)?", site.lead.rpartition("\n")[2]) and site.after[:1] in ("", "\n")
    return bool(settings and own_line and value.islower())


def _mentioned(site: _Site) -> bool:
    """`--password x`, `the password is x`, `setenv("PASSWORD", "x")` and `<password>x</password>`."""
    how, value = site.how.strip(), site.value
    if how == ">":
        return site.lead.endswith("<") and site.after == "</" and _literal(site)
    if how == "," and not (site.quoted and site.lead.endswith(('("', "('"))):
        return False
    if how == "" and not (site.name.startswith("--") or site.name.isupper()):
        return site.strong and len(value) >= 8 and is_mixed(value) and (site.quoted or value.rstrip(".!").isalnum())
    return len(value) >= 6 and is_mixed(value) and not _is_code(value) and _literal(site)
