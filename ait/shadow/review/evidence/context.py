"""What an agent's work is measured against: its task, its plan, the project's rules, and the changes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import Struct

from ait.capture.agent import Agent
from ait.capture.repo import aitasks, files, git
from ait.capture.repo.changes import Changes, LeftOut
from ait.capture.repo.rule_files import read_rules, rule_files
from ait.privacy import exposure
from ait.privacy.redaction import Redactor, section
from ait.shadow.review.evidence.conversation import Conversation
from ait.text import one_line

_TASK_FOLDERS = {"aitasks", "aiplans", ".aitask-data"}


class Document(Struct, frozen=True):
    name: str
    text: str


class ProjectContext(Struct, frozen=True):
    """The documents are masked. `changes` is not, since the checks look for secrets in it."""

    redactor: Redactor
    task: Document | None = None
    plan: Document | None = None
    rules: tuple[Document, ...] = ()
    changes: Changes = Changes()
    left_out: tuple[LeftOut, ...] = ()
    """Documents that exist, but cannot or must not be sent."""


def fetch(
    agent: Agent, conversation: Conversation, task_id: str | None = None, work: Changes | None = None
) -> ProjectContext:
    """`work` is what the agent has changed."""
    repo = git.locate(agent.cwd)
    task = aitasks.find_task(agent.cwd, agent.pane.window_name, repo.branch if repo else "", task_id)
    cwd = files.real(Path(agent.cwd))
    root = repo.root if repo else cwd
    rule_paths = list(rule_files(root, cwd)) if agent.cwd else []
    task_files = [task.path, *filter(None, [task.plan_path])] if task else []
    # The framework keeps its own files out of git, so being ignored does not bar them.
    strays = [path for path in task_files if _TASK_FOLDERS.isdisjoint(files.real(path).parts)]
    barred = exposure.off_limits(agent.cwd, [str(path) for path in rule_paths + strays])
    left_out = []

    def document(path: Path, base: Path, read: Callable[[], str]) -> Document | None:
        name = conversation.redactor.clean(one_line(str(path.relative_to(base))))
        try:
            if str(path) in barred:
                raise files.UnreadableError(path, "ignored, or a link that is not followed")
            return Document(name, conversation.redactor.clean(read()).strip())
        except files.UnreadableError as error:
            left_out.append(LeftOut(name, error.reason))
            return None

    rules = [document(path, root, partial(read_rules, path, root)) for path in rule_paths]
    described = document(task.path, task.root, task.text) if task else None
    plan = document(task.plan_path, task.root, task.plan) if task and task.plan_path else None
    if conversation.plan and (plan is None or agent.verdict.plan):  # The one up for approval is the newer.
        plan = Document(f"turn {conversation.plan_turn} of the transcript", conversation.plan)
    distinct = {rule.text: rule for rule in rules if rule and rule.text}
    return ProjectContext(
        conversation.redactor, described, plan, tuple(distinct.values()), work or Changes(), tuple(left_out)
    )


def render(context: ProjectContext) -> str:
    """What `ait context` prints."""
    documents = [("task", context.task), ("plan", context.plan), *(("rules", rules) for rules in context.rules)]
    sections = [
        section(tag, document.text, document.name) if document else f"No {tag} was found."
        for tag, document in documents
    ]
    sections += (f"Left out: {item}" for item in context.left_out)
    return "\n\n".join([*sections, section("changes", context.redactor.clean(context.changes.render()))])
