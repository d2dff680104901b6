"""Reading a project's files: which ones are private, and how people save the rest."""

import os
import re
from pathlib import Path

from ait.errors import AitError

LOCK_FILE = r"(?:[.-]lock(?:\.json|\.ya?ml|b|file)?|shrinkwrap\.json|go\.sum)$"
MAX_FILE_BYTES = 1 << 20

_PRIVATE = re.compile(
    r"(?:^|/)(?:"
    r"\.env(?:rc|[._*~-][^/]*)?|[^/]*\.env|\.envs/.*|\.dev\.vars|\.flaskenv"
    r"|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.aws/credentials|\.?credentials\.json"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?|\.ssh/(?!config$|known_hosts|authorized_keys)[^/.]+"
    r"|[^/]*\.(?:pem|p12|pfx|p8|ppk|jks|keystore|kdbx|ovpn|tfstate(?:\.[^/]*)?)|(?:master|private|server|tls|production)\.key"
    r"|\.vault[_-](?:pass|token)[^/]*|\.htpasswd|\.my\.cnf|\.s3cfg|\.boto|\.?kubeconfig|\.kube/config|\.docker/config\.json"
    r"|gh/hosts\.yml|\.(?:gem|cargo)/credentials(?:\.toml)?|\.codex/auth\.json|oauth_creds\.json|[^/]*_credentials\.json"
    r")\Z",
    re.IGNORECASE,
)


class UnreadableError(AitError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"Cannot read {path}: {reason}.")
        self.reason = reason


def is_private(path: str | Path) -> bool:
    """Whether the name is that of a `.env` file or another well-known home of credentials."""
    return _PRIVATE.search(str(path)) is not None


def real(path: Path) -> Path:
    """Where `path` leads. Unlike `Path.resolve`, it does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def leads_outside(path: Path, *roots: Path) -> bool:
    return not any(real(path).is_relative_to(real(root)) for root in roots)


def entries(folder: Path) -> list[Path]:
    """What a folder holds, by name. Nothing if it is missing or closed to us."""
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def is_binary(path: Path) -> bool:
    """By git's own test, which looks only at the start."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return b"\0" in file.read(8000)
    except OSError:
        return False


def read_text(path: Path) -> str:
    """A text file's content, with Unix line ends and no byte order mark."""
    try:
        if not path.is_file():  # Opening a pipe would block.
            raise UnreadableError(path, "not a regular file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UnreadableError(path, "over 1 MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise UnreadableError(path, str(error.strerror).lower()) from error
    if "\0" in text:
        raise UnreadableError(path, "binary, or not saved as UTF-8")
    return text


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML between the opening `---` lines, and the Markdown after it."""
    lines = text.strip().split("\n")
    if lines[0].rstrip() == "---":
        for index, line in enumerate(lines[1:], 1):
            if line.rstrip() in ("---", "..."):
                return "\n".join(lines[1:index]), "\n".join(lines[index + 1 :]).strip()
    return "", text.strip()
