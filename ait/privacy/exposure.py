"""Which files a tool call may have shown the content of. When in doubt, it names the file."""

import os
import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from ait.capture.repo import files
from ait.capture.repo.git import Git, GitError, locate

_PRINTS_FILES = r"cat|bat|nl|head|tail|less|more|sed|awk|cut|sort|[ef]?grep|rg|ag|jq|yq|diff|strings|xxd|od|base64"
_ONLY_LOOKS = (
    rf"{_PRINTS_FILES}|cd|ls|tree|find|fd|wc|pwd|echo|printf|which|true|git (?:diff|show|log|grep|blame|ls-files)"
)
_PRINTS_NO_CONTENT = r"source|\.|cp|mv|rm|ln|ls|touch|chmod|test|\[+|git (?:add|rm|check-ignore|status)"


def only_looks(command: str) -> bool:
    """Whether the command just reads or searches, so that an `error` in its output is somebody's source code."""
    unquoted = re.sub(r"'[^']*+'|\"[^\"]*+\"", "", command)
    if re.search(r"<<|(?<![2&])>|\bsed -i|-delete|-exec|\.(?:log|out|output)\b", unquoted):
        return False
    return all(_runs(_ONLY_LOOKS, words) for _, words in _simple_commands(unquoted))


def in_command(command: str, cwd: str) -> set[str]:
    """The files that a shell command prints, and the private ones that it might."""
    paths = set()
    for piped, words in _simple_commands(command):
        if words[0] == "cd" and len(words) > 1:
            cwd = os.path.join(cwd, words[1])
        elif not _runs(_PRINTS_NO_CONTENT, words):
            prints = not piped and _runs(_PRINTS_FILES, words)
            for before, word in pairwise(words):
                if (prints and not word.startswith("-")) or (before != "--env-file" and _names_private_file(word)):
                    paths.add(os.path.join(cwd, word))
    return paths


def in_output(output: str, cwd: str) -> set[str]:
    """The files that a search or a diff quotes, by the names that it prints beside their lines."""
    found = re.findall(r"(?m)^(?:diff --git a/\S{1,300} b/|==> )(\S{1,300})|^([\w.@/+-]{1,300}+)(?::|$)", output)
    return {os.path.join(cwd, header or prefix) for header, prefix in found if header or "." in prefix}


def off_limits(cwd: str, paths: Collection[str]) -> set[str]:
    """Those of `paths` that are private, ignored, or links out of the repository. All of them if git cannot tell."""
    barred = {path for path in paths if not path.isprintable()}  # Such a name may not even be a valid path.
    valid = set(paths) - barred
    if valid and (repo := locate(cwd)):
        try:
            return barred | set(Git(repo.root).off_limits(valid))
        except GitError:
            return set(paths)
    return barred | {
        path
        for path in valid
        if files.is_private(path) or (os.path.islink(path) and files.is_private(os.path.realpath(path)))
    }


def _names_private_file(word: str) -> bool:
    return files.is_private(word) and not word.endswith(("process.env", "meta.env"))


def _simple_commands(command: str) -> Iterator[tuple[bool, list[str]]]:
    """Each command's words, and whether it reads a pipe. Quotes are looked through, to see into `sh -c` and scripts."""
    for match in re.finditer(r"(\|{0,2})([^|;&\n]+)", command.replace("2>&1", "")):
        if words := re.findall(r"""[^\s"'`()<>=:,\0]+""", match[2]):
            yield match[1] == "|", words


def _runs(programs: str, words: list[str]) -> bool:
    return any(re.fullmatch(programs, name) for name in (words[0].rpartition("/")[2], " ".join(words[:2])))
