"""Why a model gave no usable answer, in words that a user can act on."""

import re
from collections.abc import Mapping
from enum import StrEnum

from ait.errors import AitError
from ait.text import one_line


class Fault(StrEnum):
    MISSING = "missing"
    AUTH = "auth"
    RATE_LIMIT = "rate-limit"
    OVERFLOW = "overflow"
    SERVER = "server"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    CUT = "cut"
    EMPTY = "empty"
    THINKING = "thinking"
    TOO_OLD = "too-old"
    OTHER = "other"


class ModelError(AitError):
    def __init__(self, kind: Fault, message: str, partial: str = "", billed: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.partial = partial
        """The text that arrived before the failure."""
        self.billed = billed
        """The model had begun, so the call may be charged for."""


# A CLI reports only words, so words decide. The first match wins.
_SIGNS = {
    Fault.OVERFLOW: r"context.?(window|length|size)|(prompt|input) (is )?too (long|large)|token count.{,40}exceeds",
    Fault.RATE_LIMIT: (
        r"\b(402|429)\b|rate.?limit|quota|resource.exhausted|too many requests|credit balance"
        r"|(usage|spend(ing)?|hour|daily|weekly|monthly|session) limit|(hit|reached|exceeded) your .{,40}limit"
        r"|(out of|insufficient) (\w+ )?(usage|credits|balance)|exhausted your"
    ),
    Fault.AUTH: r"\b40[13]\b|api.?key|\bauth(entic|oriz|\b)|unauth|not (logged|signed) in|\blogin\b|credential",
    Fault.MISSING: r"\b404\b|not.?found|does not exist|provider not provided",
    Fault.UNREACHABLE: r"(cannot|unable to) connect|connection (error|refused|failed)|fetch failed|error sending req",
    Fault.EMPTY: r"empty (or malformed )?response|stream (ended|closed)|incomplete json",
    Fault.SERVER: r"\b5\d\d\b|internal.?server|overloaded|unavailable|high demand",
}
_ADVICE = {
    Fault.MISSING: ("was not found", "Check its name, or choose another model."),
    Fault.AUTH: ("refused the login or key", "Log in again, or set the provider's key."),
    Fault.RATE_LIMIT: ("is over its rate limit or quota", "Wait, or choose another model."),
    Fault.OVERFLOW: ("cannot take a prompt this long", "Lower the `budget` setting."),
    Fault.SERVER: ("had a server error", "Try again later."),
    Fault.UNREACHABLE: ("could not be reached", "Check the network, the address, and that the server is running."),
    Fault.TIMEOUT: ("did not finish in time", "Try again, or raise the `timeout` setting."),
    Fault.CUT: ("broke off in mid-reply", "Try again."),
    Fault.EMPTY: ("sent no answer", "Check that the address is a model's API and not a web page, and try again."),
    Fault.THINKING: ("spent its whole output on thinking", "Choose a model that thinks less, or may write more."),
    Fault.OTHER: ("failed", "Run `ait doctor`, or choose another model."),
}


def classify(complaint: str) -> Fault:
    return next((kind for kind, sign in _SIGNS.items() if re.search(sign, complaint, re.IGNORECASE)), Fault.OTHER)


def wait_asked(complaint: str) -> float | None:
    """The seconds to wait, where a server names them in its words. A CLI passes on no header."""
    found = re.search(r"(?i)(?:try again|retry) (?:in|after) (\d{1,9}(?:\.\d+)?) ?(ms|s|sec|seconds?)\b", complaint)
    return float(found[1]) / (1000 if found[2] == "ms" else 1) if found else None


def describe(kind: Fault, label: str, complaint: str, env: Mapping[str, str]) -> str:
    """What failed and what to do next. Servers repeat the key in their complaints, so those are masked."""
    from ait.privacy import masking

    if "provider not provided" in complaint.lower():
        return f"{label} was not found: a model's name begins with its provider, as in cli/AGENT or ollama_chat/qwen3."
    cause = _gist(masking.mask(complaint, masking.secret_values(env)))
    if kind is Fault.AUTH:
        # A key from a CLI's own files is unknown to us, and may look like anything but a variable's name.
        cause = re.sub(
            r"[\w*+=-]{16,}", lambda word: word[0] if re.fullmatch("[A-Z_]+", word[0]) else "[masked]", cause
        )
    what, advice = _ADVICE[kind]
    return f"{label} {what}{f' ({cause})' if cause else ''}. {advice}"


def _gist(complaint: str) -> str:
    """The server's own sentence, without the JSON and the chain of exception names around it."""
    complaint = complaint[:10_000].partition("Original exception")[0]
    if quoted := re.search(r'"message": ?"((?:[^"\\]|\\.)+)"', complaint):
        complaint = quoted[1].replace("\\n", " ").replace("\\", "")
    return one_line(re.sub(r"\b[\w.]{1,60}(Error|Exception)(:| -) ", "", complaint), 300).rstrip(".")
