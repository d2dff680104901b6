"""Passwords that a command takes in a short flag, as an operand or on its input. A long flag is found by its name."""

import re
from collections.abc import Callable

from ait.privacy.places.place import ARGUMENT, STRING, Place

_WORD = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[^\s"'|;&]{1,200})"""
_LATER = r"(?:[^\n|;&]|\\\n){0,300}?(?<=\s)"
_USER_FLAG = r"(?:-[uU]|--user(?:name)?)"
_WEB_CLIENT = r"\b(?:curl|wget|https?|xh|lftp|smbclient|rpcclient|ab|hey|etcdctl)(?=\s)"
_USER_AND = r"""(?:-\w{0,4}[uUa]|--(?:proxy-)?user|--auth)[ =]{0,2}["']?[^\s:%,"']{0,100}["']?[:%,](?!//)["']?"""
_ECHO = r"""\b(?:echo|printf)(?: -[ne]{1,2}| ["']?%s(?:\\n)?["']?)?"""
_READS_ONE = (
    r"(?:sudo (?:-\w+ ){0,3}-\w{0,3}S|\b(?:chpasswd|passwd|smbpasswd|cryptsetup|kinit|su)\b|-stdin\b|--with-token"
    r"|--passphrase-fd|\bsecrets? (?:set|put|create|add|versions add)|env add|pass insert)"
)


def _is_no_port(value: str) -> bool:
    return not re.fullmatch(r"[\d.:]{1,5}|[\d.]*:?\d+:\d+(?:/\w+)?|[./~].*", value)


def _flag(programs: str, flags: str, holds: Callable[[str], object] = bool) -> Place:
    signs = "|".join(re.split(r"[^a-z\d-]", program)[0] for program in re.sub(r"\(.*?\)", "", programs).split("|"))
    return Place(signs, rf"\b(?:{programs})(?=\s){_LATER}(?:{flags}){ARGUMENT}", holds)


def _operand(command: str, skipped: int = 0) -> Place:
    before = rf"\b{command}(?: -\S{{1,30}}){{0,4}}(?: {_WORD}){{{skipped}}}"
    return Place(re.split(r"[^a-z_ -]", command)[0], rf"{before} {ARGUMENT}(?= ?(?:[\n;&|\"'`/-]|$))")


PLACES = (
    Place(" -u| -a|su |-user|--auth", rf"""{_WEB_CLIENT}{_LATER}{_USER_AND}(?P<value>[^\s"'`]{{3,}})"""),
    # Beside a user's name, `-p` is a password in most programs.
    Place(
        " -p",
        rf"(?:\s{_USER_FLAG}[ =]?\w|\blogin(?= )){_LATER}-[pP][ =]{ARGUMENT}",
        _is_no_port,
        unless="mysql|mariadb|git |systemctl|journalctl|mkdir",
    ),
    Place(" -p", rf"\s-[pP] {ARGUMENT} {_USER_FLAG} ", _is_no_port, unless="mysql|mariadb|git |journalctl"),
    _flag(r"mysql\w*|mariadb[\w-]*|7z[az]?|rar|unrar", "-p"),
    _flag("sshpass", "-p ?", _is_no_port),
    _flag(r"mongo\w*|useradd|usermod|cqlsh|xfreerdp|rdesktop", "-p ", _is_no_port),
    _flag("redis-cli|redis-benchmark|valkey-cli|keydb-cli", "-a |(?i:auth) "),
    _flag(r"sqlcmd|bcp|isql|tsql|zip|unzip|ipmitool|mosquitto_\w+|ssh-keygen|plink|pscp", "-P ?|-N |-pw "),
    _flag(r"ldap\w+|security add-\w+-password", "-w "),
    _flag(r"security \w+-keychain|security import", "-[pP] "),
    _flag("openssl", "-[kK] |-pass(?:in|out|word)? pass:"),
    _flag(r"snmp\w+", "-[cAX] "),
    _flag(r"secret\w? (?:set|create)|secretsmanager|put-parameter", "(?:--body|-b|--value|--secret-string)[ =]"),
    _operand(r"htpasswd -\w{0,3}b\w{0,3}", 2),
    _operand("rabbitmqctl (?:add_user|change_password)", 1),
    _operand(r"mysqladmin [^\n|;&]{0,100}?password"),
    _operand("vault (?:login|operator unseal)"),
    _operand("secrets set", 1),
    _operand("openssl passwd"),
    _operand("wpa_passphrase", 1),
    _operand("add-authtoken"),
    _operand("mc alias set", 3),
    _operand("net user", 1),
    Place("nmcli", rf"connect {_WORD} password {ARGUMENT}"),
    Place("convertto-securestring", rf"ConvertTo-SecureString (?:-String )?{STRING}"),
    Place("create secret", rf"""--from-literal[ =]["']?[\w.-]{{1,80}}={ARGUMENT}"""),
    Place("echo |printf ", rf"{_ECHO} {ARGUMENT} ?\|[^\n|;&]{{0,120}}?{_READS_ONE}"),
    Place("<<<", rf"{_READS_ONE}[^\n|;&<]{{0,200}}<<< ?{ARGUMENT}"),
)
