"""Skills and personas: the built-in ones, then the user's, then the project's. A later one replaces its namesake."""

import re
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from ait.capture.repo import files, git
from ait.config import nearest
from ait.errors import AitError
from ait.paths import bundled_skills, config_dir
from ait.text import one_line, plain

REVIEW = "review"
ASK = "ask"
PLAN = "plan-challenge"
SUMMARY = "summary"

PROJECT_FOLDER = Path(".ait", "skills")

_CHOICES = {
    "kind": ("skill", "persona"),
    "focus": ("turns", "changes", "plan", "session"),
    "concerns": ("true", "false"),
    "verify": ("true", "false"),
}
# Other tools' skill files carry these. Saying that they do nothing here beats ignoring them in silence.
_POWERS = ("model", "api_base", "endpoint", "command", "tools", "allowed_tools", "hooks")


class Skill(Struct, frozen=True):
    """Words for the model, and nothing else: no field can name a model, an endpoint or a command."""

    name: str
    description: str
    body: str
    kind: Literal["skill", "persona"] = "skill"
    focus: Literal["turns", "changes", "plan", "session"] = "turns"
    """Which evidence gets most of the budget. `changes` reads the whole diff, in parts if need be."""
    concerns: bool = True
    """The answer must end with a concern block."""
    verify: bool = False
    """A second pass tests each concern."""
    origin: str = "built-in"
    path: str = ""


class Catalogue(Struct, frozen=True):
    skills: dict[str, Skill]
    personas: dict[str, Skill]
    problems: list[str]
    """One line for each file that is broken, or that asks for something that a skill cannot have."""

    def skill(self, name: str) -> Skill:
        return self._named(name, "skill", self.skills)

    def persona(self, name: str) -> Skill:
        return self._named(name, "persona", self.personas)

    def _named(self, name: str, kind: str, known: dict[str, Skill]) -> Skill:
        if found := known.get(_spelled(name)):
            return found
        hint = f" Did you mean {nearest(_spelled(name), known)!r}?" if known else ""
        raise AitError(" ".join([f"There is no {kind} {name!r}.{hint} `ait skills` lists them.", *self.problems]))


def load(project_dir: str | Path | None = None) -> Catalogue:
    """Every skill and persona. `project_dir` is any folder of the project."""
    places: list[tuple[str, Path, Path | None]] = [
        ("built-in", bundled_skills(), None),
        ("user", config_dir() / "skills", None),
    ]
    if project_dir:
        root = repo.root if (repo := git.locate(project_dir)) else Path(project_dir)
        places.append(("project", root / PROJECT_FOLDER, root))
    catalogue = Catalogue({}, {}, [])
    for origin, folder, confines in places:
        for entry in files.entries(folder):
            if origin != "built-in" or entry.is_dir():
                _add(catalogue, entry, origin, confines)
    return catalogue


def passage(name: str) -> str:
    """Wording that all skills share, such as the answer format. No user or project file replaces it."""
    return files.read_text(bundled_skills() / f"_{name}.md").strip()


def _add(catalogue: Catalogue, entry: Path, origin: str, confines: Path | None) -> None:
    path = next((path for path in files.entries(entry) if path.name.lower() == "skill.md"), None)
    if path is None:
        if entry.suffix.lower() == ".md" and entry.stem.lower() != "readme":
            catalogue.problems.append(one_line(f"{entry} is not loaded: move it to {entry.stem}/SKILL.md."))
        return
    try:
        if confines and _escapes(path, confines):
            raise ValueError("it is a link to something other than the project's own Markdown")
        header, body = files.split_front_matter(plain(files.read_text(path)))
        fields = _fields(header)
        skill = _skill(fields, body, path, origin, catalogue)
    except (ValueError, files.UnreadableError) as error:
        reason = error.reason if isinstance(error, files.UnreadableError) else error
        catalogue.problems.append(one_line(f"{path} is not loaded: {reason}."))
        return
    (catalogue.personas if skill.kind == "persona" else catalogue.skills)[skill.name] = skill
    if ignored := [key for key in fields if key in _POWERS]:
        catalogue.problems.append(one_line(f"{path}: a skill cannot set {' or '.join(ignored)}, so that is ignored."))


def _escapes(path: Path, root: Path) -> bool:
    target = files.real(path)
    return files.leads_outside(path, root) or files.is_private(target) or target.suffix.lower() != ".md"


def _fields(header: str) -> dict[str, object]:
    import yaml

    # People write `description: Use when: ...`, which is not YAML but is clear enough.
    header = re.sub(r"(?im)^(description:)[ \t]+(?=[^\s\"'|>])", r"\1 >-\n ", header.replace("\N{NBSP}", " "))
    try:
        # This loader builds only strings, lists and dictionaries.
        fields = yaml.load(header, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"its front matter is not valid YAML ({getattr(error, 'problem', error)})") from error
    if not isinstance(fields, dict):
        raise ValueError("its front matter must be `key: value` lines")
    return {key.lower().replace("-", "_"): value for key, value in fields.items()}


def _skill(fields: dict[str, object], body: str, path: Path, origin: str, catalogue: Catalogue) -> Skill:
    if not body:
        raise ValueError("it has no instructions after the front matter")
    if not fields and re.match(r"---\s*\n\w+:", body):
        raise ValueError("its front matter has no closing `---` line")
    name = _spelled(path.parent.name)
    # An override that only rewords a skill keeps how that skill works.
    replaced = catalogue.skills.get(name) or catalogue.personas.get(name)
    values: dict[str, object] = msgspec.structs.asdict(replaced) if replaced else {}
    for key, valid in _CHOICES.items():
        if key in fields:
            word = value.strip().lower() if isinstance(value := fields[key], str) else ""
            values[key] = {"yes": "true", "no": "false"}.get(word, word)
            if values[key] not in valid:
                raise ValueError(f"{key} must be {', '.join(valid[:-1])} or {valid[-1]}")
    described = fields.get("description")
    description = one_line(described if described and isinstance(described, str) else body.lstrip("# "), 200)
    values |= {"name": name, "description": description, "body": body, "origin": origin, "path": str(path)}
    return msgspec.convert(values, Skill, strict=False)


def _spelled(name: str) -> str:
    return re.sub(r"[ _]", "-", one_line(name).lower())
