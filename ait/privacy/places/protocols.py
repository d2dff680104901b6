"""Secrets in URLs, connection strings, headers, SQL and calls that log in."""

import re

from ait.privacy.places.place import ARGUMENT, STRING, Place
from ait.privacy.values import is_mixed, is_opaque, is_unusual

_USER = r"""[^\s:/@"'<>]{0,200}(?:@[\w.-]{1,60})?"""
_NO_PORT = r"(?!\d{1,5}[/?#]|//)"
_SCHEMES = "basic|bearer|token|bot|api-?key|key|ssws|splunk|oauth|ntlm|negotiate"
_LOGS_IN = (
    r"(?i:auth(?:enticate)?|login|credentials?)(?: ?= ?)?\("
    r"|(?:getConnection|mysqli?_connect|new PDO|new mysqli)\( ?[^,\n]{1,200},"
)
_SETS_IN_SQL = (
    r"identified (?:with \w{1,40} )?by|\b(?:user|role|login)\b[^\n;]{0,100}? password(?= ')"
    r"|(?:with|encrypted) password|set password for \S{1,80} ="
)

PLACES = (
    Place(
        "://",
        rf"""://{_USER}:{_NO_PORT}(?P<value>[^\s/"'<>]{{1,300}}|[^\s@"'<>]{{1,300}})@[\w\[$<{{/]""",
        kind="URL password",
    ),
    Place("://", r"://(?P<value>[\w.~%+=-]{8,300})(?::(?:x-oauth-basic)?)?@[\w\[]", is_unusual, "URL password"),
    Place("@tcp(|@unix(", r"\w:(?P<value>[^\s\"']{1,200})@(?:tcp|unix)\(", kind="URL password"),
    Place("sqlplus|oracle:", r"(?:sqlplus (?:-\w+ )?|oracle:\w{1,9}:)\w{1,40}/(?P<value>[^\s@]{1,200})"),
    Place("pwd={|password={", r"(?i);(?:pwd|password)=\{(?P<value>[^}\n]{0,100}[;=@!#][^}\n]{0,100})\}"),
    Place("_auth=", r"_AUTH=\w{1,40}[/:](?P<value>[^\s\"']{3,200})"),
    Place("code=", r"[?&]code=(?P<value>[\w%.~/+=-]{16,})", is_opaque, "credential"),
    Place("q~", r"(?P<value>[\w~.]{3}\dQ~[\w~.-]{31,})", kind="credential"),  # Microsoft Entra.
    Place("webhook.office.com", r"webhook\.office\.com/webhook\w{0,4}/(?P<value>[\w@/-]{30,})", kind="credential"),
    Place(
        "bearer ",
        r"(?i)bearer (?P<value>[\w.~+/-]{12,}=*)",
        lambda value: is_mixed(value) or is_opaque(value),
        "bearer token",
    ),
    Place(
        "authorization",
        rf"""(?i)authorization\\?["']?\]? ?[:=,]?>? ?\\?["'`]?(?:{_SCHEMES}) (?P<value>[\w.~+/:-]{{6,}}=*)""",
        lambda value: value not in ("header", "scheme", "tokens", "authentication"),
        "authorization",
    ),
    Place(
        "cookie",
        r"""(?i)cookie(?:["']?: ?| )["']?(?P<value>[\w.-]{1,60}=[^\n"'`]{8,})""",
        lambda value: "${" not in value,
        "cookie",
    ),
    Place("identified |password", rf"(?i)(?:{_SETS_IN_SQL}) {STRING}"),
    Place("identified by", r"IDENTIFIED BY (?P<value>[\w#$]{3,100})"),
    Place(
        "login ",
        rf"(?:machine \S{{1,200}}|default)\s{{1,9}}login \S{{1,200}}\s{{1,9}}password {ARGUMENT}",
        spreads=True,
    ),
    Place(
        ":5432:|:6432:|:5433:|*:*:",
        r"(?m)^\+?[\w.*-]{1,200}:(?:\d{4,5}|\*):[\w*-]{1,63}:[\w.@*-]{1,63}:(?P<value>\S{3,200})\r?$",
    ),  # .pgpass
    Place(
        "setuser |user default ", r"(?i)\b(?:setuser|user) \S{1,60} (?:\S{1,60} ){0,8}?>(?P<value>[^\s\"']{3,200})"
    ),  # Redis.
    Place(
        '{pass|{secret|<<"pass|<<"secret', r'(?:\{|<<")(?:pass(?:word|wd)?|secret)(?:">>)?(?:,| =>) ?(?:<<)?' + STRING
    ),  # Erlang.
    Place(
        "> auth ",
        rf"> (?i:auth) (?:\w{{1,60}} )?{ARGUMENT}(?=\r?\n|\Z)",
        lambda value: value not in ("login", "status"),
    ),
    Place("stats auth|insecure-password", r"(?:stats auth [^\s:]{1,60}:|insecure-password )(?P<value>\S{3,200})"),
    Place(": psk |: eap |: xauth ", rf": (?:PSK|EAP|XAUTH) {STRING}"),
    Place(
        ":587|:465|:25 |:993",
        r":(?:587|465|25|993)[ \t]{1,40}[\w.@+-]{1,100}:(?P<value>[^\s/]{4,200})(?=\r?\n|\Z)",
        lambda value: not value.isdigit(),
    ),
    Place(
        "expect",
        r"""expect[ (][^\n]{0,40}(?i:assword|assphrase)[^\n]{0,40}"""
        r"""\s{1,40}[\w.]{0,20}send(?:line)?(?: -- |[ (])["'](?P<value>[^"'\\\n]{3,200})""",
        spreads=True,
    ),
    Place(
        "jwt.|wifi.",
        rf"\b(?:jwt\.(?:sign|verify|encode|decode)|WiFi\.(?:begin|softAP))\("
        rf"(?:\{{[^}}\n]{{0,200}}\}}|[^,\n]{{1,100}}), ?{STRING}",
    ),
    # Routers and switches.
    Place(
        "community",
        r"\b(?:snmp-server community|r[ow]community6?) (?P<value>\S{3,100})",
        lambda value: value not in ("public", "string"),
    ),
    Place(
        "secret |password |key-string |isakmp key ",
        r"(?:\b(?:username \S{1,60}(?: privilege \d{1,2})?|enable) (?:secret|password) \d"
        r"|\bkey-string(?: \d)?|\bisakmp key) (?P<value>\S{3,200})",
    ),
    Place(
        "auth|login|credential|connect|new pdo|new mysqli",
        rf"""(?:{_LOGS_IN}) ?(?:"[^"\n]{{0,100}}"|'[^'\n]{{0,100}}'), ?{STRING}""",
        lambda value: " " not in value or re.fullmatch(r"[a-z]{4}(?: [a-z]{4}){3}", value),  # An app password.
    ),
)
