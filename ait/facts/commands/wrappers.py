"""Programs that only start another program, such as `env`, `uv run` and `python -m`."""

from ait.patterns import regex, word_set

_PREFIXES = word_set("""
    env time sudo nice nohup command exec timeout gtimeout stdbuf xvfb-run rtk npx bunx pnpx uvx cross-env dotenv
    xcrun fvm corepack caffeinate c8 nyc
""")
_SUBCOMMANDS = {
    **dict.fromkeys(word_set("uv poetry pipenv pdm hatch pipx conda rye pixi coverage devbox"), ("run",)),
    **dict.fromkeys(("bundle", "npm", "mise", "asdf"), ("exec",)),
    **dict.fromkeys(("pnpm", "yarn"), ("exec", "dlx")),
    "bun": ("x",),
    "rtk": ("test", "err", "proxy", "summary"),
}
_CONTAINERS = frozenset({"docker", "docker-compose", "podman", "podman-compose", "nerdctl"})
_ENTERS = ("exec", "run")
_TAKES_VALUE = word_set("""
    -u -n -e -w -p -s -k -f -v --with --extra --group --python --project --directory --package --from --env-file
    --source --name --user --workdir --env --volume --mount --network --platform --entrypoint --profile --publish
""")
_FILLER = regex(r"[A-Za-z_]\w*=|\d+[smh]?$")
_PYTHON = regex(r"python[\d.]*$|py$")


def is_python(program: str) -> bool:
    return bool(_PYTHON.match(program))


def unwrap(words: tuple[str, ...]) -> tuple[str, ...]:
    """`words` from the real program on."""
    at = 0
    while at < len(words):
        program, rest = words[at].rpartition("/")[2], words[at + 1 : at + 7]
        if _FILLER.match(words[at]):
            at += 1
        elif rest and rest[0] in _SUBCOMMANDS.get(program, ()):
            at = _past_options(words, at + 2)
        elif program in _PREFIXES:
            at = _past_options(words, at + 1)
        elif "-m" in rest[:3] and is_python(program) and rest[0].startswith("-"):
            at += rest.index("-m") + 2
        elif program == "nix" and (option := next((word for word in rest if word in ("-c", "--command")), None)):
            at += rest.index(option) + 2
        elif program in _CONTAINERS and (verb := next((word for word in words[at : at + 12] if word in _ENTERS), "")):
            # The first operand names the container.
            inner = _past_options(words, words.index(verb, at) + 1) + 1
            if inner >= len(words):  # The image runs its own program.
                break
            at = inner
        else:
            break
    return words[at:]


def detaches(wrapping: tuple[str, ...]) -> bool:
    """Whether the words that `unwrap` took off return at once, and leave the program running in a container."""
    return ("-d" in wrapping or "--detach" in wrapping) and not _CONTAINERS.isdisjoint(wrapping)


def _past_options(words: tuple[str, ...], at: int) -> int:
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in _TAKES_VALUE else 1
    return at
