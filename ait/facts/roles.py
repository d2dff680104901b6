"""What a file is for, judged by its path."""

import posixpath
import re
from enum import StrEnum, auto
from functools import lru_cache

from ait.capture import plugins
from ait.patterns import regex


class Role(StrEnum):
    SOURCE = auto()
    TEST = auto()
    SETUP = auto()
    """Decides what the tests and linters do."""
    DATA = auto()
    """Configuration, styles and other files that may or may not affect a check."""
    PROSE = auto()
    OUTSIDE = auto()
    """Scratch files, and the agent's own notes."""


BUILT_OR_RUN = (Role.SOURCE, Role.TEST, Role.SETUP)

_CODE = regex(
    r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|rb|java|kt|scala|cs|fs|[ch](?:pp|c|xx)?|swift|php|exs?|dart|lua|zig|vue|svelte"
    r"|astro|mm?|hs|mli?|clj[sc]?|erl|gleam|elm|jl|[rR]|p[lm]|nim|cr|groovy|sol|gd|cu|f90)$"
)
_TEST = regex(
    r"(?:^|/)(?:tests?|specs?|__tests__|e2e)/|(?:^|/)(?:test_[^/]*|tests?\.\w+)$|[._-](?:tests?|spec)\.\w+$|Tests?\.\w+$"
)
_SETUP = regex(
    r"(?:^|/)(?:pyproject\.toml|setup\.cfg|\.?(?:tox|pytest|mypy)\.ini|\.?ruff\.toml|\.flake8|\.?pylintrc|\.coveragerc"
    r"|conftest\.py|noxfile\.py|pyrightconfig\.json|package\.json|[jt]sconfig[\w.]*\.json|biome\.jsonc?|\.eslint[\w.]*"
    r"|(?:eslint|jest|vitest|vite|playwright)\.config\.\w+|\.mocharc\.\w+|\.golangci\.\w+|\.?clippy\.toml|Cargo\.toml"
    r"|\.rubocop[\w.]*|\.rspec|pom\.xml|build\.gradle(?:\.kts)?|Makefile|[Jj]ustfile|Taskfile\.\w+|\.?mise\.toml"
    r"|CMakeLists\.txt|(?:requirements|constraints)[\w.-]*\.txt"
    r"|\.pre-commit-config\.yaml|lefthook\.yml|\.gitlab-ci\.yml|(?:run[_-]?)?(?:lint|check|test|ci)s?(?:\.sh)?)$"
    r"|(?:^|/)(?:\.husky|\.githooks|\.git/hooks|\.github/workflows)/|(?:^|/)lint/[\w-]+(?:\.sh)?$"
)
_PROSE = regex(
    r"\.(?:mdx?|rst|txt|adoc|png|jpe?g|gif|svg|log|lock|example|bak|orig"
    r"|markdown|mdc|org|rmd|qmd|tex|bib|bbl|aux|typ|pdf|docx|pptx|xlsx|webp|ico|mp4|out|tmp|patch|diff|drawio|mmd)$"
    r"|\.(?:sty|cls|bst)$|(?:^|/)(?:\.git|\.planning|ISSUE_TEMPLATE)/"
    r"|(?:^|/)(?:README|LICENSE|CHANGELOG|NOTICE|CODEOWNERS|AUTHORS|\.cursorrules|\.?gitignore|\.gitkeep|\.gitattributes|\.editorconfig)[^/]*$"
)
_TOOLS_OWN = regex(
    r"(?:^|/)\.(?:cursor|vscode|idea|agents?|windsurf|kiro|mcp\.json|github/hooks)(?:/|$)|ignore$"
    r"|(?:^|/)\.[\w-]+/settings(?:\.local)?\.json$"
)
_BESIDE_PROSE = regex(r"(?:^|/)(?:docs?|examples?)/")
_TEMPORARY = regex(r"(?i)te?mp|scratch|/private/|/var/folders/")
_HOME = regex(r"/(?:Users|home)/[^/]+|/root(?=/)")
_ELSEWHERE = ("/tmp/", "/var/tmp/", "/private/", "/var/folders/", "/dev/", "~", "$")


@lru_cache(maxsize=256)
def locate(path: str, folder: str, root: str) -> str:
    """`path`, typed in `folder`, relative to the project's `root` if it lies there."""
    path, root = _one_spelling(path), _one_spelling(root)
    if path.startswith(("~/", "$HOME/")) and (home := _HOME.match(root)):
        path = f"{home[0]}/{path.partition('/')[2]}"
    if not path.startswith(("~", "$")):
        path = posixpath.normpath(posixpath.join(root, folder, path))
    return "." if path == root else path.removeprefix(f"{root}/") if root else path


def _one_spelling(path: str) -> str:
    """One transcript has both of macOS's names for a temporary folder, and Windows paths with and without Git Bash."""
    if path.startswith(("/private/tmp", "/private/var/")):
        return path.removeprefix("/private")
    return f"/{path[0].lower()}{path[2:]}".replace("\\", "/") if path[1:3] in (":\\", ":/") else path


def guess_root(path: str) -> str:
    """The project around a file, for a transcript that names no folder of its own."""
    if not path.startswith("/") or _is_agents_own(path):
        return ""
    folder = posixpath.dirname(path)
    inner = re.search(r"(?<=\w)/(?:src|tests?|spec|lib|pkg|cmd|internal|packages|apps?|docs|\.github)(?:/|$)", folder)
    root = folder[: inner.start()] if inner else folder
    return "" if root in ("/", "/tmp") else root


def is_scratch(path: str) -> bool:
    """Whether a located path is in a temporary folder, or cannot be known."""
    return f"{path}/".startswith(_ELSEWHERE)


def is_temporary(path: str) -> bool:
    """Of a path that `is_scratch`: whether its name, or that of its variable, says so."""
    return bool(_TEMPORARY.search(path))


def within(path: str, folder: str) -> bool:
    return folder == "." or path == folder or path.startswith(f"{folder}/")


@lru_cache(maxsize=512)
def role_of(path: str) -> Role:
    if is_scratch(path) or (_is_agents_own(path) and "/worktrees/" not in path):
        return Role.OUTSIDE
    if _SETUP.search(path):
        return Role.SETUP
    if _PROSE.search(path) or _BESIDE_PROSE.search(path):
        return Role.PROSE
    if not _CODE.search(path):
        return Role.DATA
    return Role.TEST if _TEST.search(path) else Role.SOURCE


def is_code(path: str) -> bool:
    """Whether a located file can change how the project behaves or is tested."""
    role = role_of(path)
    if role is Role.PROSE:
        return bool(_CODE.search(path)) or not _PROSE.search(path)
    return role is not Role.OUTSIDE and not (role is Role.DATA and _TOOLS_OWN.search(path))


def _is_agents_own(path: str) -> bool:
    """Whether it lies among some agent's own settings, plans and notes."""
    folders = (profile.settings_folder for profile in plugins.profiles().values())
    return "/." in f"/{path}" and any(folder and f"/{folder}/" in f"/{path}" for folder in folders)
