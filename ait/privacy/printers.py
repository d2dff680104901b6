"""Commands whose job is to print a secret, and the secrets in what they print."""

import base64
import binascii
import re
from collections.abc import Iterator
from contextlib import suppress

from ait.facts.commands import reading, shell
from ait.facts.commands.shell import Command
from ait.patterns import regex, word_set
from ait.privacy import values
from ait.privacy.names import Promise, promise, words_of

_SIGNS = regex(
    r"(?i)pass|pw|secret|token|key|cred|auth|env|decrypt|vault"
    r"|output|config|dsn|\b(?:op|bw|rbw|sops|age|gpg2?|sts|doppler)\b"
)
# Matched against a program and its arguments, joined by spaces.
_BY_NAME = regex(
    r"(?:op (?:read|inject|(?:item|document) get)|(?:bw|rbw|lpass) (?:get|show|list items|unlock)"
    r"|(?:pass|gopass|passage) (?!ls|list|insert|init|git|rm|find|-)|vault (?:kv get|read|operator init|login)"
    r"|(?:terraform|tofu|terragrunt) (?:-\S+ )?(?:output.* -(?:raw|json)|output \w|state pull|show.* -json)"
    r"|(?:sops|gpg2?|age|ansible-vault|openssl|dotenvx) (?:.* )?(?:-d|--decrypt|decrypt|view)\b"
    r"|security find-\w+-password|secret-tool (?:lookup|search)|keyring get|git credential(?:-\w+)? (?:fill|get)"
    r"|aws .*(?:sts (?:assume-role|get-session)|--with-decryption"
    r"|kms decrypt)|doppler secrets(?! (?:set|delete|upload))"
    r"|(?:kubectl|oc) (?:.* )?config view.* --raw|heroku config(?: -|$)"
    r"|pulumi .*--show-secrets|gh auth status.* (?:-t|--show-token)"
    r"|(?:git|npm|pnpm|yarn) config (?:get )?(?:--\S+ ){0,3}\S*(?i:token|password|pass)$"
    r"|(?:\S+ )?rails credentials:show|wg genkey|age-keygen$|openssl rand|pwgen\b)"
)
_SECRETS = word_set("secret secrets token password passwords credential credentials keys apikey connection")
_SHOWS = word_set("get show read view print reveal access export generate create value string")
_GETS_ONE = word_set("get printenv getenv")
_NO_CLIENTS = reading.VIEWERS | word_set("git npm pnpm yarn just make pytest go cargo mkdir rm mv cp touch man")
_RUNS_ANOTHER = word_set("ssh kubectl oc docker podman heroku fly flyctl vagrant su watch doppler railway")
_PASSES_ON = reading.VIEWERS | word_set("python python3 node perl ruby openssl column fold rev")
_PRINTS_A_VARIABLE = regex(
    r"""(?:print\w*|puts|echo|log|-p)\b[^;\n]{0,80}?(?i:env)\w*(?:\.get|\.fetch)?(?:\.|[(\[]\\?["'])(\w{1,80})"""
)
_LONGEST_OUTPUT = 20_000


def prints_secret(script: str, depth: int = 0) -> bool:
    """One that goes into a file, a variable or another program is not printed."""
    if depth > shell.MAX_NESTING or not _SIGNS.search(script):
        return False
    flowing = listing = False
    for command in shell.parse(script):
        filters_list = listing and command.program in reading.PRINTERS and any(map(_names_secret, command.operands))
        flowing = (flowing and command.program in _PASSES_ON) or filters_list or _prints(command, depth)
        flowing &= not command.stdout or command.stdout.startswith("/dev/std")
        if flowing and command.then != "|" and not _is_captured(command, script):
            return True
        listing = command.then == "|" and command.program in ("printenv", "set", "export")
    return bool(re.search(r"\benv ?\|[^;&\n]{0,200}\| ?(?:cut|awk|sed)", script)) and _names_secret(script[:400])


def _prints(command: Command, depth: int) -> bool:
    program, line = command.program, " ".join((command.program, *command.args))[:2000]
    if program in ("echo", "printf"):
        # `${NAME:+set}` and `${#NAME}` tell only that there is one.
        variables = re.findall(r"\$\{?(\w++)(?!:?\+)", line)
        return any(map(_names_secret, variables)) or any(
            prints_secret(inner, depth + 1) for inner in command.substitutions
        )
    if program == "printenv":
        return any(map(_names_secret, command.operands))
    if _BY_NAME.match(line) or any(map(_names_secret, _PRINTS_A_VARIABLE.findall(f"{line}\n{command.stdin[:4000]}"))):
        return True
    if program in ("jq", "yq"):
        return any(
            promise(name) is Promise.STRONG for name in re.findall(r"\.(\w+)(?= |$)", " ".join(command.operands[:1]))
        )
    if program in _RUNS_ANOTHER and any(prints_secret(rest, depth + 1) for rest in _inner_commands(command)):
        return True
    return program not in _NO_CLIENTS and _asks_for_secret(command)


def _asks_for_secret(command: Command) -> bool:
    """By the words that clients of clouds and vaults share, as in `get secret` and `auth print-access-token`."""
    verbs = [word for word in command.operands[:7] if re.fullmatch(r"[a-z][a-z:-]*(?:/[\w.-]+)?", word)]
    words = {word for verb in verbs for word in words_of(verb.partition("/")[0])}
    if command.program in ("kubectl", "oc"):  # Without a format, it only lists their names.
        formatted = any(re.match(r"-o|--output|--template", arg) for arg in command.args)
        return bool(words & {"secret", "secrets"} and "get" in words and formatted) or {"create", "token"} <= words
    if words & (_GETS_ONE | {"config"}) and "set" not in words and promise(command.operands[-1]) is Promise.STRONG:
        return True
    shows = words & _SHOWS or {"auth", "token"} <= words or {"keys", "list"} <= words or {"access", "token"} <= words
    return bool(shows and words & _SECRETS) or {"create", "access", "key"} <= words


def _inner_commands(command: Command) -> Iterator[str]:
    for index, word in enumerate(command.args[:12]):
        if " " in word:
            yield word
        elif word in ("printenv", "--") or (index and command.program == "ssh" and word.isalpha()):
            yield " ".join(command.args[index + (word == "--") :])


def _is_captured(command: Command, script: str) -> bool:
    return (
        re.search(r"\w=[\"']?(?:\$\(|`)[^)`]{0,400}$", script[: max(0, script.find(command.text))][-500:]) is not None
    )


def _names_secret(text: str) -> bool:
    return promise(text) >= Promise.LIKELY or any(
        promise(word) >= Promise.LIKELY for word in re.findall(r"\w+", text)[:40]
    )


def secrets_in(output: str, *, alone: bool) -> set[str]:
    """The values in such a command's output. Unless it ran `alone`, a plain word may be another command's."""
    lines = [line.strip() for line in output[:_LONGEST_OUTPUT].split("\n") if line.strip()]
    found = set()
    for line in lines:
        name, value = (
            entry.groups()
            if (entry := re.fullmatch(r'"?([\w.-]+)"?(?:: +| ?= ?| {2,})"?(.*[^",=].*?)"?,?', line[:2000]))
            else ("", line.strip('"'))
        )
        whole = len(lines) == 1 and (alone or " " not in line)
        if whole and not promise(name):
            found.add(line.strip('"'))
        if (
            (alone and not name and " " not in value and value[:1].isalnum())
            or promise(name) is Promise.STRONG
            or values.is_unusual(value)
        ):
            found.add(value)
    return found | {text for value in found for text in _decoded(value)}


def _decoded(value: str) -> Iterator[str]:
    with suppress(binascii.Error, ValueError):
        if (text := base64.b64decode(value, validate=True).decode().strip()).isprintable():
            yield text
