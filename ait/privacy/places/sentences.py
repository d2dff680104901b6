"""Secrets that somebody hands over in words. The vaguer the sentence, the odder the value has to look."""

import re

from ait.patterns import word_set
from ait.privacy.places.place import Place
from ait.privacy.values import is_code, is_garbled, is_mixed, is_opaque, is_unusual

_VALUE = r"""(?P<value>"[^"\n]{3,200}"|'[^'\n]{3,200}'|`[^`\n]{3,200}`|[^\s"'`]{3,200}(?<![.,;:)?]))"""
_PASSWORD = r"(?:pass(?:word|phrase|code|wd)|pwd?)"
_ANY_SECRET = rf"(?:{_PASSWORD}|secret|token|key|credentials?|creds|pin|login)"
_OWNER = r"(?:my|our|db|database|admin|root|sudo|ssh|wifi|staging|prod)"
_IS_LATER = r"(?: [\w'-]{1,20}){0,6}?(?: is(?: now)?:?| are| was|:| [=—–|-])\s{1,3}"
_ENDS = r"(?=[.,;!)]?(?:\s{0,9}$|\n)|[.,;!] | (?:and|but|so|if|for|by|btw|please|which|then|to|-|—) )"
_STATED = rf"{_PASSWORD}(?: (?:for|of|to|on|in|at) [^\n.,;]{{1,60}}?)?(?: is(?: now| still)?| was| will be|'s):?"
_TO_BE_USED = (
    rf"(?:set|changed?|reset) [^\n.,;]{{0,40}}?{_PASSWORD}(?: for \S{{1,40}})? to"
    rf"|(?:user(?:name)?|as) \S{{1,60}} (?:and |with |/ )?(?:the )?{_PASSWORD}:?"
    rf"|(?:with|using|the|and) (?:\w{{1,20}} )?{_PASSWORD}:"
)
_HANDED_OVER = (
    rf"{_OWNER} (?:\w{{1,20}} )?(?:{_PASSWORD}|secret|api key|token) is|(?:my|use the) {_PASSWORD}:?"
    rf"|{_PASSWORD} for [\w .-]{{1,40}}:|user(?:name)?: \S{{1,60}} pass(?:word)?:"
)
_IN_OTHER_LANGUAGES = (
    "passwort|kennwort|contraseña|contrasena|senha|mot de passe|parola|wachtwoord|lösenord|hasło|heslo|şifre|пароль"
    "|mật khẩu|kata sandi|密码|密碼|口令|密钥|パスワード|비밀번호"
)
_NO_PASSWORDS = word_set("""
    the not now still also just only already always never too very for from and that this there here what being set
    wrong right correct incorrect valid invalid missing empty blank fine okay good bad weak strong short long same
    different unknown sent shown kept known present absent something whatever mine ours yours secure insecure safe
    unsafe mandatory necessary sensitive plaintext plain public private random new old gone lost stale broken inside
    within below above reset field input manager hash policy with when you one any some all over under out read written
    pass authentication
""")


def _is_password(value: str) -> bool:
    """The sentence says that a password comes here, so a word will do, unless it describes one."""
    describes = value.lower() in _NO_PASSWORDS or re.fullmatch(r"[A-Za-z][a-z-]*(?:(?<!e)ed|ing|ly|ble|n't)", value)
    return is_unusual(value) or not (describes or is_code(value) or re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value))


def _is_passphrase(value: str) -> bool:
    words = value.split()
    return sum(map(_is_password, words)) * 4 >= len(words) * 3


PLACES = (
    Place("pass|pw", rf"(?i)\b(?:{_STATED}|{_TO_BE_USED}) {_VALUE}{_ENDS}", _is_password),
    Place("pass|pw|secret is|key is|token is", rf"(?i)\b(?:{_HANDED_OVER}) {_VALUE}", _is_password),
    # After a colon, even a word that could describe a password is one.
    Place("pass|pw", rf"(?i)\b{_STATED}(?<=:) {_VALUE}(?=\.?\r?(?:\n|$))", lambda value: not is_code(value)),
    Place("passphrase is", r"passphrase is:? (?P<value>[a-z]{3,20}(?: [a-z]{3,20}){2,11})(?=[.\n]|$)", _is_passphrase),
    Place(
        "pass|pw|secret is|key is|token is",
        rf"(?i)\b(?:{_PASSWORD}(?:{_IS_LATER}| )|(?:secret|api key|token|pass) is:? |pass ){_VALUE}",
        is_unusual,
    ),
    Place(
        " the pass| my pass|as pass| the api| the token| the secret| password",
        rf"(?i)(?<!\S){_VALUE} (?:as|is|for) (?:the |my )?(?:\w{{1,20}} ){{0,2}}(?:{_PASSWORD}|api key|token|secret)\b",
        is_unusual,
    ),
    Place(
        " the pass| my pass|as pass| the api| the token| the secret| password",
        rf"(?i)\b(?:use|using|try|enter|type|with) {_VALUE} (?:as|for) (?:the |my )?(?:{_OWNER} )?{_PASSWORD}{_ENDS}",
        _is_password,
    ),
    Place(
        "log in|login|sign in|cred",
        rf"(?i)\b(?:(?:log|sign) ?in (?:as|with)|(?:login|credentials|creds)(?: are| is|:)) "
        rf"`?(?!user\b|username|email)[\w.@+-]{{2,60}}`?(?: / |:){_VALUE}{_ENDS}",
        _is_password,
    ),
    Place(
        "log in|login|sign in|cred",
        rf"(?i)\b(?:(?:log|sign) ?in|credentials|creds)(?: \w{{2,5}})?:? `?[\w.@+-]{{2,60}}`?(?: ?/ ?|:){_VALUE}",
        is_unusual,
    ),
    Place(
        "pass|pw|secret|token|key|cred|pin|login",
        rf"(?i)\b{_ANY_SECRET}(?:{_IS_LATER}| (?:to )?\(?){_VALUE}",
        lambda value: is_unusual(value) and is_opaque(value, 16),
        "random text",
    ),
    Place(
        "password",
        rf"(?i)\bpassword (?:is |was |has been )?(?:generated|created|set|reset)(?: for \S{{1,60}}| to)?:? {_VALUE}",
        lambda value: is_unusual(value) or is_garbled(value) or is_mixed(value),
    ),
    # With no grammar to go by, it is the first thing nearby that looks like a password.
    Place(
        _IN_OTHER_LANGUAGES,
        rf"(?i)(?:{_IN_OTHER_LANGUAGES})[^\n\d\"'`(<{{]{{0,50}}?[\"'`]?(?<![!-9;<>-~])[\"'`]?"
        r"(?P<value>(?=[!-~]{0,40}[\d!@#])[\w!@#$%^&*+-](?a:[\w!@#$%^&*+.-]{4,100}[\w!@#$%*]))",
        lambda value: value.isascii() and (is_unusual(value) or value.isdigit()),
    ),
    Place("pin ", r"(?i)\bpin (?:code )?is:? (?P<value>\d{4,12})\b"),
)
