"""What a value is by its looks: a stand-in, plain words, a piece of code, or something that may be a secret."""

import re

from ait.patterns import regex, word_set
from ait.privacy.names import Promise, promise, words_of

_NO_VALUES = word_set("""
    true false yes no on off none null nil undefined empty unset string str bytes text number int integer boolean bool
    any unknown never object void required optional password secret token redacted hidden masked include omit
    same-origin inherit write read bearer basic ... n/a todo tbd enabled disabled
""")
_PLACEHOLDER = regex(
    r"\\?\$[{(]|\\?\$(?:[A-Z_][A-Z_\d]*|[a-z_]+(?:[A-Z][a-z]+)*"
    r"|[a-z_]*\d|env:\w+)\\?$|[#%]?\{.*\}$|\{\{|\{%|<[^>]*>$|<%"
    r"|\[masked|\[.*\]$|%[sv(]|%\w+%$|@\w+@$|__\w+__$|[*.:xX…•?_#-]+$|[\w-]{0,16}(?:\.\.\.|…|\*\*\*+)$|\\[nrt]$"
    r"|~?\.{0,2}/(?:[a-z._-]+|Users)/|\.{1,2}/|(?:op|vault|ref\+\w+)://"
    r"|(?:[~^]|[<>=]=? ?)?v?\d{1,4}\.\d{1,4}\.\d{1,4}(?:-[a-z]+[.\d]*)?$"
    r"|arn:aws|env[(:]|!(?:Ref|Sub|GetAtt|vault|secret|env)"
    r"|(?i:(?:[a-z]{2,8}[_-]){0,2}(?:your[_ -][a-z_ -]+|x{3,}|redacted(?:/g)?)$)"
    r"|[\w./-]+\.(?:pem|key|json|txt|ya?ml|crt|py|[jt]sx?|go|md)$"
)
_CODE = regex(r"[&*!(@$]*[A-Za-z_]\w*(?:[(\[{<)\]}]|[:?!]$|(?:[?!]?\.|::|->)[A-Za-z_(])|[(\[{|/\\=>~^]|[-!]+[(\w]\w*\W")
# Too long for a word, hard to say, or with digits in its middle.
_NO_WORD = regex(
    r"[a-z]{18}|[A-Z]{18}|(?i:[b-df-hj-np-tv-xz]{7})|\d[a-z]+\d|\d[A-Z]+\d|[a-z]\d+[a-z]{4}|[a-z]{4}\d+[a-z]|\d{5}"
)


def stands_in(value: str) -> bool:
    """Whether `value` is a reference, a path or a blank, where the secret itself would be."""
    return value.lower() in _NO_VALUES or bool(_PLACEHOLDER.match(value))


def is_mixed(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def is_code(value: str) -> bool:
    """A call, an index, a path through objects, or the last argument of something."""
    return _CODE.match(value) is not None


def is_garbled(value: str) -> bool:
    """Whether it has signs in an order that no language allows, as a generated password has."""
    mismatched = r"\([^()\[\]{}]*[\]}]|\[[^()\[\]{}]*[)}]|\{[^()\[\]{}]*[)\]]"
    return (
        re.search(rf"{mismatched}|[A-Za-z\d][#^~][A-Za-z\d].*[^\w\s]|[@$%&*^!?][@#%^~]|\d[$#^] ?\w", value) is not None
    )


def is_wordy(value: str) -> bool:
    """Whether it is made of words, as names and sentences are."""
    odd = sum(
        len(part)
        for part in re.findall(r"[A-Za-z\d]+", value)
        if _NO_WORD.search(re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z]{2})", " ", part)) or _is_scraps(part)
    )
    return odd * 3 <= len(value)


def _is_scraps(word: str) -> bool:
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", word)
    scraps = sum(len(part) < 3 for part in parts)
    return scraps >= 3 and scraps * 2 > len(parts)


def is_opaque(value: str, shortest: int = 12) -> bool:
    """Whether it looks made by a machine."""
    if len(value) < shortest or re.search(r"[\s{}()]|://|^\d{4}-\d\d-\d\d", value):
        return False
    return bool(re.search(r"[A-Za-z]|\d{16}", value)) and not is_wordy(value)


def is_unusual(value: str) -> bool:
    """No word of a sentence, and no name from a program."""
    if is_code(value) and not is_opaque(value, 20):
        return False
    return is_opaque(value, 8) or bool(re.fullmatch(r"[A-Za-z@$!_-]{4,}(?:\d{1,8}[!@#$%*?]*|[!@#%*]\w+!?)", value))


def names_something(name: str, value: str) -> bool:
    """The name over again, or that of a variable or header, as in `OPENAI_API_KEY` and `x-api-key`."""
    if len(value) > 80:
        return False
    mine, its = ("".join(words_of(text)) for text in (name, value))
    echoes = bool(re.fullmatch(r"[A-Za-z_ .:-]+", value)) and len(its) > 2 and mine.endswith(its)
    shaped = re.fullmatch(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[xX](?:-[A-Za-z]+)+", value)
    return echoes or bool(shaped and promise(value))


def is_secret(name: str, value: str) -> bool:
    """For a value that is surely a literal, such as one in quotes."""
    level = promise(name)
    if not level or len(value) < 3 + value.isdigit() or stands_in(value) or names_something(name, value):
        return False
    if level is Promise.WEAK:
        return not re.search(r"=\w|\[", value) and is_opaque(value, 16)
    if level is Promise.LIKELY:
        words = words_of(name)
        one_word = len(words) > 1 and re.fullmatch(r"[a-z]{9,}|[A-Za-z]{20,}", value) and words[-2] not in value.lower()
        return is_opaque(value, 8) or _is_like_a_password(value) or is_garbled(value) or bool(one_word)
    # With spaces it is a passphrase, unless it is a label, a sentence about one, or the code between two strings.
    sentence = re.match(r"[A-Z][a-z]+ [a-z]+\b(?!.*\d)", value) or re.search(r"(?i)password|token|\bkey\b|[;(]", value)
    return not (" " in value and (sentence or not value[0].isalnum())) and not re.search(r"\$\{[\w.]+[}:(]", value)


def _is_like_a_password(value: str) -> bool:
    """A word with digits or signs tacked on, or several words run together."""
    return bool(
        re.fullmatch(r"[A-Za-z@$!]{4,}(?:\d+[!@#$%*?]*|[!@#%*]+\d*)|[a-z]{14,}|(?=.*\d)[A-Za-z\d]{12,}|\d{6,}", value)
    )
